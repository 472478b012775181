/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A response is what one event counted over all the loops of one benchmark. Each response is saved
 * as one result file, whose format docs/cat.md describes.
 */
#ifndef PAPI_CAT_RESPONSE_H
#define PAPI_CAT_RESPONSE_H

#include "benchmark.h"

struct response {
	char *event;
	const struct benchmark *benchmark; /* NULL if this benchmark was not run */
	long long caches[NR_CACHE_LEVELS]; /* cache_share() of each level, for benchmark->side */
	int sve_bits;
	int nr_points, threads;
	struct point *points;
	double *values; /* counts per unit of work, at [point * threads + thread] */
};

/* Allocate zeroed points and values for all loops of @benchmark. */
void init_response(struct response *response, const char *event, const struct benchmark *benchmark,
		   const struct config *config);
void free_response(struct response *response);

/* The count per unit of work at @point, averaged over the threads. */
double response_value(const struct response *response, int point);
/* Whether @point is the first of its series. */
bool starts_series(const struct response *response, int point);

/* Write the result file into @directory, replacing any earlier one. Exits on errors. */
void write_response(const struct response *response, const char *directory);
/* Read a result file. Returns NULL on success, or else a text that says what is wrong. */
const char *read_response(struct response *response, const char *path);

#endif
