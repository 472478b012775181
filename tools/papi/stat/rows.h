/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The results of papi stat as CSV. A count that is broken down into parts has no row for its total,
 * so that a sum over the rows counts nothing twice.
 */
#ifndef PAPI_TOOL_STAT_ROWS_H
#define PAPI_TOOL_STAT_ROWS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

void print_stat_header(FILE *stream);

enum row_kind {
	ROW_EVENT,
	ROW_METRIC,
	ROW_TIME
};

/* Should @row be printed? */
typedef bool row_filter_fn(void *data, const json_t *row, enum row_kind kind);

/* Print the events, metrics and times of @document. @filter may be NULL. */
void print_stat_rows(FILE *stream, const json_t *document, row_filter_fn *filter, void *data);
/* Print the document's notes from index @first on, as rows without a value. */
void print_note_rows(FILE *stream, const json_t *document, size_t first);

#endif
