/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Placing measured work under the roofs of its node: as JSON, as words for the terminal, and as a
 * chart for a page. store.h has the functions that get the roofs.
 */
#ifndef PAPI_ROOFLINE_CHART_H
#define PAPI_ROOFLINE_CHART_H

#include <math.h>
#include <stdio.h>

#include "roofs.h"

/* A program or a region. A figure that is unknown is NaN, so start from UNKNOWN_POINT. */
struct roofline_point {
	const char *name; /* any bytes */
	double seconds; /* elapsed */
	/* The counts are sums over all threads and nodes. */
	double flops;
	double double_share; /* of the FLOPs, from 0 to 1; the rest are in single precision */
	double vector_share; /* of the FLOPs, from 0 to 1 */
	/* Read from and written to each level. For L1, those of the loads and stores. */
	double bytes[NR_LEVELS];
	const char *traffic[NR_LEVELS]; /* what the bytes are, or NULL for the level's name */
	int threads; /* that worked at the same time: at most the CPUs that they were allowed */
	int nodes; /* over which the threads were spread; 0 counts as 1 */
	bool assumes_overlap; /* @seconds is right only if the threads worked at the same time */
	bool is_estimate;
};

#define UNKNOWN_POINT                                              \
	((struct roofline_point){ .seconds = NAN,                  \
				  .flops = NAN,                    \
				  .double_share = NAN,             \
				  .vector_share = NAN,             \
				  .bytes = { NAN, NAN, NAN, NAN }, \
				  .threads = 1 })

/* Returns a new object with "roofs" and "points"; docs/roofline.md lists the keys. */
json_t *roofline_json(const json_t *roofs, const struct roofline_point *points, int nr_points);

/* Print a table of the points, and for each what binds it and what would help. */
void print_roofline(FILE *stream, const json_t *roofs, const struct roofline_point *points,
		    int nr_points);

/*
 * Add sections to a page of page.h: the chart, and the same words. Points that ran on different
 * numbers of cores have different roofs, and so get separate charts. Without points, the charts
 * show the roofs of one core and of all.
 */
void page_roofline(FILE *page, const json_t *roofs, const struct roofline_point *points,
		   int nr_points);

#endif
