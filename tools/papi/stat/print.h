/* SPDX-License-Identifier: BSD-3-Clause */
/* The results of papi stat, as text. */
#ifndef PAPI_TOOL_STAT_PRINT_H
#define PAPI_TOOL_STAT_PRINT_H

#include <jansson.h>
#include <stdio.h>

void print_stat_summary(FILE *stream, const json_t *document);
void print_stat_interval(FILE *stream, const json_t *document);
/* Print the @notes from index @first on, each as a line that starts with "papi: ". */
void print_stat_notes(FILE *stream, const json_t *notes, size_t first);

#endif
