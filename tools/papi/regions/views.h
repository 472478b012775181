/* SPDX-License-Identifier: BSD-3-Clause */
/* The tables of the region report, for the terminal and the page alike. */
#ifndef PAPI_REGIONS_VIEWS_H
#define PAPI_REGIONS_VIEWS_H

#include "table.h"

/* One table. The first column is the region's "name", and each row has the region's "depth". */
struct view {
	struct column *columns;
	int nr_columns;
	json_t *rows; /* empty if there is nothing to show */
	json_t *texts; /* owns the columns' strings */
	bool is_indivisible; /* a row cannot be told by its first column alone */
	bool has_shares; /* its values are the percentages of a tree of metrics */
	bool has_estimate, has_partial, has_mean;
};

struct view time_view(const json_t *document);
struct view count_view(const json_t *document);
/* The first level of the tree of metrics, such as the top-down tree, and each region's bottleneck. */
struct view bottleneck_view(const json_t *document);
/* The whole of that tree for one @region. Its rows are metrics, and are indented already. */
struct view share_tree_view(const json_t *document, const json_t *region);
/* The time of each region by rank, and by thread within a rank. */
struct view rank_view(const json_t *document);
struct view thread_view(const json_t *document);
/* The metrics and events by rank, with a row for each, of the @top longest regions or all if 0. */
struct view spread_view(const json_t *document, size_t top);
void free_view(struct view *view);

/*
 * Returns a new object that maps the name of each bottleneck to the region with the most time of
 * its own that has it. The longest comes first.
 */
json_t *regions_to_explain(const json_t *document);
/* Returns a new array with the words that make papi record run the program. */
json_t *record_operands(const json_t *document);

/* Returns the legend for the marks that @view uses, which may be "". The caller frees it. */
char *explain_marks(const struct view *view);

/* Returns a text such as "12.3 ms", which the caller frees. */
char *format_time(double seconds);
json_t *json_time(double seconds);

#endif
