/* SPDX-License-Identifier: BSD-3-Clause */
/* The breakdown of a result by thread, CPU or socket, as a table for a terminal or a page. */
#ifndef PAPI_TOOL_STAT_PARTS_H
#define PAPI_TOOL_STAT_PARTS_H

#include "table.h"

/* A row for each part, and a column for each event or metric. */
struct part_table {
	struct column *columns; /* they point into the document */
	json_t *rows; /* empty if there is nothing to show */
	json_t *keys; /* the memory of the columns' keys */
};

struct part_table make_part_table(const json_t *document, bool of_metrics);
void free_part_table(struct part_table *table);

#endif
