/* SPDX-License-Identifier: GPL-2.0-only */
/* Included first in each file of an instrumented papi.ko, to divert the compiler's calls. */
#ifndef PAPI_COVERAGE_H
#define PAPI_COVERAGE_H

void papi_block_runs(void);

asm(".set __sanitizer_cov_trace_pc, papi_block_runs");

#endif
