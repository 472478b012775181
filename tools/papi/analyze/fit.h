/* SPDX-License-Identifier: BSD-3-Clause */
/* Which signature explains an event's responses. docs/cat.md describes the method. */
#ifndef PAPI_ANALYZE_FIT_H
#define PAPI_ANALYZE_FIT_H

#include "measure.h"
#include "signature.h"

enum verdict {
	VERDICT_EXACT,
	VERDICT_CLOSE,
	VERDICT_ROUGH,
	VERDICT_NONE,
	VERDICT_RARE,
	VERDICT_DEAD
};

struct fit {
	const struct signature *signature; /* NULL if no loop shows it */
	double factor; /* counts for each of the signature's */
	double error; /* from 0 to 1, in the series that fits worst */
};

struct finding {
	enum verdict verdict;
	/* All that fit and cannot be told apart, the plainest first. */
	struct fit *fits;
	size_t nr_fits;
	struct fit nearest; /* if none fits */
};

struct fit fit_signature(const struct signature *signature, const struct subject *subject);
struct finding examine(const struct subject *subject);
void free_finding(struct finding *finding);

/* Whether it counts one for one. */
bool has_unit_factor(const struct fit *fit);
const char *verdict_name(enum verdict verdict);
/* Such as "calls, or returns". To be freed. */
char *describe_finding(const struct finding *finding);

#endif
