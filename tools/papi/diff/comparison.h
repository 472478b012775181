/* SPDX-License-Identifier: BSD-3-Clause */
/* Lining up the figures of the two sides, A and B. A side is one result, or several repeats. */
#ifndef PAPI_DIFF_COMPARISON_H
#define PAPI_DIFF_COMPARISON_H

#include "figures.h"

#define NR_SIDES 2

/* The figures of one name in one place. */
struct pair {
	int place;
	char *name, *unit;
	bool is_ratio;
	double weight;
	struct observations sides[NR_SIDES];
	int nr_results[NR_SIDES]; /* that have this figure */
	int last_result; /* the latest of those, counted from 1 over both sides */
};

struct comparison {
	enum result_kind kind;
	struct places places;
	struct pair *pairs;
	size_t nr_pairs;
	json_t *incomplete; /* an array of sentences, one for each result that is not whole */
	json_t *warnings;
	char *mismatch; /* if not NULL, the warning that the results have counted different things */
};

/* Read the results at the @paths of each side. Exits if they cannot be read or compared. */
void compare_results(struct comparison *comparison, char **const paths[NR_SIDES],
		     const int nr_paths[NR_SIDES]);
void free_comparison(struct comparison *comparison);

#endif
