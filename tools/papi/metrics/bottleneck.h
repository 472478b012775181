/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The verdict of a tree of metrics, such as the top-down tree: the bottleneck, what that means, and
 * how to find the code. @rows is an array of the rows of metric.h, with "value" and "exact".
 */
#ifndef PAPI_TOOL_BOTTLENECK_H
#define PAPI_TOOL_BOTTLENECK_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#define SHARE_FORMAT "%.1f"

bool is_in_tree(const json_t *row);

/*
 * Returns a new object with the bottleneck's "name", "path", "value", "exact", "advice" and perhaps
 * "sample"; or NULL if the rows do not tell.
 */
json_t *find_bottleneck(const json_t *rows);

/*
 * Prepare the rows for a table: indent each by its depth in the tree, and put a mark last among
 * the "remarks" of @bottleneck, which may be NULL.
 */
void draw_tree(json_t *rows, const json_t *bottleneck);

/* Returns a new string such as "backend_bound > memory_bound". */
char *name_bottleneck(const json_t *bottleneck);

/*
 * Write the verdict as text on @stream, or as a section of a page. @operands is an array of the
 * words that would follow the options of papi record, such as the command.
 */
void print_bottleneck(FILE *stream, const json_t *bottleneck, const json_t *operands);
void page_bottleneck(FILE *page, const json_t *bottleneck, const json_t *operands);

#endif
