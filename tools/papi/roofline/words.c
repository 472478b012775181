// SPDX-License-Identifier: BSD-3-Clause
/* The sentences that say what binds a point, and what would help. */
#include "document.h"
#include "table.h"
#include "words.h"

/* A share beyond which work counts as all of one kind. */
#define NEARLY_ALL 0.95
/* A smaller gain is not worth advice. */
#define WORTHWHILE 1.3

struct short_text rate_text(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	struct short_text result;
	size_t prefix = 0;

	for (; value >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		value /= 1000;
	snprintf(result.text, sizeof(result.text), "%.3g %s%s", value, prefixes[prefix], unit);
	return result;
}

struct short_text share_text(double share)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), share < 0.1 || share > 1e6 ? "%.2g%%" : "%.0f%%",
		 100 * share);
	return result;
}

/* Append a sentence, or a part of one, to the string *@text, which may be NULL. */
static void __attribute__((format(printf, 2, 3))) say(char **text, const char *format, ...)
{
	char *added, *before = *text;
	va_list args;

	va_start(args, format);
	added = vformat_text(format, args);
	va_end(args);
	*text = format_text("%s%s%s", before ?: "", before ? " " : "", added);
	free(added);
	free(before);
}

static const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

char *name_extent(struct extent extent)
{
	if (extent.nodes == 1)
		return format_text("%.0f core%s", extent.cores, plural(extent.cores));
	return format_text("%d nodes of %.4g core%s", extent.nodes, extent.cores,
			   plural(extent.cores));
}

char *tell_origin(const json_t *roofs)
{
	const json_t *node = json_object_get(roofs, "node");

	return format_text("%s: roofs measured on %d of its %lld core%s, on %s, %.10s.",
			   text_in(node, "model"), measured_cores(roofs), integer_in(node, "cores"),
			   plural(integer_in(node, "cores")), text_in(roofs, "host"),
			   text_in(roofs, "date"));
}

char *tell_doubts(const json_t *roofs)
{
	const json_t *doubts = json_object_get(roofs, "doubts"), *doubt;
	char *text = NULL;
	size_t i;

	if (!are_in_doubt(roofs))
		return NULL;
	say(&text, "These roofs may be too low or incomplete:");
	json_array_foreach(doubts, i, doubt)
		say(&text, "%s%c", json_string_value(doubt),
		    i + 1 < json_array_size(doubts) ? ';' : '.');
	say(&text, "Run \"papi roofline\" again in a job that has the node to itself.");
	return text;
}

static bool is_vectorised(const struct verdict *verdict)
{
	return !(verdict->point.vector_share < NEARLY_ALL) || verdict->ceiling >= verdict->peak;
}

static char *name_roof(const struct verdict *verdict)
{
	double vector_share = verdict->point.vector_share;
	const char *precision = "mixed";
	const json_t *peak;

	if (verdict->binding_level != NO_LEVEL)
		return format_text("%s bandwidth", level_words[verdict->binding_level]);
	if (verdict->double_share >= NEARLY_ALL)
		precision = precision_words[PRECISION_DOUBLE];
	else if (verdict->double_share <= 1 - NEARLY_ALL)
		precision = precision_words[PRECISION_SINGLE];
	if (vector_share <= 1 - NEARLY_ALL)
		return format_text("scalar %s-precision peak", precision);
	if (!is_vectorised(verdict))
		return format_text("%s-precision peak at %s vectorised", precision,
				   share_text(vector_share).text);
	peak = find_peak(verdict->roofs,
			 verdict->double_share < 0.5 ? PRECISION_SINGLE : PRECISION_DOUBLE, false,
			 verdict->extent);
	return format_text("%s %s-precision peak", text_in(peak, "instructions"), precision);
}

static double binding_rate(const struct verdict *verdict)
{
	int level = verdict->binding_level;

	return level == NO_LEVEL ? verdict->ceiling : verdict->bandwidths[level];
}

static void say_distance(char **text, const struct verdict *verdict, const char *roof)
{
	static const char *const openings[] = {
		[STANDING_FAR_BELOW] = "Far below every roof. The nearest is the",
		[STANDING_BELOW] = "Below its roof, the",
		[STANDING_AT_ROOF] = "Bound by the",
		[STANDING_ABOVE] = "Above its roof, the",
	};
	int level = verdict->binding_level;
	const char *unit = level == NO_LEVEL ? "FLOP/s" : "B/s";
	double limit = binding_rate(verdict), reached = verdict->share * limit;
	char *extent = name_extent(verdict->extent);

	say(text, "%s %s: %s%s is %s of the %s of %s.", openings[verdict->standing], roof,
	    verdict->point.is_estimate ? "an estimated " : "", rate_text(reached, unit).text,
	    share_text(verdict->share).text, rate_text(limit, unit).text, extent);
	if (verdict->is_at_read_roof) {
		double reads =
			scaled_bandwidth(verdict->roofs, level, ACCESS_READ, verdict->extent);

		say(text, "That roof needs writes as well; reads alone reach %s.",
		    rate_text(reads, unit).text);
	}
	free(extent);
}

static char *tell_finding(const struct verdict *verdict, const char *roof)
{
	char *text = NULL;

	if (isnan(verdict->point.seconds))
		return format_text(
			"Its time is unknown or zero, so it has no place under the roofs.");
	if (isnan(verdict->flop_rate))
		say(&text, "Its FLOPs are unknown, so it has no dot.");
	else if (!verdict->flop_rate)
		say(&text, "It does no floating-point work, so it has no dot.");
	else if (verdict->dot_level == NO_LEVEL)
		say(&text, "No traffic of it can be compared with a roof, so it has no dot.");
	if (verdict->standing != STANDING_UNKNOWN)
		say_distance(&text, verdict, roof);
	return text ?: format_text("Its rates are too small to be compared with a roof.");
}

static void advise_on_traffic(char **text, const struct verdict *verdict)
{
	int level = verdict->binding_level;
	struct extent all = { measured_cores(verdict->roofs), verdict->extent.nodes };
	double gain = bandwidth_roof(verdict->roofs, level, all) / verdict->bandwidths[level];

	if (level == LEVEL_L1)
		say(text, "Do fewer loads and stores: keep values in registers, and fuse loops.");
	else
		say(text,
		    "Move fewer bytes: block the loops so that data are reused from a cache nearer "
		    "than %s, fuse loops, or use smaller types.",
		    level_words[level]);
	if (gain >= WORTHWHILE)
		say(text, "%d cores have %.1f times this bandwidth.", (int)all.cores, gain);
}

/* Vectors help only until the point meets a bandwidth. */
static void advise_on_vectors(char **text, const struct verdict *verdict)
{
	double share = verdict->flop_rate / verdict->peak;
	int level = verdict->busiest_level;
	bool meets_bandwidth = level != NO_LEVEL && verdict->level_shares[level] > share;

	if (meets_bandwidth)
		say(text,
		    "Vectorise it: it could run up to %.1f times as fast before it meets the %s "
		    "bandwidth.",
		    1 / verdict->level_shares[level], level_words[level]);
	else
		say(text, "Vectorise it: the vector peak is %.1f times its speed.", 1 / share);
}

static void advise_at_roof(char **text, const struct verdict *verdict)
{
	if (verdict->binding_level != NO_LEVEL)
		advise_on_traffic(text, verdict);
	else if (!is_vectorised(verdict))
		advise_on_vectors(text, verdict);
	else
		say(text, "Only fewer operations%s or more cores can help much.",
		    verdict->double_share > 0.5 ? ", single precision" : "");
}

static void advise_below_roof(char **text, const struct verdict *verdict)
{
	int level = verdict->binding_level;

	say(text, "That roof allows %.1f times the speed.", 1 / verdict->share);
	if (level == LEVEL_L1)
		say(text, "Look for scalar or unaligned loads and stores.");
	else if (level != NO_LEVEL)
		say(text, "Look for strided or indirect accesses, which wait for each line%s.",
		    level == LEVEL_DRAM && verdict->extent.cores > 1 ?
			    ", and for data on another NUMA node" :
			    "");
	else if (is_vectorised(verdict))
		say(text,
		    "Look for %s vectors, chains of dependent operations, divisions, and "
		    "operations that are not fused.",
		    isnan(verdict->point.vector_share) ? "narrow or no" : "narrow");
	else
		advise_on_vectors(text, verdict);
}

static char *tell_advice(const struct verdict *verdict)
{
	char *text = NULL;

	if (verdict->standing == STANDING_ABOVE)
		say(&text,
		    "So the roof or the count is wrong: check the number of threads, and measure "
		    "again with \"papi roofline --measure\". Some events also count prefetched "
		    "lines and discarded operations.");
	else if (verdict->standing == STANDING_AT_ROOF)
		advise_at_roof(&text, verdict);
	else if (verdict->standing == STANDING_BELOW)
		advise_below_roof(&text, verdict);
	else if (verdict->standing == STANDING_FAR_BELOW)
		say(&text,
		    "Something else holds it back, such as latency, branches, integer work or "
		    "waiting; \"papi stat -m topdown\" tells which.");
	return text;
}

static char *tell_caveats(const struct verdict *verdict)
{
	int measured = measured_cores(verdict->roofs);
	char *text = NULL;

	if (verdict->standing == STANDING_UNKNOWN)
		return NULL;
	if (verdict->point.assumes_overlap)
		say(&text,
		    "Its threads are taken to have run at the same time; if they took turns, it is slower.");
	if (verdict->binding_level == NO_LEVEL && isnan(verdict->point.double_share))
		say(&text, "Its precision is unknown, and is taken to be %s.",
		    precision_words[verdict->double_share ? PRECISION_DOUBLE : PRECISION_SINGLE]);
	if (verdict->binding_level != NO_LEVEL &&
	    verdict->point.traffic[verdict->binding_level] != level_words[verdict->binding_level])
		say(&text, "Traffic: %s.", verdict->point.traffic[verdict->binding_level]);
	if (verdict->standing < STANDING_AT_ROOF && isnan(verdict->level_shares[LEVEL_DRAM]))
		say(&text, "DRAM may bind it instead: the %s there is unknown.",
		    isnan(verdict->bandwidths[LEVEL_DRAM]) ? "roof" : "traffic");
	if (verdict->extent.cores > measured)
		say(&text, "The roof is extrapolated from %d core%s, and may be far too high.",
		    measured, plural(measured));
	else if (verdict->extent.cores > 1 && verdict->extent.cores < measured)
		say(&text, "The roof is an upper bound, from those of 1 and %d cores.", measured);
	return text;
}

static json_t *take_text(char *text)
{
	json_t *string = json_text(text);

	free(text);
	return string;
}

static json_t *describe_levels(const struct verdict *verdict)
{
	json_t *levels = json_array();

	for (int level = 0; level < NR_LEVELS; level++) {
		double bytes = verdict->point.bytes[level];

		if (isnan(bytes))
			continue;
		json_array_append_new(
			levels,
			json_pack("{ss so so so so so}", "level", level_words[level], "traffic",
				  json_text(verdict->point.traffic[level]), "flops_per_byte",
				  json_number(intensity_at(verdict, level)), "gb_per_second",
				  json_number(bytes / verdict->point.seconds / 1e9), "roof",
				  json_number(verdict->bandwidths[level] / 1e9), "share",
				  json_number(verdict->level_shares[level])));
	}
	return levels;
}

json_t *describe_verdict(const struct verdict *verdict)
{
	static const char *const standings[] = { "unknown", "far below", "below", "at roof",
						 "above" };
	bool is_known = verdict->standing != STANDING_UNKNOWN;
	int level = verdict->binding_level;
	const char *bound = level == NO_LEVEL ? "compute" : level_words[level];
	char *roof = is_known ? name_roof(verdict) : NULL;
	const struct {
		const char *key;
		json_t *value;
	} members[] = {
		{ "name", json_text(verdict->point.name) },
		{ "seconds", json_number(verdict->point.seconds) },
		{ "cores", json_number(verdict->extent.cores * verdict->extent.nodes) },
		{ "estimate", json_boolean(verdict->point.is_estimate) },
		{ "gflops", json_number(verdict->flop_rate / 1e9) },
		{ "flops_per_byte", json_number(intensity_at(verdict, verdict->dot_level)) },
		{ "compute_roof", json_number(verdict->ceiling / 1e9) },
		{ "levels", describe_levels(verdict) },
		{ "standing", json_string(standings[verdict->standing]) },
		{ "bound", json_text(is_known ? bound : NULL) },
		{ "roof", json_text(roof) },
		{ "share", json_number(is_known ? verdict->share : NAN) },
		{ "finding", take_text(tell_finding(verdict, roof)) },
		{ "advice", take_text(tell_advice(verdict)) },
		{ "caveats", take_text(tell_caveats(verdict)) },
	};
	json_t *item = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		json_object_set_new(item, members[i].key, members[i].value);
	free(roof);
	return item;
}

char *tell_verdict(const json_t *item)
{
	static const char *const keys[] = { "finding", "advice", "caveats" };
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (text_in(item, keys[i]))
			say(&text, "%s", text_in(item, keys[i]));
	}
	return text;
}
