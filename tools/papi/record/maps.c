// SPDX-License-Identifier: BSD-3-Clause
/* Parsing /proc/PID/maps and /proc/PID/stat. */
#include <inttypes.h>

#include "maps.h"
#include "tool.h"

#define DELETED " (deleted)"
#define ESCAPED_NEWLINE "\\012"
/* The number of fields between the name and the start time in /proc/PID/stat. */
#define FIELDS_BEFORE_START_TIME 19

static FILE *open_proc(pid_t tid, const char *file)
{
	char path[64];

	/* A thread's files are cheaper to read than the process's, which sum over all threads. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, file);
	return fopen(path, "re");
}

/* Take the name from a line of maps, undoing the kernel's suffix and its escape for newlines. */
static void set_name(struct mapping *mapping, const char *text)
{
	size_t length = strcspn(text, "\n"), suffix = strlen(DELETED);

	mapping->is_deleted = length > suffix && !strncmp(text + length - suffix, DELETED, suffix);
	mapping->name =
		format_text("%.*s", (int)(length - (mapping->is_deleted ? suffix : 0)), text);
	for (char *at = mapping->name; (at = strstr(at, ESCAPED_NEWLINE));) {
		const char *rest = at + strlen(ESCAPED_NEWLINE);

		*at++ = '\n';
		memmove(at, rest, strlen(rest) + 1);
	}
}

static void add_mapping(struct maps *maps, const char *line)
{
	struct mapping mapping = { 0 };
	char modes[5];
	int name_at = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping.start, &mapping.end, modes, &mapping.offset, &mapping.inode,
		   &name_at) < 5 ||
	    modes[2] != 'x')
		return;
	set_name(&mapping, line + name_at);
	maps->mappings = reallocate(maps->mappings, maps->count + 1, sizeof(mapping));
	maps->mappings[maps->count++] = mapping;
}

bool read_maps(pid_t tid, struct maps *maps)
{
	FILE *stream = open_proc(tid, "maps");
	char *line = NULL;
	size_t size = 0;

	*maps = (struct maps){ 0 };
	if (!stream)
		return false;
	while (getline(&line, &size, stream) > 0)
		add_mapping(maps, line);
	free(line);
	fclose(stream);
	return maps->count;
}

void free_maps(struct maps *maps)
{
	for (size_t i = 0; i < maps->count; i++)
		free(maps->mappings[i].name);
	free(maps->mappings);
	*maps = (struct maps){ 0 };
}

static int compare_address(const void *key, const void *item)
{
	const struct mapping *mapping = item;
	uint64_t address = *(const uint64_t *)key;

	return address < mapping->start ? -1 : address >= mapping->end;
}

struct mapping *find_mapping(const struct maps *maps, uint64_t address)
{
	if (!maps->count)
		return NULL;
	return bsearch(&address, maps->mappings, maps->count, sizeof(*maps->mappings),
		       compare_address);
}

/* Read up to @size - 1 bytes of the file into @text, which is left empty on failure. */
static void read_proc(pid_t tid, const char *file, char *text, size_t size)
{
	FILE *stream = open_proc(tid, file);

	text[stream ? fread(text, 1, size - 1, stream) : 0] = '\0';
	if (stream)
		fclose(stream);
}

bool read_identity(pid_t pid, struct identity *identity)
{
	char text[1024], *name, *rest;

	read_proc(pid, "stat", text, sizeof(text));
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest)
		return false;
	*rest++ = '\0';
	snprintf(identity->name, sizeof(identity->name), "%s", name + 1);
	for (int i = 0; i < FIELDS_BEFORE_START_TIME && *rest; i++)
		rest = strchrnul(rest + 1, ' ');
	identity->start_time = strtoull(rest, NULL, 10);
	return true;
}

void check_proc(void)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		errx(EXIT_FAILURE, "cannot record: /proc is not mounted for this pid namespace");
}
