// SPDX-License-Identifier: BSD-3-Clause
/* Adding the samples up: by function, line, object, process, thread and time. */
#include <inttypes.h>

#include "document.h"
#include "format.h"
#include "profile.h"
#include "symbols.h"

#define UNKNOWN_FUNCTION "[unknown]"
#define MAX_INTERVALS 120
/* Warn about an object's missing symbols or lines only if they affect this share of all samples. */
#define NOTABLE_SHARE 0.05

/*
 * While samples are added up, each table is a JSON object that maps a key to a row. rank_rows()
 * then turns it into a sorted array.
 */
struct tables {
	const struct recording *recording;
	json_t *profile, *functions, *lines, *objects;
	json_t **function_of; /* for each sample, its row in the table of functions */
};

static int compare_by_place(const void *left, const void *right)
{
	const struct recorded_sample *a = left, *b = right;

	return COMPARE(a->object, b->object) ?: COMPARE(a->address, b->address);
}

static int compare_by_thread(const void *left, const void *right)
{
	const struct recorded_sample *a = left, *b = right;

	return COMPARE(a->process, b->process) ?: COMPARE(a->tid, b->tid);
}

static void sort_samples(struct recording *recording, comparison_fn_t compare)
{
	if (recording->nr_samples)
		qsort(recording->samples, recording->nr_samples, sizeof(*recording->samples),
		      compare);
}

/* The length of the run of samples, starting at index @first, that @compare finds equal. */
static size_t count_equal(const struct recording *recording, size_t first, comparison_fn_t compare)
{
	size_t end = first + 1;

	while (end < recording->nr_samples &&
	       !compare(&recording->samples[first], &recording->samples[end]))
		end++;
	return end - first;
}

static json_int_t samples_of(const json_t *row)
{
	return integer_in(row, "samples");
}

/*
 * Add @nr_samples to the row for @key, and free @key. Returns true if the row had to be created, in
 * which case the caller fills in its names.
 */
static bool add_to_row(json_t *table, char *key, size_t nr_samples, json_t **row)
{
	bool is_new;

	*row = json_object_get(table, key);
	is_new = !*row;
	if (is_new) {
		*row = json_pack("{snsn}", "share", "samples");
		json_object_set_new_nocheck(table, key, *row);
	}
	json_object_set_new(*row, "samples",
			    json_integer(samples_of(*row) + (json_int_t)nr_samples));
	free(key);
	return is_new;
}

struct ranked_row {
	json_t *row;
	json_int_t samples;
	size_t position;
};

static int compare_rows(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->position, b->position);
}

/* Returns the rows of @table with their shares, the largest first, and releases @table. */
static json_t *rank_rows(json_t *table, size_t nr_samples)
{
	struct ranked_row *ranked = allocate(json_object_size(table), sizeof(*ranked));
	json_t *rows = json_array();
	size_t count = 0;

	for (void *at = json_object_iter(table); at;
	     at = json_object_iter_next(table, at), count++) {
		json_t *row = json_object_iter_value(at);

		ranked[count] = (struct ranked_row){ row, samples_of(row), count };
	}
	qsort(ranked, count, sizeof(*ranked), compare_rows);
	for (size_t i = 0; i < count; i++) {
		json_object_set_new(ranked[i].row, "share",
				    json_real((double)ranked[i].samples / (double)nr_samples));
		json_array_append(rows, ranked[i].row);
	}
	free(ranked);
	json_decref(table);
	return rows;
}

static void set_new_text(json_t *row, const char *key, char *text)
{
	json_object_set_new(row, key, json_text(text));
	free(text);
}

static json_t *add_to_function(struct tables *tables, uint32_t object, const struct place *place,
			       size_t nr_samples)
{
	const char *path = tables->recording->objects[object].name;
	char *key = format_text("%u %d %" PRIx64, object, !!place->symbol, place->symbol_address);
	json_t *row;

	if (add_to_row(tables->functions, key, nr_samples, &row)) {
		set_new_text(row, "function", demangle(place->symbol ?: UNKNOWN_FUNCTION));
		json_object_set_new(row, "symbol", json_text(place->symbol));
		json_object_set_new(row, "object", json_text(basename(path)));
		json_object_set_new(row, "path", json_text(path));
	}
	return row;
}

/*
 * Samples without a source line share one row for their function. Samples that lack a function name
 * too get one row for each address.
 */
static void add_to_line(struct tables *tables, uint32_t object, const struct place *place,
			size_t nr_samples, const json_t *function)
{
	uint64_t address = place->symbol ? place->symbol_address : place->file ? 0 : place->address;
	char *key = format_text("%u %" PRIx64 " %d %s", object, address, place->line,
				place->file ?: "");
	char *location = NULL;
	json_t *row;

	if (!add_to_row(tables->lines, key, nr_samples, &row))
		return;
	if (place->file)
		location = format_text("%s:%d", basename(place->file), place->line);
	else if (!place->symbol && address)
		location = format_text("%#" PRIx64, address);
	set_new_text(row, "location", location);
	json_object_set_new(row, "file", json_text(place->file));
	json_object_set_new(row, "line", place->file ? json_integer(place->line) : json_null());
	json_object_set(row, "function", json_object_get(function, "function"));
	json_object_set(row, "object", json_object_get(function, "object"));
}

/* How many samples fell in one object, and how many of those lack a symbol or a line. */
struct naming {
	size_t samples, without_symbol, without_line;
};

static void warn_of_missing_names(const struct tables *tables, const char *name,
				  const struct naming *naming, const char *failure)
{
	double all = (double)tables->recording->nr_samples;

	if (failure)
		add_warning(tables->profile, "no names for the %.1f%% of the samples in %s: %s",
			    100 * (double)naming->samples / all, name, failure);
	else if (!strcmp(name, OBJECT_UNKNOWN))
		add_warning(
			tables->profile,
			"%.1f%% of the samples are in code that was unmapped before papi record "
			"could identify it",
			100 * (double)naming->samples / all);
	else if (*name == '/' && (double)naming->without_symbol / all >= NOTABLE_SHARE)
		add_warning(tables->profile,
			    "%s has no symbols for %.1f%% of the samples; do not strip it, or "
			    "install its debug package",
			    name, 100 * (double)naming->without_symbol / all);
	else if (*name == '/' && (double)naming->without_line / all >= NOTABLE_SHARE)
		add_warning(tables->profile,
			    "%s has no source lines for %.1f%% of the samples; compile it with -g, "
			    "or install its debug package",
			    name, 100 * (double)naming->without_line / all);
}

/*
 * Returns the distinct sampled addresses of one object, whose samples start at index @first. The
 * samples must be sorted by compare_by_place().
 */
static struct place *list_places(const struct recording *recording, size_t first, size_t *count)
{
	const struct recorded_sample *samples = recording->samples;
	size_t end = first;
	struct place *places;

	for (*count = 0;
	     end < recording->nr_samples && samples[end].object == samples[first].object; ++*count)
		end += count_equal(recording, end, compare_by_place);
	places = allocate(*count, sizeof(*places));
	for (size_t i = 0; i < *count;
	     i++, first += count_equal(recording, first, compare_by_place))
		places[i].address = samples[first].address;
	return places;
}

/*
 * Add the samples of one object, which start at index @first, to the tables. Returns their number.
 */
static size_t add_object(struct tables *tables, size_t first, const char *folder)
{
	const struct recording *recording = tables->recording;
	uint32_t position = recording->samples[first].object;
	const struct recorded_object *object = &recording->objects[position];
	size_t nr_places;
	struct place *places = list_places(recording, first, &nr_places);
	char *failure = look_up_places(object, folder, places, nr_places);
	struct naming naming = { 0 };
	json_t *row;

	for (struct place *place = places; place < places + nr_places; place++) {
		size_t count = count_equal(recording, first + naming.samples, compare_by_place);

		row = add_to_function(tables, position, place, count);
		add_to_line(tables, position, place, count, row);
		for (size_t i = 0; i < count; i++)
			tables->function_of[first + naming.samples++] = row;
		naming.without_symbol += place->symbol ? 0 : count;
		naming.without_line += place->file ? 0 : count;
		free(place->symbol);
		free(place->file);
	}
	add_to_row(tables->objects, format_text("%u", position), naming.samples, &row);
	json_object_set_new(row, "path", json_text(object->name));
	json_object_set_new(row, "build_id",
			    json_text(*object->build_id ? object->build_id : NULL));
	warn_of_missing_names(tables, object->name, &naming, failure);
	free(failure);
	free(places);
	return naming.samples;
}

/* The shortest interval of 1, 2, 5, 10, 20... ms that needs at most MAX_INTERVALS for the run. */
static uint64_t choose_interval(uint64_t milliseconds)
{
	static const int steps[] = { 1, 2, 5 };

	for (uint64_t decade = 1;; decade *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			if (milliseconds / (decade * steps[i]) < MAX_INTERVALS)
				return decade * steps[i];
		}
	}
}

/*
 * Count the samples per interval: one series for each of the first TIMELINE_FUNCTIONS rows of
 * @functions, and one for all remaining functions if there are any.
 */
static json_t *make_timeline(const struct tables *tables, const json_t *functions)
{
	const struct recording *recording = tables->recording;
	uint64_t length = recording->nanoseconds / 1000000, interval = choose_interval(length);
	json_int_t counts[TIMELINE_FUNCTIONS + 1][MAX_INTERVALS] = { 0 };
	json_t *all_series = json_array();

	for (size_t i = 0; i < recording->nr_samples; i++) {
		size_t rank = 0;

		while (rank < TIMELINE_FUNCTIONS &&
		       json_array_get(functions, rank) != tables->function_of[i])
			rank++;
		counts[rank][recording->samples[i].milliseconds / interval]++;
	}
	for (size_t rank = 0; rank <= TIMELINE_FUNCTIONS && rank < json_array_size(functions);
	     rank++) {
		const json_t *row =
			rank < TIMELINE_FUNCTIONS ? json_array_get(functions, rank) : NULL;
		json_t *samples = json_array();

		for (uint64_t i = 0; i <= length / interval; i++)
			json_array_append_new(samples, json_integer(counts[rank][i]));
		json_array_append_new(
			all_series,
			json_pack("{sO?sO?so}", "function", json_object_get(row, "function"),
				  "object", json_object_get(row, "object"), "samples", samples));
	}
	return json_pack("{sfso}", "interval", (double)interval / 1000, "series", all_series);
}

static void name_process(json_t *row, const struct recorded_process *process)
{
	json_object_set_new(row, "name", json_text(process->name));
	json_object_set_new(row, "pid", json_integer(process->pid));
}

static void add_threads(json_t *profile, struct recording *recording)
{
	json_t *processes = json_object(), *threads = json_object(), *row;

	sort_samples(recording, compare_by_thread);
	for (size_t first = 0, count; first < recording->nr_samples; first += count) {
		const struct recorded_sample *sample = &recording->samples[first];

		count = count_equal(recording, first, compare_by_thread);
		if (add_to_row(processes, format_text("%u", sample->process), count, &row))
			name_process(row, &recording->processes[sample->process]);
		add_to_row(threads, format_text("%zu", first), count, &row);
		name_process(row, &recording->processes[sample->process]);
		json_object_set_new(row, "tid", json_integer(sample->tid));
	}
	json_object_set_new(profile, "processes", rank_rows(processes, recording->nr_samples));
	json_object_set_new(profile, "threads", rank_rows(threads, recording->nr_samples));
}

void add_tables(json_t *profile, struct recording *recording, const char *folder)
{
	size_t nr_samples = recording->nr_samples;
	struct tables tables = {
		.recording = recording,
		.profile = profile,
		.functions = json_object(),
		.lines = json_object(),
		.objects = json_object(),
		.function_of = allocate(nr_samples, sizeof(json_t *)),
	};
	json_t *timeline;

	sort_samples(recording, compare_by_place);
	for (size_t first = 0; first < nr_samples;)
		first += add_object(&tables, first, folder);
	json_object_set_new(profile, "functions", rank_rows(tables.functions, nr_samples));
	json_object_set_new(profile, "lines", rank_rows(tables.lines, nr_samples));
	json_object_set_new(profile, "objects", rank_rows(tables.objects, nr_samples));
	timeline = make_timeline(&tables, json_object_get(profile, "functions"));
	free(tables.function_of);

	add_threads(profile, recording);
	json_object_set_new(profile, "timeline", timeline);
}
