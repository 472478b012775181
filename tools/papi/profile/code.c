// SPDX-License-Identifier: BSD-3-Clause
/* Recognising the same object in different recordings, and owning the functions and locations. */
#include <search.h>

#include "code.h"
#include "document.h"
#include "tool.h"

static int compare_objects(const void *left, const void *right)
{
	const struct sampled_object *first = left, *second = right;
	const struct recorded_object *a = &first->file, *b = &second->file;
	int order = strcmp(a->name, b->name) ?: strcmp(a->build_id, b->build_id);

	/* Copies of one build, as on each node's own disk, differ in their modification times. */
	order = order ?: COMPARE(a->size, b->size) ?: COMPARE(first->owner, second->owner);
	return order || *a->build_id ? order : COMPARE(a->modified, b->modified);
}

struct sampled_object *find_object(const struct sampled_code *code,
				   const struct recorded_object *file, uint64_t owner)
{
	struct sampled_object **found =
		tfind(&(struct sampled_object){ .file = *file, .owner = owner }, &code->tree,
		      compare_objects);

	return found ? *found : NULL;
}

struct sampled_object *add_object(struct sampled_code *code, const struct recorded_object *file,
				  uint64_t owner)
{
	struct sampled_object *object = find_object(code, file, owner);

	if (object)
		return object;
	object = allocate(1, sizeof(*object));
	object->file = *file;
	object->file.name = format_text("%s", file->name);
	object->file.build_id = format_text("%s", file->build_id);
	object->owner = owner;
	if (!tsearch(object, &code->tree, compare_objects))
		errx(EXIT_FAILURE, "no memory for an object");
	code->objects =
		grow_array(code->objects, code->nr_objects, sizeof(struct sampled_object *));
	code->objects[code->nr_objects++] = object;
	return object;
}

void add_recorded_function(struct sampled_object *object, const struct recorded_function *function)
{
	struct key_count *entry = count_key(&object->recorded_functions, function->address, 0);
	struct recorded_function *copy;

	if (entry->data)
		return;
	copy = entry->data = allocate(1, sizeof(*copy));
	*copy = *function;
	copy->symbol = format_text("%s", function->symbol);
}

struct sampled_function *add_function(struct sampled_code *code, json_t *row)
{
	struct sampled_function *function = allocate(1, sizeof(*function));

	function->row = row;
	function->position = code->nr_functions;
	code->functions =
		grow_array(code->functions, code->nr_functions, sizeof(struct sampled_function *));
	code->functions[code->nr_functions++] = function;
	return function;
}

struct location *new_location(struct sampled_code *code, size_t nr_levels)
{
	struct location *location =
		allocate(1, sizeof(*location) + nr_levels * sizeof(*location->levels));

	location->id = code->nr_locations++;
	location->nr_levels = nr_levels;
	return location;
}

char *frame_name(const struct sampled_function *function)
{
	const char *object = text_in(function->row, "object");

	if (text_in(function->row, "symbol") || !object)
		return format_text("%s", text_in(function->row, "function"));
	return format_text(*object == '[' ? "%s" : "[%s]", object);
}

static void free_object(void *node)
{
	struct sampled_object *object = node;

	for (size_t i = 0; i < object->recorded_functions.nr_entries; i++) {
		const struct recorded_function *function =
			object->recorded_functions.entries[i]->data;

		free(function->symbol);
	}
	free_keys_and_data(&object->recorded_functions);
	free_keys_and_data(&object->addresses);
	free_key_counts(&object->of_other_events);
	free(object->file.name);
	free(object->file.build_id);
	free(object);
}

void free_code(struct sampled_code *code)
{
	tdestroy(code->tree, free_object);
	for (size_t i = 0; i < code->nr_functions; i++) {
		json_decref(code->functions[i]->row);
		free(code->functions[i]);
	}
	free(code->functions);
	free(code->objects);
	json_decref(code->source_files);
}
