/* SPDX-License-Identifier: BSD-3-Clause */
/* The median of an array of doubles. */
#ifndef PAPI_CAT_MEDIAN_H
#define PAPI_CAT_MEDIAN_H

#include <math.h>
#include <stdlib.h>

static inline int compare_doubles(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Sorts @values in place. Returns NAN if @count is 0. */
static inline double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

#endif
