// SPDX-License-Identifier: BSD-3-Clause
/* Recognising the same object in different recordings. */
#include <search.h>

#include "code.h"
#include "tool.h"

static int compare_files(const void *left, const void *right)
{
	const struct recorded_object *a = left, *b = right;
	int order = strcmp(a->name, b->name) ?: strcmp(a->build_id, b->build_id);

	/* Copies of one build, as on each node's own disk, differ in their modification times. */
	order = order ?: COMPARE(a->size, b->size);
	return order || *a->build_id ? order : COMPARE(a->modified, b->modified);
}

struct sampled_object *find_object(struct sampled_code *code, const struct recorded_object *file)
{
	struct sampled_object **found = tfind(file, &code->tree, compare_files), *object;

	if (found)
		return *found;
	object = allocate(1, sizeof(*object));
	object->file = *file;
	object->file.name = format_text("%s", file->name);
	object->file.build_id = format_text("%s", file->build_id);
	if (!tsearch(object, &code->tree, compare_files))
		errx(EXIT_FAILURE, "no memory for an object");
	code->objects =
		grow_array(code->objects, code->nr_objects, sizeof(struct sampled_object *));
	code->objects[code->nr_objects++] = object;
	return object;
}

void add_recorded_functions(struct sampled_code *code, const struct recording *recording)
{
	for (size_t i = 0; i < recording->nr_functions; i++) {
		const struct recorded_function *function = &recording->functions[i];
		struct sampled_object *object =
			find_object(code, &recording->objects[function->object]);
		struct key_count *entry =
			count_key(&object->recorded_functions, function->address, 0);
		struct recorded_function *copy;

		if (entry->data)
			continue;
		copy = entry->data = allocate(1, sizeof(*copy));
		*copy = *function;
		copy->symbol = format_text("%s", function->symbol);
	}
}

static void free_object(void *node)
{
	struct sampled_object *object = node;

	for (size_t i = 0; i < object->recorded_functions.nr_entries; i++) {
		struct recorded_function *function = object->recorded_functions.entries[i]->data;

		free(function->symbol);
		free(function);
	}
	free_key_counts(&object->recorded_functions);
	free_key_counts(&object->addresses);
	free(object->file.name);
	free(object->file.build_id);
	free(object);
}

void free_code(struct sampled_code *code)
{
	tdestroy(code->tree, free_object);
	for (size_t i = 0; i < code->nr_functions; i++)
		free(code->functions[i]);
	free(code->functions);
	free(code->objects);
}
