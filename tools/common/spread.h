/* SPDX-License-Identifier: BSD-3-Clause */
/* How one quantity is spread over the ranks of a job, in constant memory. */
#ifndef PAPI_TOOLS_SPREAD_H
#define PAPI_TOOLS_SPREAD_H

#include "table.h"

/* A zeroed spread is empty. Of ranks with equal values, the lowest is named. */
struct spread {
	double min, max, sum;
	long long min_rank, max_rank;
	long long nr_ranks;
};

/* A value that is not finite is ignored. */
void add_to_spread(struct spread *spread, double value, long long rank);
/* Returns NaN for an empty spread. */
double spread_mean(const struct spread *spread);
/* Returns how far the maximum is above the mean, which a perfect balance would save. */
double spread_excess(const struct spread *spread);
/* Returns the maximum divided by the mean: 1 for a perfect balance, and NaN without a meaning. */
double spread_imbalance(const struct spread *spread);

/*
 * Returns a new object with the keys ranks, min, min_rank, mean, max, max_rank and imbalance, or
 * JSON null for an empty spread. Whole numbers are integers.
 */
json_t *describe_spread(const struct spread *spread);

/*
 * The columns in which print_table() and page_table() show such an object. @kind is the
 * column_kind of the quantity.
 */
/* clang-format off */
#define SPREAD_COLUMNS(kind)				\
	{ "min", "Min", kind },				\
	{ "min_rank", "At rank", COLUMN_NUMBER },	\
	{ "mean", "Mean", kind },			\
	{ "max", "Max", kind },				\
	{ "max_rank", "At rank", COLUMN_NUMBER },	\
	{ "imbalance", "Max/mean", COLUMN_NUMBER }
/* clang-format on */

#endif
