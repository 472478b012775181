// SPDX-License-Identifier: BSD-3-Clause
/*
 * Finding the data object at an address. That is done while recording, because a report that
 * counted each data address would need memory for nearly every sample.
 */
#include <jansson.h>

#include "data.h"
#include "process/task_status.h"
#include "tool.h"
#include "writer.h"

/* A program's variables lie within so many mappings of its code. */
#define MAPPINGS_OF_A_PROGRAM 8
/* In /proc/PID/stat. */
#define START_BRK_FIELD 47

static int find_data(const char *kind, const char *name, const char *path, uint64_t size)
{
	static json_t *indexes;
	char *key = format_text("%s %llu %zu %s%s", kind, (unsigned long long)size, strlen(name),
				name, path);
	json_t *index;

	indexes = indexes ?: json_object();
	index = json_object_get(indexes, key);
	if (!index) {
		index = json_integer(write_data(kind, name, path, (long long)(size & INT64_MAX)));
		json_object_set_new_nocheck(indexes, key, index);
	}
	free(key);
	return (int)json_integer_value(index);
}

/* Returns -1 unless @address is in the program or library whose code is in the mapping @code. */
static int find_variable_of(struct process *process, struct mapping *code, uint64_t address)
{
	const struct recorded_function *variable;
	struct object *object = object_of(process, code);

	if (!link_data_address(object, code, &address))
		return -1;
	variable = symbol_at(object, address);
	if (!variable)
		return find_data("variable", UNKNOWN_FUNCTION, object->file.name, 0);
	return find_data("variable", variable->symbol, object->file.name, variable->size);
}

/* Zeroed variables are in an anonymous mapping, so only the code nearby tells whose they are. */
static int find_variable(struct process *process, uint64_t address)
{
	const struct maps *maps = &process->maps;
	size_t at = first_mapping_from(maps, address);

	for (size_t i = at > MAPPINGS_OF_A_PROGRAM ? at - MAPPINGS_OF_A_PROGRAM : 0;
	     i < maps->count && i < at + MAPPINGS_OF_A_PROGRAM; i++) {
		struct mapping *code = &maps->mappings[i];
		int index;

		if (!code->is_executable || *code->name != '/')
			continue;
		index = find_variable_of(process, code, address);
		if (index >= 0)
			return index;
	}
	return -1;
}

/*
 * Anonymous mappings are named by their size, and numbered from the highest address, which is the
 * order of their allocation. Unlike their addresses, those are the same in all ranks.
 */
static int find_anonymous(const struct maps *maps, const struct mapping *mapping)
{
	uint64_t size = mapping->end - mapping->start;
	int number = 1, index;
	char *name;

	for (const struct mapping *other = mapping + 1; other < maps->mappings + maps->count;
	     other++)
		number += !*other->name && other->end - other->start == size;
	name = number > 1 ? format_text("[anonymous %d]", number) : format_text(OBJECT_ANONYMOUS);
	index = find_data("mapping", name, "", size);
	free(name);
	return index;
}

/* Returns 0 if the process is gone. */
static uint64_t read_heap_start(pid_t pid)
{
	uint64_t start;

	return read_stat_field(pid, START_BRK_FIELD, &start) ? start : 0;
}

/* perf reports the heap's first mapping before the kernel knows it for the heap, and so without a name. */
static bool is_heap(const struct process *process, const struct mapping *mapping)
{
	if (*mapping->name)
		return !strcmp(mapping->name, "[heap]");
	return read_heap_start(process->pid) - mapping->start < mapping->end - mapping->start;
}

static int find_mapped_data(const struct process *process, const struct mapping *mapping)
{
	if (is_heap(process, mapping))
		return find_data("heap", "[heap]", "", 0);
	if (!*mapping->name)
		return find_anonymous(&process->maps, mapping);
	return find_data("mapping", mapping->name, "", mapping->end - mapping->start);
}

int write_data_of(struct process *process, const PAPIX_record_t *sample)
{
	bool has_address = sample->flags & PAPIX_SAMPLE_DATA_ADDRESS;
	uint64_t address = sample->data_address;
	struct mapping *mapping = has_address ? find_mapping(&process->maps, address) : NULL;
	int index = mapping ? find_variable(process, address) : -1;

	if (index >= 0)
		return index;
	if (!mapping)
		return find_data("unknown", address >> 63 ? OBJECT_KERNEL : OBJECT_UNKNOWN, "", 0);
	/* The stack of any thread but the first is an anonymous mapping like others. */
	if (!strcmp(mapping->name, "[stack]") ||
	    (sample->registers && !*mapping->name &&
	     find_mapping(&process->maps, sample->registers[PAPIX_REGISTER_SP]) == mapping))
		return find_data("stack", "[stack]", "", 0);
	mapping->data = mapping->data ?: 1 + find_mapped_data(process, mapping);
	return mapping->data - 1;
}
