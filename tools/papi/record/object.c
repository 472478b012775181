// SPDX-License-Identifier: BSD-3-Clause
/* Finding the ELF file behind a mapping, and remembering the objects already recorded. */
#include <inttypes.h>
#include <link.h>
#include <search.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "object.h"
#include "profile/elf_file.h"
#include "profile/symbols.h"
#include "symbol_table.h"
#include "unwind_table.h"
#include "wall_clock.h"
#include "writer.h"

#define VDSO "[vdso]"

static struct {
	void *by_key; /* a tsearch() tree */
	struct object *first; /* in the list of all */
	uint32_t nr_sites;
	bool reads_unwind_tables;
} objects;

void want_unwind_tables(void)
{
	objects.reads_unwind_tables = true;
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct object *)a)->key, ((const struct object *)b)->key);
}

static struct object *find_object(const char *key)
{
	struct object **found =
		tfind(&(struct object){ .key = (char *)key }, &objects.by_key, compare_keys);

	return found ? *found : NULL;
}

/* @key may be NULL, for an object that find_object() is not to find. */
static struct object *add_object(const char *key, int index)
{
	struct object *object = allocate(1, sizeof(*object));

	object->index = index;
	object->next = objects.first;
	objects.first = object;
	object->key = key ? format_text("%s", key) : NULL;
	if (key && !tsearch(object, &objects.by_key, compare_keys))
		errx(EXIT_FAILURE, "no memory for an object");
	return object;
}

struct object *named_object(const char *name)
{
	return find_object(name) ?: add_object(name, write_object(name, "", 0, 0));
}

struct object *new_anonymous_object(void)
{
	struct object *object = add_object(NULL, write_object(OBJECT_ANONYMOUS, "", 0, 0));

	object->is_anonymous = true;
	return object;
}

static struct object *read_object(const char *key, const char *name, const char *path)
{
	struct object *object;
	struct elf_file file;
	GElf_Phdr segment;

	if (!open_elf_file(path, &file))
		return NULL;
	/* Each rank's copy of the vDSO has its own time, and they are all one object. */
	object = add_object(key, write_object(name, file.build_id, file.size,
					      *name == '/' ? file.modified : 0));
	object->file =
		(struct recorded_object){ format_text("%s", name), format_text("%s", file.build_id),
					  file.size, file.modified };
	object->path = format_text("%s", path);
	for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		object->segments =
			reallocate(object->segments, object->nr_segments + 1, sizeof(segment));
		object->segments[object->nr_segments++] = segment;
	}
	if (objects.reads_unwind_tables)
		object->unwind_table = take_unwind_table(&file, basename(name));
	close_elf_file(&file);
	return object;
}

/*
 * A file that is rewritten in place keeps its inode, and only its time shows the change. A time in
 * the future is that of a file server's clock, and proves nothing.
 */
static bool has_changed_since(const struct stat *file, const struct mapping *mapping)
{
	long long modified = nanoseconds_of(file->st_mtim);

	return mapping->time && modified > wall_time_at(mapping->time) &&
	       modified <= wall_time_at(PAPI_get_real_nsec());
}

/* Returns the object for @path if that is the file behind @mapping, else NULL. Frees @path. */
static struct object *try_path(const struct mapping *mapping, char *path)
{
	struct object *object = NULL;
	struct stat file;

	/*
	 * Compare only the low 32 bits of the inode. On btrfs and overlayfs, stat() and the
	 * kernel's mapping disagree about the device and the high bits.
	 */
	if (!stat(path, &file) && (uint32_t)file.st_ino == (uint32_t)mapping->inode &&
	    !has_changed_since(&file, mapping)) {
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

/* The kernel gives all processes of one word size the same vDSO, so papi's own stands for theirs. */
static struct object *read_vdso(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = memfd_create("vdso", MFD_CLOEXEC);
	char *path = format_text("/proc/self/fd/%d", fd);
	struct object *object = NULL;

	if (image && write(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) > 0)
		object = read_object("own " VDSO, VDSO, path);
	if (!object)
		close(fd);
	free(path);
	return object;
}

struct object *identify_object(pid_t pid, const struct mapping *mapping)
{
	struct object *object;

	if (!strcmp(mapping->name, VDSO) && (mapping->start > UINT32_MAX) == (sizeof(long) == 8))
		return find_object("own " VDSO) ?: read_vdso();
	if (*mapping->name != '/')
		return NULL;
	/*
	 * A process in a container has its files under /proc/PID/root. A deleted file is still
	 * reachable as exe if it is the main program, and otherwise in map_files, which only root
	 * may open.
	 */
	object = try_path(mapping, format_text("%s", mapping->name));
	object = object ?: try_path(mapping, format_text("/proc/%d/root%s", pid, mapping->name));
	object = object ?: try_path(mapping, format_text("/proc/%d/exe", pid));
	return object ?:
			try_path(mapping, format_text("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
						      mapping->start, mapping->end));
}

struct site *site_in(struct object *object, uint64_t address)
{
	struct key_count *entry = count_key(&object->sites, address, 0);
	struct site *site = entry->data;

	if (!site) {
		site = entry->data = allocate(1, sizeof(*site));
		*site = (struct site){ object, address, .id = objects.nr_sites++ };
	}
	return site;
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

bool link_data_address(const struct object *object, const struct mapping *code, uint64_t *address)
{
	const GElf_Phdr *text = object->segments, *end;
	uint64_t linked;

	if (!text)
		return false;
	end = text + object->nr_segments;
	while (text < end &&
	       (!(text->p_flags & PF_X) || text->p_offset + text->p_filesz <= code->offset))
		text++;
	if (text == end)
		return false;
	/* All segments are moved by the same distance. */
	linked = *address - code->start + code->offset - text->p_offset + text->p_vaddr;
	for (const GElf_Phdr *segment = object->segments; segment < end; segment++) {
		if (linked - segment->p_vaddr < segment->p_memsz) {
			*address = linked;
			return true;
		}
	}
	return false;
}

const struct recorded_function *symbol_at(struct object *object, uint64_t address)
{
	if (!object->path)
		return NULL;
	object->symbols = object->symbols ?: read_symbol_table(&object->file, object->path);
	return find_symbol(object->symbols, address);
}

struct places {
	struct place *items;
	size_t count;
};

static void name_sites(void *data, const struct recorded_function *symbol)
{
	const struct places *places = data;

	name_places(symbol, places->items, places->count);
}

static void write_functions_of(struct object *object)
{
	struct places places = { list_places(&object->sites), object->sites.nr_entries };
	struct key_counts written = { 0 };

	list_symbols(&object->file, object->path, name_sites, &places);
	for (const struct place *place = places.items; place < places.items + places.count;
	     place++) {
		if (place->symbol && count_key(&written, place->symbol_address, 1)->count == 1)
			write_function(object->index, place->symbol_address, place->symbol_size,
				       place->symbol);
	}
	free_key_counts(&written);
	free_places(places.items, places.count);
}

void write_function_names(void)
{
	for (struct object *object = objects.first; object; object = object->next) {
		if (object->path && object->sites.nr_entries)
			write_functions_of(object);
	}
}
