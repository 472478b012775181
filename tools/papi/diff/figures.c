// SPDX-License-Identifier: BSD-3-Clause
/* What papi diff compares in the documents of papi stat, of regions and of profiles. */
#include <math.h>

#include "document.h"
#include "figures.h"
#include "profile/format.h"
#include "tool.h"

/* Regions may nest to any depth, so a label keeps only this many bytes of the ancestors' names. */
#define MAX_PATH_LENGTH 200

void init_places(struct places *places)
{
	*places = (struct places){ json_object(), json_pack("[s]", "") };
}

void forget_places(struct places *places)
{
	json_decref(places->indexes);
	json_decref(places->labels);
}

/* Returns the index of the place @name inside the place @parent. */
static int find_place(struct places *places, int parent, const char *name)
{
	char *key = format_text("%d %s", parent, name), *label;
	int place = (int)integer_in(places->indexes, key);

	if (!place) {
		const char *path = json_string_value(json_array_get(places->labels, parent));
		size_t excess = strlen(path) > MAX_PATH_LENGTH ? strlen(path) - MAX_PATH_LENGTH : 0;

		place = (int)json_array_size(places->labels);
		label = format_text("%s%s%s%s", excess ? "..." : "", path + excess,
				    parent ? "/" : "", name);
		json_array_append_new(places->labels, json_text(label));
		json_object_set_new_nocheck(places->indexes, key, json_integer(place));
		free(label);
	}
	free(key);
	return place;
}

/*
 * Pass @figure on with @value as its mean. A time or a count without a value is passed on without
 * observations, because a threshold must not overlook an event that could not be counted.
 */
static void emit(const struct figure_sink *sink, struct figure figure, const json_t *value)
{
	if (!figure.name || (figure.is_ratio && !json_is_number(value)))
		return;
	if (!json_is_number(value))
		figure.observations.count = 0;
	figure.observations.mean = json_number_value(value);
	sink->take(sink->data, &figure);
}

static struct observations once(enum accuracy accuracy)
{
	return (struct observations){ .count = 1, .accuracy = accuracy };
}

/* papi stat */

static struct observations repeated(const json_t *deviation, size_t nr_repeats,
				    enum accuracy accuracy)
{
	struct observations observations = once(accuracy);

	if (json_is_number(deviation) && nr_repeats > 1) {
		observations.count = (double)nr_repeats;
		observations.squares =
			pow(json_number_value(deviation), 2) * (double)(nr_repeats - 1);
	}
	return observations;
}

static size_t count_repeats(const json_t *row)
{
	return json_array_size(json_object_get(row, "runs"));
}

static void list_stat_rows(const json_t *rows, const char *key, const struct figure_sink *sink)
{
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		enum accuracy accuracy = json_is_true(json_object_get(row, "exact")) ?
						 ACCURACY_EXACT :
						 ACCURACY_ESTIMATE;

		if (json_is_true(json_object_get(row, "partial")))
			accuracy = ACCURACY_PARTIAL;
		emit(sink,
		     (struct figure){
			     .name = text_in(row, "name"),
			     .unit = text_in(row, "unit"),
			     .is_ratio = !strcmp(key, "value") ||
					 json_is_true(json_object_get(row, "level")),
			     .weight = 1,
			     .observations = repeated(json_object_get(row, "stddev"),
						      count_repeats(row), accuracy),
		     },
		     json_object_get(row, key));
	}
}

static void list_stat(const json_t *result, const struct figure_sink *sink)
{
	const json_t *events = json_object_get(result, "events");
	struct figure seconds = {
		.name = "seconds",
		.unit = "s",
		.observations = repeated(json_object_get(result, "seconds_stddev"),
					 count_repeats(json_array_get(events, 0)), ACCURACY_EXACT),
	};

	emit(sink, seconds, json_object_get(result, "seconds"));
	list_stat_rows(events, "count", sink);
	list_stat_rows(json_object_get(result, "metrics"), "value", sink);
}

/* Regions */

static struct observations with_status(const char *status)
{
	if (status && !strcmp(status, "exact"))
		return once(ACCURACY_EXACT);
	return once(status && !strcmp(status, "estimate") ? ACCURACY_ESTIMATE : ACCURACY_PARTIAL);
}

static bool is_instant(const json_t *result, const char *name)
{
	const json_t *events = json_object_get(result, "events");

	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);

		if (!strcmp(text_in(event, "name") ?: "", name))
			return !strcmp(text_in(event, "type") ?: "", "instant");
	}
	return false;
}

static void list_region(const json_t *result, const json_t *region, int place,
			const struct figure_sink *sink)
{
	static const char *const tables[] = { "counts", "metrics" };
	const json_t *share = json_object_get(region, "share");
	struct figure figure = {
		.place = place,
		.name = "calls",
		.weight = json_is_number(share) ? json_number_value(share) : 1,
		.observations = once(ACCURACY_EXACT),
	};

	emit(sink, figure, json_object_get(region, "calls"));
	figure.name = "seconds";
	figure.unit = "s";
	figure.observations = with_status(text_in(region, "time_status"));
	emit(sink, figure, json_object_get(region, "seconds"));
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		json_t *entry;

		json_object_foreach(json_object_get(region, tables[i]), figure.name, entry) {
			figure.unit = text_in(entry, "unit");
			figure.is_ratio = i || is_instant(result, figure.name);
			figure.observations = with_status(text_in(entry, "status"));
			emit(sink, figure, json_object_get(entry, "value"));
		}
	}
}

static void list_regions(const json_t *result, const struct figure_sink *sink)
{
	const json_t *regions = json_object_get(result, "regions");
	json_t *places = json_object(); /* by the regions' IDs */

	for (size_t i = 0; i < json_array_size(regions); i++) {
		const json_t *region = json_array_get(regions, i);
		char id[24], parent[24] = "";
		int place;

		snprintf(id, sizeof(id), "%lld", integer_in(region, "id"));
		if (json_is_integer(json_object_get(region, "parent")))
			snprintf(parent, sizeof(parent), "%lld", integer_in(region, "parent"));
		place = find_place(sink->places, (int)integer_in(places, parent),
				   text_in(region, "name") ?: "");
		json_object_set_new(places, id, json_integer(place));
		list_region(result, region, place, sink);
	}
	json_decref(places);
}

/* Profiles */

/*
 * Each event is sampled with a chance of 1 in the period, so the samples have a binomial variance.
 * At a rate the periods vary, and their mean stands for them.
 */
static void emit_samples(const json_t *event, int place, const json_t *tally,
			 const struct figure_sink *sink)
{
	double nr_samples = number_in(tally, "samples"), period = number_in(event, "period");
	struct figure figure = {
		.place = place,
		.name = text_in(event, "event") ?: "",
		.unit = text_in(event, "units"),
		.observations = once(ACCURACY_SAMPLED),
	};

	if (integer_in(event, "rate") && nr_samples > 0)
		period = number_in(tally, "estimate") / nr_samples;
	figure.observations.mean = nr_samples * period;
	figure.observations.sampling_variance = nr_samples * period * fmax(period - 1, 0);
	sink->take(sink->data, &figure);
}

/*
 * Returns @name, as a new string, without the suffixes of the copies and parts that an optimiser
 * makes of a function. Those come and go from one build to the next.
 */
static char *without_clone_suffix(const char *name)
{
	static const char *const suffixes[] = { ".isra.",     ".constprop.", ".part.",
						".lto_priv.", ".llvm.",	     ".cold" };
	static const char demangled_prefix[] = " [clone ";
	size_t length = strlen(name), prefix_length = strlen(demangled_prefix);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *suffix = strstr(name, suffixes[i]);

		if (suffix && (size_t)(suffix - name) < length)
			length = suffix - name;
	}
	if (length >= prefix_length &&
	    !strncmp(name + length - prefix_length, demangled_prefix, prefix_length))
		length -= prefix_length;
	return format_text("%.*s", (int)length, name);
}

/* Returns what a profile or a function's @row has of the event at @position. */
static const json_t *tally_in(const json_t *row, size_t position)
{
	return json_array_get(json_object_get(row, "by_event"), position) ?: row;
}

/*
 * Functions are matched by name alone, because two builds often have different file names. Code
 * without a name is matched by its object.
 */
static void list_event(const json_t *profile, size_t position, const struct figure_sink *sink)
{
	const json_t *functions = json_object_get(profile, "functions");
	const json_t *event = sampled_event(profile, position);
	json_t *by_name = json_object(), *sum;
	const char *key;

	emit_samples(event, 0, tally_in(profile, position), sink);
	for (size_t i = 0; i < json_array_size(functions); i++) {
		const json_t *row = json_array_get(functions, i), *tally = tally_in(row, position);
		char *name = text_in(row, "symbol") ?
				     without_clone_suffix(text_in(row, "function") ?: "") :
				     format_text(UNKNOWN_FUNCTION " in %s",
						 text_in(row, "object") ?: "");

		sum = json_object_get(by_name, name);
		json_object_set_new(
			by_name, name,
			json_pack("{sf sf}", "samples",
				  number_in(sum, "samples") + number_in(tally, "samples"),
				  "estimate",
				  number_in(sum, "estimate") + number_in(tally, "estimate")));
		free(name);
	}
	json_object_foreach(by_name, key, sum) {
		if (number_in(sum, "samples") > 0)
			emit_samples(event, find_place(sink->places, 0, key), sum, sink);
	}
	json_decref(by_name);
}

const json_t *sampled_event(const json_t *profile, size_t position)
{
	if (!json_object_get(profile, "by_event"))
		return position ? NULL : profile;
	return json_array_get(json_object_get(profile, "events"), position);
}

void list_figures(const json_t *result, enum result_kind kind, const struct figure_sink *sink)
{
	if (kind == RESULT_STAT)
		list_stat(result, sink);
	else if (kind == RESULT_REGIONS)
		list_regions(result, sink);
	else
		for (size_t i = 0; sampled_event(result, i); i++)
			list_event(result, i, sink);
}
