/* SPDX-License-Identifier: BSD-3-Clause */
/* The terminal output of papi diff, which is made from its JSON document. */
#ifndef PAPI_DIFF_PRINT_H
#define PAPI_DIFF_PRINT_H

#include "judge.h"

void print_changes(const json_t *document, enum result_kind kind);
void print_verdict(const json_t *document, enum verdict verdict);

#endif
