/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A column chart of one value over the ranks of a job, for an HTML page. Its memory does not grow
 * with the job: among many ranks, a column shows the largest value of several neighbours.
 */
#ifndef PAPI_TOOLS_RANK_CHART_H
#define PAPI_TOOLS_RANK_CHART_H

#include "spread.h"

#define MAX_CHART_COLUMNS 64

/* Which ranks each column stands for. Several charts can share an axis. */
struct rank_axis {
	const char *noun; /* "rank", or "thread" for a chart of threads */
	int nr_columns, ranks_per_column;
	struct {
		long long first, last;
	} columns[MAX_CHART_COLUMNS];
};

void init_rank_axis(struct rank_axis *axis, const char *noun, int nr_ranks);
/*
 * Returns the column of the rank @number, which is at @position, from 0, among the sorted ranks.
 * Call this for every position, in any order.
 */
int place_on_axis(struct rank_axis *axis, int position, long long number);

/* *@heights starts as NULL, and the caller frees it. @value must not be negative. */
void add_to_chart(float **heights, int column, double value);

struct rank_chart {
	const char *title, *note; /* @note may be NULL */
	const struct rank_axis *axis;
	const float *heights;
	const struct spread *spread; /* of the same values; its maximum must be above 0 */
	const char *mark; /* printed before each value, such as "~"; may be NULL */
	char *(*format)(double value); /* returns a new string */
};

/* Start a section with @count charts. @choice says which charts were chosen, as a sentence. */
void page_rank_charts(FILE *page, const char *heading, const char *choice,
		      const struct rank_chart *charts, int count);

#endif
