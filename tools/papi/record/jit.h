/* SPDX-License-Identifier: BSD-3-Clause */
/* The names that JIT compilers give their functions in /tmp/perf-PID.map. */
#ifndef PAPI_RECORD_JIT_H
#define PAPI_RECORD_JIT_H

#include "process.h"

/* Write the names of the sites in @process's anonymous code to the recording. Call it once. */
void write_jit_names(const struct process *process);

#endif
