/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding the signatures (signature.h) that explain what an event counted over the benchmarks.
 * docs/cat.md describes the method.
 */
#ifndef PAPI_ANALYZE_FIT_H
#define PAPI_ANALYZE_FIT_H

#include "cat/measure.h"
#include "signature.h"

/* papi-analyze(1) defines the verdicts. */
enum verdict {
	VERDICT_EXACT,
	VERDICT_CLOSE,
	VERDICT_ROUGH,
	VERDICT_NONE,
	VERDICT_RARE,
	VERDICT_DEAD
};

/* How well an event's counts match a multiple of one signature. */
struct fit {
	/* NULL if no loop that was run exercises the signature */
	const struct signature *signature;
	double factor; /* the event's count divided by the signature's value */
	double error; /* from 0 to 1; that of the series of loops that matches worst */
};

/* The result of comparing an event with all signatures. */
struct finding {
	enum verdict verdict;
	/*
	 * The best fits, which the benchmarks cannot tell apart, with the simplest signature first.
	 */
	struct fit *fits;
	size_t nr_fits;
	struct fit nearest; /* the best of the rejected fits; set only if nr_fits is 0 */
};

struct fit fit_signature(const struct signature *signature, const struct subject *subject);
struct finding examine(const struct subject *subject);
void free_finding(struct finding *finding);

/* Whether the factor is 1 within the tolerance, or the signature allows any factor. */
bool has_unit_factor(const struct fit *fit);
const char *verdict_name(enum verdict verdict);
/* Returns a text such as "calls, or returns". The caller frees it. */
char *describe_finding(const struct finding *finding);

#endif
