// SPDX-License-Identifier: BSD-3-Clause
/* Naming the recorded addresses, and adding their samples up by function, line and object. */
#include <inttypes.h>

#include "code.h"
#include "document.h"
#include "summary.h"
#include "symbols.h"
#include "tool.h"

/* Warn about an object's missing symbols or lines only if they affect this share of all samples. */
#define NOTABLE_SHARE 0.05

struct tables {
	struct sampled_code *code;
	json_t *profile, *lines, *objects;
	/* Each maps a key: to a function's position, to a row of @lines, and to one of @objects. */
	json_t *function_keys, *line_keys, *object_keys;
	long long nr_unnamed;
};

/* The work on one object. */
struct naming {
	const struct sampled_object *object;
	size_t position; /* of the object */
	long long samples, without_symbol, without_line;
	bool has_nameless_place;
};

static bool has_path(const struct recorded_object *file)
{
	return *file->name == '/';
}

/* Frees @key. A new function gets the name @symbol, which may be NULL. */
static struct sampled_function *function_with_key(struct tables *tables, char *key,
						  const struct naming *naming, const char *symbol)
{
	const json_t *position = json_object_get(tables->function_keys, key);
	const char *path = naming->object->file.name;
	struct sampled_function *function;

	if (position) {
		function = tables->code->functions[json_integer_value(position)];
	} else {
		function = add_function(tables->code, new_row());
		json_object_set_new_nocheck(tables->function_keys, key,
					    json_integer(function->position));
		set_new_text(function->row, "function", demangle(symbol ?: UNKNOWN_FUNCTION));
		json_object_set_new(function->row, "symbol", json_text(symbol));
		json_object_set_new(function->row, "object", json_text(basename(path)));
		json_object_set_new(function->row, "path", json_text(path));
	}
	free(key);
	return function;
}

/*
 * All of an object's code without a name counts as one function. Code that has no file is matched
 * by name, since each process has its JIT compiler's functions at other addresses.
 */
static struct sampled_function *function_at(struct tables *tables, const struct naming *naming,
					    const struct place *place)
{
	const struct recorded_object *file = &naming->object->file;
	const char *symbol = place->symbol;
	struct sampled_function *function;
	char *key;

	if (!has_path(file))
		key = format_text("named %zu %s%s", strlen(file->name), file->name, symbol ?: "");
	else if (symbol)
		key = format_text("%zu %" PRIx64, naming->position, place->symbol_address);
	else
		key = format_text("%zu", naming->position);
	function = function_with_key(tables, key, naming, symbol);
	function->starts_thread = has_path(file) && symbol &&
				  (!strcmp(symbol, "main") || !strcmp(symbol, "start_thread"));
	return function;
}

static struct sampled_function *inlined_function(struct tables *tables, const struct naming *naming,
						 const struct sampled_function *host,
						 const char *symbol)
{
	struct sampled_function *function = function_with_key(
		tables, format_text("in %u %s", host->position, symbol), naming, symbol);

	function->is_inlined = true;
	json_object_set(function->row, "inlined_into", json_object_get(host->row, "function"));
	return function;
}

/* Returns a copy of @file that lasts as long as the code. */
static const char *keep_source_file(struct sampled_code *code, const char *file)
{
	if (!file)
		return NULL;
	json_object_set_nocheck(code->source_files, file, json_null());
	return json_object_iter_key(json_object_iter_at(code->source_files, file));
}

/* Each level but the last is at the line where it calls the next. */
static struct location *locate(struct tables *tables, const struct naming *naming,
			       const struct place *place)
{
	struct location *location = new_location(tables->code, 1 + place->nr_inlined);
	struct sampled_function *host = function_at(tables, naming, place);

	for (size_t i = 0; i <= place->nr_inlined; i++) {
		bool is_last = i == place->nr_inlined;

		location->levels[i] = (struct level){
			!i ? host :
			     inlined_function(tables, naming, host, place->inlined[i - 1].symbol),
			keep_source_file(tables->code,
					 is_last ? place->file : place->inlined[i].file),
			is_last ? place->line : place->inlined[i].line,
		};
	}
	return location;
}

/*
 * Samples without a source line share one row for their function. Samples that lack a function name
 * too get one row for each address.
 */
static json_t *line_at(struct tables *tables, const struct place *place,
		       const struct sampled_function *function)
{
	uint64_t address = place->symbol || place->file ? 0 : place->address;
	char *key = format_text("%u %" PRIx64 " %d %s", function->position, address, place->line,
				place->file ?: "");
	json_t *row = json_object_get(tables->line_keys, key);
	char *location = NULL;

	if (!row) {
		row = add_row(tables->lines);
		json_object_set_nocheck(tables->line_keys, key, row);
		if (place->file)
			location = format_text("%s:%d", basename(place->file), place->line);
		else if (address)
			location = format_text("%#" PRIx64, address);
		set_new_text(row, "location", location);
		json_object_set_new(row, "file", json_text(place->file));
		json_object_set_new(row, "line",
				    place->file ? json_integer(place->line) : json_null());
		copy_member(row, function->row, "function");
		copy_member(row, function->row, "object");
	}
	free(key);
	return row;
}

static json_t *object_row(struct tables *tables, const struct naming *naming)
{
	const struct recorded_object *file = &naming->object->file;
	char *key = format_text("%zu %s", has_path(file) ? naming->position : 0, file->name);
	json_t *row = json_object_get(tables->object_keys, key);

	if (!row) {
		row = add_row(tables->objects);
		json_object_set_nocheck(tables->object_keys, key, row);
		json_object_set_new(row, "path", json_text(file->name));
		json_object_set_new(row, "build_id",
				    json_text(*file->build_id ? file->build_id : NULL));
	}
	free(key);
	return row;
}

static void warn_of_missing_names(struct tables *tables, const struct naming *naming,
				  const char *failure)
{
	const char *name = naming->object->file.name;
	double all = number_in(tables->profile, "samples");

	if (!naming->samples) {
		if (failure && naming->has_nameless_place)
			add_warning(tables->profile, "no names for the callers in %s: %s", name,
				    failure);
		return;
	}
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
		add_warning(tables->profile,
			    "%.1f%% of the samples are in code whose mapping was not recorded",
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

/* A function can be inlined into itself, and then still gets each sample once. */
static bool is_repeated_level(const struct location *location, size_t level)
{
	for (size_t i = 0; i < level; i++) {
		if (location->levels[i].function == location->levels[level].function)
			return true;
	}
	return false;
}

static void add_place(struct tables *tables, struct naming *naming, const struct place *place,
		      struct key_count *address)
{
	struct location *location = address->data = locate(tables, naming, place);
	struct sampled_function *host = location->levels[0].function;
	struct tally tally = { address->count, address->weight };

	naming->has_nameless_place |= !place->symbol;
	if (tally.samples || find_key(&naming->object->of_other_events, address->key))
		host->has_own_samples = true;
	if (!tally.samples)
		return;
	for (size_t i = 0; i < location->nr_levels; i++) {
		if (!is_repeated_level(location, i))
			add_samples(location->levels[i].function->row, tally);
	}
	location->line_row = line_at(tables, place, host);
	add_samples(location->line_row, tally);
	add_samples(object_row(tables, naming), tally);
	naming->samples += tally.samples;
	naming->without_symbol += place->symbol ? 0 : tally.samples;
	if (!place->file && strcmp(place->symbol ?: "", PLT_FUNCTION) != 0)
		naming->without_line += tally.samples;
}

static void name_object(struct tables *tables, size_t position, const char *folder)
{
	struct sampled_object *object = tables->code->objects[position];
	size_t nr_places = object->addresses.nr_entries;
	struct place *places = list_places(&object->addresses);
	char *failure = look_up_places(&object->file, folder, places, nr_places);
	struct naming naming = { .object = object, .position = position };

	if (failure || !has_path(&object->file)) {
		for (size_t i = 0; i < object->recorded_functions.nr_entries; i++)
			name_places(object->recorded_functions.entries[i]->data, places, nr_places);
	}
	for (size_t i = 0; i < nr_places; i++)
		add_place(tables, &naming, &places[i], object->addresses.entries[i]);
	warn_of_missing_names(tables, &naming, failure);
	free(failure);
	free_places(places, nr_places);
}

/* Those with samples of their own come first, in the order of sort_table(). */
static int compare_functions(const void *left, const void *right)
{
	const struct sampled_function *a = *(struct sampled_function *const *)left;
	const struct sampled_function *b = *(struct sampled_function *const *)right;
	int order = COMPARE(b->has_own_samples, a->has_own_samples);

	order = order ?: COMPARE(number_in(b->row, "estimate"), number_in(a->row, "estimate"));
	order = order ?: COMPARE(integer_in(b->row, "samples"), integer_in(a->row, "samples"));
	return order ?: COMPARE(a->position, b->position);
}

static void list_functions(struct sampled_code *code, json_t *functions, json_t *inlined)
{
	if (code->nr_functions)
		qsort(code->functions, code->nr_functions, sizeof(struct sampled_function *),
		      compare_functions);
	for (size_t i = 0; i < code->nr_functions; i++) {
		struct sampled_function *function = code->functions[i];

		function->position = i;
		code->nr_sampled += function->has_own_samples;
		if (function->has_own_samples)
			json_array_append(functions, function->row);
		else if (integer_in(function->row, "samples"))
			json_array_append(inlined, function->row);
	}
}

void add_code_tables(json_t *profile, struct sampled_code *code, const char *folder)
{
	json_t *functions = add_table(profile, "functions");
	json_t *inlined = add_table(profile, "inlined");
	struct tables tables = { code, profile, .function_keys = json_object(),
				 .line_keys = json_object(), .object_keys = json_object() };

	tables.lines = add_table(profile, "lines");
	tables.objects = add_table(profile, "objects");
	code->source_files = json_object();
	for (size_t i = 0; i < code->nr_objects; i++) {
		if (code->objects[i]->addresses.nr_entries)
			name_object(&tables, i, folder);
	}
	json_object_set_new(profile, "unnamed", json_integer(tables.nr_unnamed));
	list_functions(code, functions, inlined);
	sort_table(profile, "functions");
	sort_table(profile, "inlined");
	sort_table(profile, "lines");
	sort_table(profile, "objects");
	json_decref(tables.function_keys);
	json_decref(tables.line_keys);
	json_decref(tables.object_keys);
}
