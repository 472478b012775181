// SPDX-License-Identifier: BSD-3-Clause
/* Reading the results of papi diff one at a time, and adding their figures to pairs. */
#include <math.h>

#include "comparison.h"
#include "document.h"
#include "event_spelling.h"
#include "input.h"
#include "profile/format.h"
#include "stat/print.h"
#include "text.h"
#include "tool.h"

struct reading {
	struct comparison *comparison;
	int side;
	int nr_results; /* of both sides, with the one that is being read */
	json_t *spellings; /* maps an event_key() to the first name that has it */
	json_t *names; /* maps a name to the one under which it is compared */
	json_t *indexes; /* maps a place and a name to an index into the pairs */
	/* What all results should have in common, as the first one has it. */
	char *first_path, *events, *event_keys, *target;
	json_int_t size;
	bool counts_kernel, has_warned_of_size;
};

static struct pair *find_pair(struct reading *reading, const struct figure *figure,
			      const char *name, int copy)
{
	struct comparison *comparison = reading->comparison;
	char *key = format_text("%d %d %d %s", figure->place, figure->is_ratio, copy, name);
	json_t *index = json_object_get(reading->indexes, key);

	if (!index) {
		index = json_integer((json_int_t)comparison->nr_pairs);
		json_object_set_new(reading->indexes, key, index);
		comparison->pairs = grow_array(comparison->pairs, comparison->nr_pairs,
					       sizeof(*comparison->pairs));
		comparison->pairs[comparison->nr_pairs++] = (struct pair){
			.place = figure->place,
			.name = format_text("%s", name),
			.unit = format_text("%s", figure->unit ?: ""),
			.is_ratio = figure->is_ratio,
		};
	}
	free(key);
	return &comparison->pairs[json_integer_value(index)];
}

/* Returns the name under which @figure is compared: the earliest spelling of its event. */
static const char *common_name(struct reading *reading, const struct figure *figure)
{
	const char *name = text_in(reading->names, figure->name);
	char *key;

	if (figure->is_ratio)
		return figure->name;
	if (name)
		return name;
	key = event_key(figure->name);
	if (!text_in(reading->spellings, key))
		json_object_set_new(reading->spellings, key, json_string(figure->name));
	name = text_in(reading->spellings, key);
	json_object_set_new(reading->names, figure->name, json_string(name));
	free(key);
	return name;
}

static void add_figure(void *data, const struct figure *figure)
{
	struct reading *reading = data;
	struct pair *pair = find_pair(reading, figure, common_name(reading, figure), 0);

	/* Two names in one result are two figures, and not repeats, however alike the names are. */
	for (int copy = 0; pair->last_result == reading->nr_results; copy++) {
		if (!figure->is_ratio)
			json_object_set_new(reading->names, figure->name,
					    json_string(figure->name));
		pair = find_pair(reading, figure, figure->name, copy);
	}
	pair->last_result = reading->nr_results;
	pair->weight = fmax(pair->weight, figure->weight);
	add_observations(&pair->sides[reading->side], &figure->observations);
	pair->nr_results[reading->side] += figure->observations.count > 0;
}

/* Returns what a result of papi stat has counted, as a new string. Pids differ from run to run. */
static char *name_target(const json_t *result)
{
	const char *target = text_in(result, "target") ?: "command";

	if (!strcmp(target, "cpus"))
		return name_stat_cpus(result);
	if (!strcmp(target, "job"))
		return format_text("a job's CPUs");
	return format_text("%s", strcmp(target, "command") ? "running processes" : "a command");
}

static void check_target(struct reading *reading, const char *path, const json_t *result)
{
	struct comparison *comparison = reading->comparison;
	char *target = name_target(result);

	reading->target = reading->target ?: format_text("%s", target);
	if (strcmp(target, reading->target) != 0 && !comparison->mismatch) {
		comparison->mismatch =
			format_text("%s counts %s, but %s counts %s", reading->first_path,
				    reading->target, path, target);
		json_array_append_new(comparison->warnings, json_text(comparison->mismatch));
	}
	free(target);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Returns a new list of a profile's events. With @as_keys, their spelling and order do not show. */
static char *list_events(const json_t *profile, bool as_keys)
{
	char *names[MAX_EVENTS], *list = format_text("%s", "");
	size_t count = 0;

	for (; count < MAX_EVENTS && sampled_event(profile, count); count++) {
		const char *name = text_in(sampled_event(profile, count), "event") ?: "";

		names[count] = as_keys ? event_key(name) : format_text("%s", name);
	}
	if (as_keys)
		qsort(names, count, sizeof(*names), compare_texts);
	for (size_t i = 0; i < count; i++) {
		char *before = list;

		list = format_text("%s%s%s", before, i ? " and " : "", names[i]);
		free(before);
		free(names[i]);
	}
	return list;
}

static void check_events(struct reading *reading, const char *path, const json_t *profile)
{
	char *keys = list_events(profile, true), *events = list_events(profile, false);

	reading->events = reading->events ?: format_text("%s", events);
	reading->event_keys = reading->event_keys ?: format_text("%s", keys);
	if (strcmp(keys, reading->event_keys) != 0)
		exit_with_text("cannot compare different events: %s samples %s, and %s samples %s",
			       reading->first_path, reading->events, path, events);
	free(keys);
	free(events);
}

static void check_comparable(struct reading *reading, const char *path, const json_t *result,
			     enum result_kind kind)
{
	struct comparison *comparison = reading->comparison;
	json_int_t size = integer_in(result, "size") ?: 1;
	bool counts_kernel = json_is_true(json_object_get(result, "kernel"));

	if (!reading->first_path) {
		reading->first_path = format_text("%s", path);
		reading->size = size;
		reading->counts_kernel = counts_kernel;
		comparison->kind = kind;
	}
	if (kind != comparison->kind)
		exit_with_text("cannot compare different kinds of result: %s is %s, and %s is %s",
			       reading->first_path, name_result_kind(comparison->kind), path,
			       name_result_kind(kind));
	if (kind == RESULT_RECORDING)
		check_events(reading, path, result);
	if (counts_kernel != reading->counts_kernel)
		exit_with_text("cannot compare %s and %s: only one of them counts kernel mode",
			       reading->first_path, path);
	check_target(reading, path, result);
	if (size == reading->size || reading->has_warned_of_size)
		return;
	json_array_append_new(
		comparison->warnings,
		json_sprintf("the runs have different numbers of ranks, %lld and %lld",
			     reading->size, size));
	reading->has_warned_of_size = true;
}

static void read_result(struct reading *reading, struct result *found)
{
	struct comparison *comparison = reading->comparison;
	const char *path = found->source.path;
	json_t *result = load_result(found);
	enum result_kind kind = found->kind;
	char *why = why_incomplete(result, kind), *text;

	reading->nr_results++;
	check_comparable(reading, path, result, kind);
	if (why) {
		text = format_text("%s is incomplete: %s", path, why);
		json_array_append_new(comparison->incomplete, json_text(text));
		free(text);
	}
	list_figures(result, kind,
		     &(struct figure_sink){ &comparison->places, add_figure, reading });
	free(why);
	json_decref(result);
}

/* A function that a profile lacks had no samples. Any other figure that is lacking is unknown. */
static void account_for_absence(struct pair *pair, int side, int nr_results, enum result_kind kind)
{
	struct observations zeros = { .count = nr_results - pair->nr_results[side],
				      .accuracy = ACCURACY_SAMPLED };

	if (zeros.count <= 0)
		return;
	if (kind == RESULT_RECORDING)
		add_observations(&pair->sides[side], &zeros);
	else
		pair->sides[side].accuracy = ACCURACY_PARTIAL;
}

void compare_results(struct comparison *comparison, char **const paths[NR_SIDES],
		     const int nr_paths[NR_SIDES])
{
	struct reading reading = { comparison, .spellings = json_object(), .names = json_object(),
				   .indexes = json_object() };
	int nr_results[NR_SIDES];

	*comparison = (struct comparison){ .incomplete = json_array(), .warnings = json_array() };
	init_places(&comparison->places);
	for (reading.side = 0; reading.side < NR_SIDES; reading.side++) {
		int *count = &nr_results[reading.side];
		struct result *results =
			find_results(paths[reading.side], nr_paths[reading.side], count);

		for (int i = 0; i < *count; i++) {
			read_result(&reading, &results[i]);
			free_result(&results[i]);
		}
		free(results);
	}
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		for (int side = 0; side < NR_SIDES; side++)
			account_for_absence(&comparison->pairs[i], side, nr_results[side],
					    comparison->kind);
	}
	json_decref(reading.spellings);
	json_decref(reading.names);
	json_decref(reading.indexes);
	free(reading.first_path);
	free(reading.events);
	free(reading.event_keys);
	free(reading.target);
}

void free_comparison(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		free(comparison->pairs[i].name);
		free(comparison->pairs[i].unit);
	}
	free(comparison->pairs);
	free(comparison->mismatch);
	forget_places(&comparison->places);
	json_decref(comparison->incomplete);
	json_decref(comparison->warnings);
}
