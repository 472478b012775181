/* SPDX-License-Identifier: BSD-3-Clause */
/* The results of papi stat, as text. */
#ifndef PAPI_TOOL_STAT_PRINT_H
#define PAPI_TOOL_STAT_PRINT_H

#include "table.h"

/* Say what the bottleneck is, if @document has one. */
void show_stat_verdict(FILE *stream, const json_t *document, bool as_page);
void print_stat_summary(FILE *stream, const json_t *document);
void print_stat_interval(FILE *stream, const json_t *document);
/* Print the @notes from index @first on, each as a line that starts with "papi: ". */
void print_stat_notes(FILE *stream, const json_t *notes, size_t first);

/* Returns a heading such as "Counts of './solver', in user mode", which the caller frees. */
char *stat_heading(const json_t *document);

/*
 * Returns a copy of the rows of @document's "events" or "metrics", with the further cells that
 * tables show: "remarks", "deviation" and "time", and the members of "spread".
 */
json_t *stat_table_rows(const json_t *document, bool of_metrics);

/* For a result of -a or -C: returns "all CPUs" or a phrase such as "CPUs 0-3", as a new string. */
char *name_stat_cpus(const json_t *document);

#endif
