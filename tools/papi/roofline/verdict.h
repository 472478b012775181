/* SPDX-License-Identifier: BSD-3-Clause */
/* Which roof binds a point, and how far below it the point is. */
#ifndef PAPI_ROOFLINE_VERDICT_H
#define PAPI_ROOFLINE_VERDICT_H

#include "chart.h"

enum standing {
	STANDING_UNKNOWN, /* there is nothing to compare with a roof */
	STANDING_FAR_BELOW,
	STANDING_BELOW,
	STANDING_AT_ROOF,
	STANDING_ABOVE,
};

/* In place of a level. */
#define NO_LEVEL (-1)

/* Rates are per second, and NaN where unknown. Shares are of the roof, with 1 at the roof. */
struct verdict {
	const json_t *roofs;
	struct roofline_point point; /* with NaN in place of impossible figures */
	struct extent extent;
	double flop_rate;

	double double_share; /* the point's, or the assumed one */
	double peak; /* for that precision, with the fastest vectors */
	double ceiling; /* for that precision and the point's share of vector FLOPs */
	double bandwidths[NR_LEVELS]; /* the roofs */
	double level_shares[NR_LEVELS];
	int busiest_level; /* the one with the largest share, or NO_LEVEL */

	enum standing standing;
	int binding_level; /* NO_LEVEL if @ceiling binds */
	double share; /* of the binding roof */
	bool is_at_read_roof; /* it is at the roof only in that reads alone cannot do better */
	int dot_level; /* whose bytes give the dot its intensity; NO_LEVEL if it has no dot */
};

struct verdict judge_point(const json_t *roofs, const struct roofline_point *point);

/* Returns the FLOPs for each byte at @level, which is infinite if no bytes moved. */
double intensity_at(const struct verdict *verdict, int level);

#endif
