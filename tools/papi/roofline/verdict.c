// SPDX-License-Identifier: BSD-3-Clause
/*
 * The roof that binds a point is the lowest one at the point's intensities. That is the same as the
 * roof of which the point reaches the largest share.
 */
#include "verdict.h"

/* The roofs are best cases, which real loops seldom come closer to. */
#define AT_ROOF 0.7
#define FAR_BELOW 0.25
/* Up to here, the difference may be an error of the measurements. */
#define ABOVE_ROOF 1.05

static double valid_count(double count)
{
	return isfinite(count) && count >= 0 ? count : NAN;
}

/* A share that is made of estimates can be slightly out of range. */
static double valid_share(double share)
{
	return isfinite(share) ? fmin(fmax(share, 0), 1) : NAN;
}

static struct roofline_point valid_point(struct roofline_point point)
{
	point.name = point.name ?: "";
	point.seconds = valid_count(point.seconds) ?: NAN;
	point.flops = valid_count(point.flops);
	point.double_share = valid_share(point.double_share);
	point.vector_share = valid_share(point.vector_share);
	for (int level = 0; level < NR_LEVELS; level++) {
		point.bytes[level] = valid_count(point.bytes[level]);
		point.traffic[level] = point.traffic[level] ?: level_words[level];
	}
	return point;
}

/* Returns the rate of work of which @share runs at @rate, and the rest at @other_rate. */
static double mixed_rate(double share, double rate, double other_rate)
{
	return 1 / (share / rate + (1 - share) / other_rate);
}

static double peak_for(const struct verdict *verdict, bool is_scalar)
{
	double rates[NR_PRECISIONS];

	for (int precision = 0; precision < NR_PRECISIONS; precision++) {
		const json_t *row =
			find_peak(verdict->roofs, precision, is_scalar, verdict->extent);

		rates[precision] = scaled_rate(verdict->roofs, row, verdict->extent);
	}
	return mixed_rate(verdict->double_share, rates[PRECISION_DOUBLE], rates[PRECISION_SINGLE]);
}

static void set_ceiling(struct verdict *verdict, double double_share)
{
	double vector_share = verdict->point.vector_share;

	verdict->double_share = double_share;
	verdict->peak = verdict->ceiling = peak_for(verdict, false);
	if (!isnan(vector_share))
		verdict->ceiling = mixed_rate(vector_share, verdict->peak, peak_for(verdict, true));
}

/* An unknown precision is taken to be double, unless the point is too fast for that. */
static void choose_ceiling(struct verdict *verdict)
{
	bool is_known = !isnan(verdict->point.double_share);

	set_ceiling(verdict, is_known ? verdict->point.double_share : 1);
	if (!is_known && verdict->flop_rate > ABOVE_ROOF * verdict->peak)
		set_ceiling(verdict, 0);
}

/* Returns the level of whose roof the point reaches the largest share. */
static int busiest_level(struct verdict *verdict)
{
	int busiest = NO_LEVEL;

	for (int level = 0; level < NR_LEVELS; level++) {
		double *shares = verdict->level_shares;

		verdict->bandwidths[level] = bandwidth_roof(verdict->roofs, level, verdict->extent);
		shares[level] = verdict->point.bytes[level] / verdict->point.seconds /
				verdict->bandwidths[level];
		if (!isnan(shares[level]) &&
		    (busiest == NO_LEVEL || shares[level] >= shares[busiest]))
			busiest = level;
	}
	return busiest;
}

/*
 * A point that arithmetic binds is placed by its outermost traffic, as in the classic chart. By an
 * inner level, it would seem to be above the roofs of the outer ones.
 */
static int level_for_dot(const struct verdict *verdict)
{
	if (!(verdict->flop_rate > 0))
		return NO_LEVEL;
	if (verdict->binding_level != NO_LEVEL)
		return verdict->binding_level;
	for (int level = NR_LEVELS - 1; level >= 0; level--) {
		if (!isnan(verdict->level_shares[level]))
			return level;
	}
	return NO_LEVEL;
}

/* A core that also writes can move up to twice the bytes of one that only reads. */
static bool reaches_read_roof(const struct verdict *verdict)
{
	int level = verdict->binding_level;

	return level != NO_LEVEL &&
	       verdict->share * verdict->bandwidths[level] >=
		       AT_ROOF * scaled_bandwidth(verdict->roofs, level, ACCESS_READ,
						  verdict->extent);
}

static enum standing standing_of(const struct verdict *verdict)
{
	if (!(verdict->share > 0))
		return STANDING_UNKNOWN;
	if (verdict->share > ABOVE_ROOF)
		return STANDING_ABOVE;
	if (verdict->share >= AT_ROOF || verdict->is_at_read_roof)
		return STANDING_AT_ROOF;
	return verdict->share < FAR_BELOW ? STANDING_FAR_BELOW : STANDING_BELOW;
}

struct verdict judge_point(const json_t *roofs, const struct roofline_point *point)
{
	struct verdict verdict = {
		.roofs = roofs,
		.point = valid_point(*point),
		.extent = extent_of_threads(roofs, point->threads, point->nodes),
		.binding_level = NO_LEVEL,
	};
	int busiest = verdict.busiest_level = busiest_level(&verdict);

	verdict.flop_rate = valid_count(verdict.point.flops / verdict.point.seconds);
	choose_ceiling(&verdict);
	verdict.share = verdict.flop_rate / verdict.ceiling;
	if (busiest != NO_LEVEL && !(verdict.share >= verdict.level_shares[busiest])) {
		verdict.binding_level = busiest;
		verdict.share = verdict.level_shares[busiest];
	}
	verdict.is_at_read_roof = verdict.share < AT_ROOF && reaches_read_roof(&verdict);
	verdict.standing = standing_of(&verdict);
	verdict.dot_level = level_for_dot(&verdict);
	return verdict;
}

double intensity_at(const struct verdict *verdict, int level)
{
	return level == NO_LEVEL ? NAN : verdict->point.flops / verdict->point.bytes[level];
}
