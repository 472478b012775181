// SPDX-License-Identifier: BSD-3-Clause
/* Naming the sampled addresses, and adding their samples up by function, line and object. */
#include <inttypes.h>

#include "code.h"
#include "document.h"
#include "format.h"
#include "rows.h"
#include "summary.h"
#include "symbols.h"
#include "tool.h"

/* Warn about an object's missing symbols or lines only if they affect this share of all samples. */
#define NOTABLE_SHARE 0.05
/* The key of the one function that stands for all of an object's code without a name. */
#define NO_SYMBOL UINT64_MAX

struct tables {
	struct sampled_code *code;
	json_t *profile, *functions, *lines, *objects;
	long long nr_samples, nr_unnamed;
};

/* The work on one object. */
struct naming {
	const struct recorded_object *file;
	struct key_counts functions; /* by the symbol's address; the data are sampled_functions */
	json_t *lines; /* maps a key to a row of the table of lines */
	long long samples, without_symbol, without_line;
};

static struct sampled_function *function_at(struct tables *tables, struct naming *naming,
					    const struct place *place)
{
	struct key_count *entry =
		count_key(&naming->functions, place->symbol ? place->symbol_address : NO_SYMBOL, 0);
	struct sampled_code *code = tables->code;
	struct sampled_function *function;
	json_t *row;

	if (entry->data)
		return entry->data;
	function = entry->data = allocate(1, sizeof(*function));
	code->functions =
		grow_array(code->functions, code->nr_functions, sizeof(struct sampled_function *));
	function->position = code->nr_functions;
	code->functions[code->nr_functions++] = function;

	row = function->row = add_row(tables->functions);
	set_new_text(row, "function", demangle(place->symbol ?: UNKNOWN_FUNCTION));
	json_object_set_new(row, "symbol", json_text(place->symbol));
	json_object_set_new(row, "object", json_text(basename(naming->file->name)));
	json_object_set_new(row, "path", json_text(naming->file->name));
	return function;
}

/*
 * Samples without a source line share one row for their function. Samples that lack a function name
 * too get one row for each address.
 */
static json_t *line_at(struct tables *tables, struct naming *naming, const struct place *place,
		       const json_t *function)
{
	uint64_t address = place->symbol ? place->symbol_address : place->file ? 0 : place->address;
	char *key = format_text("%" PRIx64 " %d %s", address, place->line, place->file ?: "");
	json_t *row = json_object_get(naming->lines, key);
	char *location = NULL;

	if (!row) {
		row = add_row(tables->lines);
		json_object_set_nocheck(naming->lines, key, row);
		if (place->file)
			location = format_text("%s:%d", basename(place->file), place->line);
		else if (!place->symbol && address)
			location = format_text("%#" PRIx64, address);
		set_new_text(row, "location", location);
		json_object_set_new(row, "file", json_text(place->file));
		json_object_set_new(row, "line",
				    place->file ? json_integer(place->line) : json_null());
		json_object_set(row, "function", json_object_get(function, "function"));
		json_object_set(row, "object", json_object_get(function, "object"));
	}
	free(key);
	return row;
}

static void warn_of_missing_names(struct tables *tables, const struct naming *naming,
				  const char *failure)
{
	const char *name = naming->file->name;
	double all = (double)tables->nr_samples;

	if (failure)
		tables->nr_unnamed += naming->without_symbol;
	if (failure && naming->without_symbol == naming->samples)
		add_warning(tables->profile, "no names for the %.1f%% of the samples in %s: %s",
			    100 * (double)naming->samples / all, name, failure);
	else if (failure)
		add_warning(tables->profile,
			    "no source lines for the %.1f%% of the samples in %s: %s",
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

static void add_place(struct tables *tables, struct naming *naming, const struct place *place,
		      struct key_count *address)
{
	struct sampled_function *function = function_at(tables, naming, place);

	address->data = function;
	add_samples(function->row, address->count);
	add_samples(line_at(tables, naming, place, function->row), address->count);
	naming->samples += address->count;
	naming->without_symbol += place->symbol ? 0 : address->count;
	naming->without_line += place->file ? 0 : address->count;
}

static void add_object(struct tables *tables, struct sampled_object *object, const char *folder)
{
	const struct recorded_object *file = &object->file;
	size_t nr_places = object->addresses.nr_entries;
	struct place *places = list_places(&object->addresses);
	char *failure = look_up_places(file, folder, places, nr_places);
	struct naming naming = { .file = file, .lines = json_object() };
	json_t *row = add_row(tables->objects);

	for (size_t i = 0; failure && i < object->recorded_functions.nr_entries; i++)
		name_places(object->recorded_functions.entries[i]->data, places, nr_places);
	for (size_t i = 0; i < nr_places; i++)
		add_place(tables, &naming, &places[i], object->addresses.entries[i]);
	add_samples(row, naming.samples);
	json_object_set_new(row, "path", json_text(file->name));
	json_object_set_new(row, "build_id", json_text(*file->build_id ? file->build_id : NULL));
	warn_of_missing_names(tables, &naming, failure);

	json_decref(naming.lines);
	free_key_counts(&naming.functions);
	free(failure);
	free_places(places, nr_places);
}

/* The same order as that of sort_rows(). */
static int compare_functions(const void *left, const void *right)
{
	const struct sampled_function *a = *(struct sampled_function *const *)left;
	const struct sampled_function *b = *(struct sampled_function *const *)right;

	return COMPARE(integer_in(b->row, "samples"), integer_in(a->row, "samples")) ?:
		       COMPARE(a->position, b->position);
}

static json_t *new_table(json_t *profile, const char *key)
{
	json_t *rows = json_array();

	json_object_set_new(profile, key, rows);
	return rows;
}

void add_code_tables(json_t *profile, struct sampled_code *code, const char *folder)
{
	struct tables tables = { code, profile, .nr_samples = integer_in(profile, "samples") };

	tables.functions = new_table(profile, "functions");
	tables.lines = new_table(profile, "lines");
	tables.objects = new_table(profile, "objects");
	for (size_t i = 0; i < code->nr_objects; i++) {
		if (code->objects[i]->addresses.nr_entries)
			add_object(&tables, code->objects[i], folder);
	}
	json_object_set_new(profile, "unnamed", json_integer(tables.nr_unnamed));
	sort_rows(tables.functions, tables.nr_samples);
	sort_rows(tables.lines, tables.nr_samples);
	sort_rows(tables.objects, tables.nr_samples);
	if (code->nr_functions)
		qsort(code->functions, code->nr_functions, sizeof(struct sampled_function *),
		      compare_functions);
	for (size_t i = 0; i < code->nr_functions; i++)
		code->functions[i]->position = i;
}
