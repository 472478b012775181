/* SPDX-License-Identifier: BSD-3-Clause */
/* Roofs and verdicts in words. The functions that return char * return a new string. */
#ifndef PAPI_ROOFLINE_WORDS_H
#define PAPI_ROOFLINE_WORDS_H

#include "verdict.h"

/* A value with three digits, an SI prefix and a unit, such as "12.3 GB/s". */
struct short_text {
	char text[32];
};

struct short_text rate_text(double value, const char *unit);
/* Such as "45%" for 0.45. */
struct short_text share_text(double share);

/* Such as "4 cores", or "2 nodes of 64 cores". */
char *name_extent(struct extent extent);
/* Where and when the roofs were measured, and on which CPUs. */
char *tell_origin(const json_t *roofs);
/* Returns NULL if the roofs are sound. */
char *tell_doubts(const json_t *roofs);

/* Returns an item of the "points" of roofline_json(), with the figures and the sentences. */
json_t *describe_verdict(const struct verdict *verdict);
/* All the sentences of such an item, as one paragraph. */
char *tell_verdict(const json_t *item);

#endif
