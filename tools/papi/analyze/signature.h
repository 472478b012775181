/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A signature is a hypothesis of what an event counts, such as "taken branches". It is a weighted
 * sum of the quantities (quantity.h) that are known for each benchmark loop.
 */
#ifndef PAPI_ANALYZE_SIGNATURE_H
#define PAPI_ANALYZE_SIGNATURE_H

#include "cat/response.h"

struct signature {
	char name[96];
	/*
	 * The presets that should match this signature, without "PAPI_", each followed by a blank.
	 */
	char presets[48];
	float weights[NR_QUANTITIES];
	/*
	 * Counts vector elements. The SVE weights assume 128 bits, and are scaled to the real
	 * length.
	 */
	bool by_element;
	bool modelled; /* depends on the processor, as misses do, so larger errors are allowed */
	bool any_factor; /* in another unit than the event, as time is for cycles */
	unsigned char terms[NR_QUANTITIES]; /* the quantities whose weight is not 0 */
	int nr_terms;
};

/* Returns all signatures, the simplest first. */
const struct signature *list_signatures(size_t *count);
/* Returns the signature that @preset should match, or NULL if the benchmarks cannot test it. */
const struct signature *preset_signature(const char *preset);

/* The signature's value for one unit of work of a loop, or NAN if that cannot be predicted. */
double expected_value(const struct signature *signature, const struct response *response,
		      int point);

#endif
