// SPDX-License-Identifier: BSD-3-Clause
/* Keeping a process's mappings up to date, and parsing /proc/PID/maps. */
#include <inttypes.h>
#include <search.h>

#include "maps.h"
#include "tool.h"

#define DELETED " (deleted)"
#define ESCAPED_NEWLINE "\\012"

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Returns the one lasting copy of @text, without the kernel's suffix for a deleted file. */
static const char *keep_name(const char *text)
{
	static void *names;
	size_t length = strlen(text), suffix = strlen(DELETED);
	char *name = format_text("%s", text), **kept;

	if (length > suffix && !strcmp(name + length - suffix, DELETED))
		name[length - suffix] = '\0';
	kept = tsearch(name, &names, compare_names);
	if (!kept)
		errx(EXIT_FAILURE, "no memory for a mapping");
	if (*kept != name)
		free(name);
	return *kept;
}

size_t first_mapping_from(const struct maps *maps, uint64_t address)
{
	size_t low = 0, high = maps->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (maps->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct mapping *find_mapping(const struct maps *maps, uint64_t address)
{
	size_t at = first_mapping_from(maps, address);

	return at < maps->count && maps->mappings[at].start <= address ? &maps->mappings[at] : NULL;
}

static bool is_anonymous_data(const struct mapping *mapping)
{
	return !*mapping->name && !mapping->is_executable;
}

/*
 * The kernel puts a new anonymous mapping just below the last one, merges the two, and reports the
 * merged range. Take the known part off again, so that each large malloc() stays an object of its
 * own.
 */
static void undo_merge(const struct maps *maps, struct mapping *mapping)
{
	const struct mapping *known;

	while ((known = find_mapping(maps, mapping->end - 1)) && is_anonymous_data(known) &&
	       known->end == mapping->end && known->start > mapping->start)
		mapping->end = known->start;
}

void add_mapping(struct maps *maps, struct mapping mapping)
{
	struct mapping pieces[3];
	size_t first, end, nr_pieces = 0;

	if (mapping.end <= mapping.start)
		return;
	mapping.name = keep_name(mapping.name);
	if (is_anonymous_data(&mapping))
		undo_merge(maps, &mapping);
	first = end = first_mapping_from(maps, mapping.start);
	while (end < maps->count && maps->mappings[end].start < mapping.end)
		end++;

	/* The mappings from @first to before @end overlap the new one. Keep what sticks out. */
	if (first < end && maps->mappings[first].start < mapping.start) {
		pieces[nr_pieces] = maps->mappings[first];
		pieces[nr_pieces++].end = mapping.start;
	}
	pieces[nr_pieces++] = mapping;
	if (first < end && maps->mappings[end - 1].end > mapping.end) {
		pieces[nr_pieces] = maps->mappings[end - 1];
		pieces[nr_pieces].offset += mapping.end - pieces[nr_pieces].start;
		pieces[nr_pieces++].start = mapping.end;
	}
	maps->mappings = reallocate(maps->mappings, maps->count + nr_pieces, sizeof(mapping));
	memmove(maps->mappings + first + nr_pieces, maps->mappings + end,
		(maps->count - end) * sizeof(mapping));
	memcpy(maps->mappings + first, pieces, nr_pieces * sizeof(mapping));
	maps->count += nr_pieces - (end - first);
}

struct maps copy_maps(const struct maps *maps)
{
	struct maps copy = { allocate(maps->count, sizeof(struct mapping)), maps->count };

	for (size_t i = 0; i < maps->count; i++)
		copy.mappings[i] = maps->mappings[i];
	return copy;
}

static void add_line(struct maps *maps, char *line, bool with_data)
{
	struct mapping mapping = { 0 };
	const struct mapping *known;
	char modes[5] = "";
	int name_at = 0;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping.start, &mapping.end, modes, &mapping.offset, &mapping.inode,
		   &name_at) < 5)
		return;
	mapping.name = line + name_at;
	mapping.is_executable = modes[2] == 'x';
	for (char *at = line + name_at; (at = strstr(at, ESCAPED_NEWLINE));) {
		const char *rest = at + strlen(ESCAPED_NEWLINE);

		*at++ = '\n';
		memmove(at, rest, strlen(rest) + 1);
	}
	/* Keep what is known of a mapping, since its file may be gone by now. */
	known = find_mapping(maps, mapping.start);
	if (known && known->start == mapping.start && known->end == mapping.end &&
	    known->inode == mapping.inode && known->is_executable == mapping.is_executable &&
	    known->offset == mapping.offset)
		return;
	if (mapping.is_executable || with_data)
		add_mapping(maps, mapping);
}

void read_maps(pid_t tid, struct maps *maps, bool with_data)
{
	char *path = format_text("/proc/%d/maps", tid), *line = NULL;
	FILE *stream = fopen(path, "re");
	size_t size = 0;

	free(path);
	if (!stream)
		return;
	while (getline(&line, &size, stream) > 0)
		add_line(maps, line, with_data);
	free(line);
	fclose(stream);
}

void check_proc(void)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		errx(EXIT_FAILURE, "cannot record: /proc is not mounted for this pid namespace");
}
