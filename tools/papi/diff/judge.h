/* SPDX-License-Identifier: BSD-3-Clause */
/* Ordering the changes of a comparison, and holding them against the threshold. */
#ifndef PAPI_DIFF_JUDGE_H
#define PAPI_DIFF_JUDGE_H

#include "comparison.h"

struct criteria {
	const char **names; /* the events and metrics to compare; all if there are none */
	int nr_names;
	const char *pattern; /* for fnmatch() on regions and functions; NULL for all */
	double threshold; /* a fraction; NaN for none */
	bool allows_estimates;
	size_t top; /* how many changes to list, beyond those that decide the verdict; 0 for all */
};

enum verdict {
	VERDICT_NONE, /* there is no threshold */
	VERDICT_PASSED,
	VERDICT_EXCEEDED,
	VERDICT_UNDECIDED, /* nothing exceeds the threshold, but the results cannot prove that */
};

/*
 * Returns the document of "papi diff --json"; docs/diff.md lists its keys. Exits if the criteria
 * select nothing, so that a mistyped name cannot pass a threshold.
 */
json_t *judge_comparison(const struct comparison *comparison, const struct criteria *criteria,
			 enum verdict *verdict);

#endif
