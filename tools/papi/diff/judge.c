// SPDX-License-Identifier: BSD-3-Clause
/* Turning pairs of figures into changes, and the changes into a verdict. */
#include <fnmatch.h>
#include <math.h>

#include "document.h"
#include "event_name.h"
#include "event_spelling.h"
#include "judge.h"
#include "noise.h"
#include "table.h"

/*
 * The threshold ignores a figure below this share of the largest with the same name. A region of
 * some microseconds doubles by chance, and would fail every comparison.
 */
#define SMALLEST_JUDGED_SHARE 0.01
/* Differences below this share come from rounding, as JSON keeps only 12 digits. */
#define ROUNDING 1e-11

struct change {
	const struct pair *pair;
	double difference, relative, noise; /* NaN if unknown */
	double importance;
	enum verdict verdict; /* VERDICT_NONE if the threshold does not apply to this change */
	bool is_excused; /* over the threshold, but within the noise */
};

static const char *label_of(const struct comparison *comparison, const struct pair *pair)
{
	return json_string_value(json_array_get(comparison->places.labels, pair->place));
}

/* Users write page-faults for perf::PAGE-FAULTS. */
static bool has_name(const struct pair *pair, const char *name)
{
	return is_same_event(pair->name, name) ||
	       !strcasecmp(own_event_name(pair->name), own_event_name(name));
}

static bool is_selected(const struct comparison *comparison, const struct pair *pair,
			const struct criteria *criteria)
{
	bool is_named = !criteria->nr_names;

	for (int i = 0; i < criteria->nr_names; i++)
		is_named |= has_name(pair, criteria->names[i]);
	return is_named &&
	       (!criteria->pattern || !strcmp(criteria->pattern, label_of(comparison, pair)) ||
		!fnmatch(criteria->pattern, label_of(comparison, pair), 0));
}

static void require_name(const struct comparison *comparison, const char *name)
{
	struct guesses guesses = { .typed = name };

	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		if (has_name(&comparison->pairs[i], name))
			return;
	}
	for (size_t i = 0; i < comparison->nr_pairs; i++)
		offer_event_guess(&guesses, comparison->pairs[i].name);
	warn_text("neither result has an event or metric \"%s\"", name);
	print_guesses(&guesses);
	exit(EXIT_FAILURE);
}

static double size_of(const struct pair *pair)
{
	return fmax(fabs(pair->sides[0].mean), fabs(pair->sides[1].mean));
}

static struct change measure_change(const struct pair *pair)
{
	const struct observations *a = &pair->sides[0], *b = &pair->sides[1];
	struct change change = { pair, .difference = NAN, .relative = NAN, .noise = NAN };

	if (!a->count || !b->count)
		return change;
	change.difference = b->mean - a->mean;
	if (pair->is_ratio && fabs(change.difference) < ROUNDING * size_of(pair))
		change.difference = 0;
	change.relative = change.difference ? change.difference / fabs(a->mean) : 0;
	change.noise = noise_between(a, b);
	return change;
}

static enum accuracy accuracy_of(const struct pair *pair)
{
	enum accuracy a = pair->sides[0].accuracy, b = pair->sides[1].accuracy;

	return a > b ? a : b;
}

/* A ratio has no direction that is worse, so it is judged only on request, and then both ways. */
static void judge_change(struct change *change, const struct criteria *criteria, double share)
{
	const struct pair *pair = change->pair;
	enum accuracy tolerated = criteria->allows_estimates ? ACCURACY_ESTIMATE : ACCURACY_SAMPLED;
	bool is_over = (pair->is_ratio ? fabs(change->relative) : change->relative) >
		       criteria->threshold + ROUNDING * !!criteria->threshold;
	bool is_doubtful = accuracy_of(pair) > tolerated;

	if (isnan(criteria->threshold) || (pair->is_ratio && !criteria->nr_names))
		return;
	/* A partial figure may look small only because of what it lacks. */
	if (share < SMALLEST_JUDGED_SHARE && !(is_doubtful && !isnan(change->difference)))
		return;
	change->is_excused = is_over && fabs(change->difference) <= change->noise;
	if (is_over && !change->is_excused && share >= SMALLEST_JUDGED_SHARE)
		change->verdict = VERDICT_EXCEEDED;
	else
		change->verdict = is_doubtful ? VERDICT_UNDECIDED : VERDICT_PASSED;
}

/* A ratio's size says nothing about its place, so its weight stands in for that. */
static double extent_of(const struct pair *pair)
{
	return pair->is_ratio ? pair->weight : size_of(pair);
}

/* Weigh each change against the largest figure with the same name, and judge it. */
static void judge_changes(struct change *changes, size_t count, const struct criteria *criteria)
{
	json_t *largest = json_object();

	for (size_t i = 0; i < count; i++) {
		const struct pair *pair = changes[i].pair;

		if (extent_of(pair) > number_in(largest, pair->name))
			json_object_set_new(largest, pair->name, json_number(extent_of(pair)));
	}
	for (struct change *change = changes; change < changes + count; change++) {
		const struct pair *pair = change->pair;
		double scale = number_in(largest, pair->name);
		double share = scale ? extent_of(pair) / scale : 1;

		if (isnan(change->difference))
			change->importance = share;
		else if (change->difference)
			change->importance =
				share * fmin(fabs(change->difference) / size_of(pair), 2);
		judge_change(change, criteria, share);
	}
	json_decref(largest);
}

static int urgency_of(const struct change *change)
{
	return change->verdict == VERDICT_EXCEEDED ? 2 : change->verdict == VERDICT_UNDECIDED;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;
	int order = COMPARE(urgency_of(b), urgency_of(a));

	order = order ?: COMPARE(b->importance, a->importance);
	return order ?: COMPARE(a->pair, b->pair);
}

static json_t *describe_side(const struct observations *side)
{
	static const char *const statuses[] = {
		[ACCURACY_EXACT] = "exact",
		[ACCURACY_SAMPLED] = "sampled",
		[ACCURACY_ESTIMATE] = "estimate",
		[ACCURACY_PARTIAL] = "partial",
	};
	bool is_whole = side->mean == floor(side->mean) && fabs(side->mean) < 0x1p63;

	if (!side->count)
		return json_null();
	return json_pack("{so ss sI}", "value",
			 is_whole ? json_integer((json_int_t)side->mean) : json_number(side->mean),
			 "status", statuses[side->accuracy], "repeats", (json_int_t)side->count);
}

static json_t *describe_verdict(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_PASSED] = "passed",
		[VERDICT_EXCEEDED] = "exceeded",
		[VERDICT_UNDECIDED] = "undecided",
	};

	return json_text(names[verdict]);
}

static json_t *describe_change(const struct comparison *comparison, const struct change *change)
{
	const struct pair *pair = change->pair;

	return json_pack("{ss? ss ss so so so so so so so}", "place",
			 pair->place ? label_of(comparison, pair) : NULL, "name", pair->name,
			 "unit", pair->unit, "a", describe_side(&pair->sides[0]), "b",
			 describe_side(&pair->sides[1]), "difference",
			 json_number(change->difference), "relative", json_number(change->relative),
			 "noise", json_number(change->noise), "beyond_noise",
			 isnan(change->noise) ?
				 json_null() :
				 json_boolean(fabs(change->difference) > change->noise),
			 "verdict", describe_verdict(change->verdict));
}

static struct change *select_changes(const struct comparison *comparison,
				     const struct criteria *criteria, size_t *count)
{
	struct change *changes;

	for (int i = 0; i < criteria->nr_names; i++)
		require_name(comparison, criteria->names[i]);
	changes = allocate(comparison->nr_pairs, sizeof(*changes));
	*count = 0;
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		if (is_selected(comparison, &comparison->pairs[i], criteria))
			changes[(*count)++] = measure_change(&comparison->pairs[i]);
	}
	if (!*count && criteria->pattern)
		exit_with_text("no region or function matches \"%s\"", criteria->pattern);
	if (!*count)
		exit_with_text("the results have nothing to compare");
	return changes;
}

json_t *judge_comparison(const struct comparison *comparison, const struct criteria *criteria,
			 enum verdict *verdict)
{
	static const char *const kinds[] = {
		[RESULT_REGIONS] = "regions",
		[RESULT_STAT] = "stat",
		[RESULT_RECORDING] = "profile",
	};
	json_int_t totals[VERDICT_UNDECIDED + 1] = { 0 }, nr_excused = 0;
	size_t count;
	struct change *changes = select_changes(comparison, criteria, &count);
	json_t *rows = json_array();

	judge_changes(changes, count, criteria);
	qsort(changes, count, sizeof(*changes), compare_changes);
	for (size_t i = 0; i < count; i++) {
		totals[changes[i].verdict]++;
		nr_excused += changes[i].is_excused;
		if (!criteria->top || i < criteria->top || changes[i].verdict == VERDICT_EXCEEDED)
			json_array_append_new(rows, describe_change(comparison, &changes[i]));
	}
	free(changes);

	if (isnan(criteria->threshold))
		*verdict = VERDICT_NONE;
	else if (totals[VERDICT_EXCEEDED])
		*verdict = VERDICT_EXCEEDED;
	else if (totals[VERDICT_UNDECIDED] || !totals[VERDICT_PASSED] ||
		 json_array_size(comparison->incomplete))
		*verdict = VERDICT_UNDECIDED;
	else
		*verdict = VERDICT_PASSED;
	return json_pack("{ss so so sI sI sI sI sO sO so}", "kind", kinds[comparison->kind],
			 "threshold", json_number(criteria->threshold), "verdict",
			 describe_verdict(*verdict), "compared", (json_int_t)count, "exceeded",
			 totals[VERDICT_EXCEEDED], "undecided", totals[VERDICT_UNDECIDED],
			 "within_noise", nr_excused, "incomplete", comparison->incomplete,
			 "warnings", comparison->warnings, "changes", rows);
}
