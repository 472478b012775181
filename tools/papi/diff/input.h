/* SPDX-License-Identifier: BSD-3-Clause */
/* The results that papi diff is given, and how far they can be trusted. */
#ifndef PAPI_DIFF_INPUT_H
#define PAPI_DIFF_INPUT_H

#include <jansson.h>

#include "report/find_result.h"

/*
 * Returns the document that "papi report --json" prints for @found. That may also be a file with
 * such a document, whose kind is then corrected. Exits if it cannot be read.
 */
json_t *load_result(struct result *found);

/* Returns NULL, or why @result does not cover a whole and successful run, as a new string. */
char *why_incomplete(const json_t *result, enum result_kind kind);

#endif
