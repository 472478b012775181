/* SPDX-License-Identifier: BSD-3-Clause */
/* The things that an event might count. */
#ifndef PAPI_ANALYZE_SIGNATURE_H
#define PAPI_ANALYZE_SIGNATURE_H

#include "response.h"

struct signature {
	char name[96];
	char presets[48]; /* that should count it, without "PAPI_"; a blank follows each */
	float weights[NR_QUANTITIES];
	bool by_element; /* the weights for SVE are those of 128 bits, and grow with its length */
	bool modelled; /* it follows from a model of the processor, and not from the code alone */
	bool any_factor; /* it is not in the event's own unit */
	unsigned char terms[NR_QUANTITIES]; /* the quantities that have a weight */
	int nr_terms;
};

/* The plainer come first. */
const struct signature *list_signatures(size_t *count);
/* NULL if no benchmark tests that preset. */
const struct signature *preset_signature(const char *preset);

/* For a unit of work; NAN if it cannot be foretold. */
double expected_value(const struct signature *signature, const struct response *response,
		      int point);

#endif
