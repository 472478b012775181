// SPDX-License-Identifier: BSD-3-Clause
/* Finding the ELF file behind a mapping, and remembering the objects already recorded. */
#include <inttypes.h>
#include <search.h>
#include <sys/stat.h>

#include "object.h"
#include "profile/elf_file.h"
#include "profile/key_counts.h"
#include "profile/symbols.h"
#include "tool.h"
#include "writer.h"

struct object {
	char *key; /* the name; for a file also its inode, size and modification time */
	int index;
	struct recorded_object file;
	struct key_counts addresses; /* those that were sampled, if the object has a file */
	struct object *next;
	GElf_Phdr *segments;
	size_t nr_segments;
};

static void *objects; /* a tsearch() tree of struct object, by key */
static struct object *with_files; /* the list of those that have a file */

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct object *)a)->key, ((const struct object *)b)->key);
}

static struct object *find_object(const char *key)
{
	struct object **found =
		tfind(&(struct object){ .key = (char *)key }, &objects, compare_keys);

	return found ? *found : NULL;
}

static struct object *add_object(const char *key, int index)
{
	struct object *object = allocate(1, sizeof(*object));

	object->key = format_text("%s", key);
	object->index = index;
	if (!tsearch(object, &objects, compare_keys))
		errx(EXIT_FAILURE, "no memory for an object");
	return object;
}

struct object *named_object(const char *name)
{
	return find_object(name) ?: add_object(name, write_object(name, "", 0, 0));
}

static struct object *read_object(const char *key, const char *name, const char *path)
{
	struct object *object;
	struct elf_file file;
	GElf_Phdr segment;

	if (!open_elf_file(path, &file))
		return NULL;
	object = add_object(key, write_object(name, file.build_id, file.size, file.modified));
	object->file =
		(struct recorded_object){ format_text("%s", name), format_text("%s", file.build_id),
					  file.size, file.modified };
	object->next = with_files;
	with_files = object;
	for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		object->segments =
			reallocate(object->segments, object->nr_segments + 1, sizeof(segment));
		object->segments[object->nr_segments++] = segment;
	}
	close_elf_file(&file);
	return object;
}

/* Returns the object for @path if that is the file behind @mapping, else NULL. Frees @path. */
static struct object *try_path(const struct mapping *mapping, char *path)
{
	struct object *object = NULL;
	struct stat file;

	/*
	 * Compare only the low 32 bits of the inode. On btrfs and overlayfs, stat() and
	 * /proc/PID/maps disagree about the device and the high bits.
	 */
	if (!stat(path, &file) && (uint32_t)file.st_ino == (uint32_t)mapping->inode) {
		/* A rebuilt file often reuses the inode, so the key has the size and time too. */
		char *key = format_text("%" PRIu64 " %lld %lld.%ld %s", mapping->inode,
					(long long)file.st_size, (long long)file.st_mtim.tv_sec,
					file.st_mtim.tv_nsec, mapping->name);

		object = find_object(key) ?: read_object(key, mapping->name, path);
		free(key);
	}
	free(path);
	return object;
}

struct object *identify_object(pid_t tid, const struct mapping *mapping)
{
	struct object *object = NULL;

	if (*mapping->name != '/')
		return NULL;
	/* A process in a container has its files under /proc/PID/root. */
	if (!mapping->is_deleted) {
		object = try_path(mapping, format_text("%s", mapping->name));
		return object ?:
				try_path(mapping,
					 format_text("/proc/%d/root%s", tid, mapping->name));
	}
	/*
	 * A deleted file is still reachable through /proc: as exe if it is the main program, and
	 * otherwise in map_files, which only root may open.
	 */
	object = try_path(mapping, format_text("/proc/%d/exe", tid));
	return object ?:
			try_path(mapping, format_text("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
						      mapping->start, mapping->end));
}

int object_index(const struct object *object)
{
	return object->index;
}

void note_sampled_address(struct object *object, uint64_t address)
{
	if (object->file.name)
		count_key(&object->addresses, address, 1);
}

static void write_functions_of(struct object *object)
{
	size_t nr_places = object->addresses.nr_entries;
	struct place *places = list_places(&object->addresses);
	struct key_counts written = { 0 };

	look_up_symbols(&object->file, places, nr_places);
	for (const struct place *place = places; place < places + nr_places; place++) {
		if (place->symbol && count_key(&written, place->symbol_address, 1)->count == 1)
			write_function(object->index, place->symbol_address, place->symbol_size,
				       place->symbol);
	}
	free_key_counts(&written);
	free_places(places, nr_places);
}

void write_function_names(void)
{
	/* libdw would download debug files, on every rank and on the job's time. */
	unsetenv("DEBUGINFOD_URLS");
	for (struct object *object = with_files; object; object = object->next)
		write_functions_of(object);
}

uint64_t linked_address(const struct object *object, uint64_t offset)
{
	for (size_t i = 0; i < object->nr_segments; i++) {
		const GElf_Phdr *segment = &object->segments[i];

		if (offset - segment->p_offset < segment->p_filesz)
			return offset - segment->p_offset + segment->p_vaddr;
	}
	return offset;
}
