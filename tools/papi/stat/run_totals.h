/* SPDX-License-Identifier: BSD-3-Clause */
/* One event, metric or time, summed and compared over the ranks of a run. */
#ifndef PAPI_TOOL_STAT_RUN_TOTALS_H
#define PAPI_TOOL_STAT_RUN_TOTALS_H

#include "job.h"
#include "rank_chart.h"
#include "rows.h"

struct run_total {
	enum row_kind kind;
	json_t *row; /* as in a rank's result, but with the sums and the worst marks so far */
	struct spread spread;
	float *heights; /* for a chart; NULL if the total is a node's, or has no values */
	bool *has_value; /* for each of the job's files */
	const char *shared_scope; /* what ranks share: "node", "cpus" or "processes"; else NULL */
	bool has_inexact_value;
	bool has_uneven_runs; /* the ranks have not all made the same number of runs */
};

/* Start zeroed. */
struct run_totals {
	struct run_total *list;
	int count;
	json_t *index; /* maps a total's kind and name to its position in @list */
};

/* Returns the total that a rank's @row belongs to. The pointer is valid until the next call. */
struct run_total *find_run_total(struct run_totals *all, const struct job *job, enum row_kind kind,
				 const json_t *row);
void free_run_totals(struct run_totals *all);

/* Returns the "count" of an event's row, or the "value" of another. */
json_t *value_in_row(const json_t *row, enum row_kind kind);

/* Add the @row of the rank @rank. @column is its place in a chart, or -1. */
void add_to_run_total(struct run_total *total, const json_t *row, long long rank, int column);

/* Returns a new array with the run's rows of that @kind, each with a "spread". */
json_t *describe_run_totals(const struct run_totals *all, enum row_kind kind);
/* Give the run's "metrics" their values, from the totals in "events", and the run's seconds. */
void compute_run_metrics(json_t *result);

#endif
