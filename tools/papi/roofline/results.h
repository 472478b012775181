/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The roofline of a result that has the metrics "memory". @document is one of papi stat, which gives
 * one point, or a region report's, which gives one for each of its @top longest regions.
 */
#ifndef PAPI_ROOFLINE_RESULTS_H
#define PAPI_ROOFLINE_RESULTS_H

#include <jansson.h>
#include <stdio.h>

struct roofline {
	json_t *roofs;
	struct roofline_point *points; /* their names belong to the document */
	int nr_points;
};

/*
 * @roofs may be NULL for the stored roofs of the result's processor. There are no points if the
 * result lacks the metrics; or if it has them and there are no roofs, which gets a warning.
 */
struct roofline make_roofline(const json_t *document, json_t *roofs, int top);
void free_roofline(struct roofline *roofline);

/* These do nothing, or return NULL, if there are no points. */
void print_result_roofline(FILE *stream, const struct roofline *roofline);
void page_result_roofline(FILE *page, const struct roofline *roofline);
json_t *describe_roofline(const struct roofline *roofline);

#endif
