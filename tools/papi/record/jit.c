// SPDX-License-Identifier: BSD-3-Clause
/* Reading JIT maps, whose lines are "START SIZE NAME", with the numbers in hexadecimal. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "jit.h"
#include "profile/symbols.h"
#include "wall_clock.h"
#include "writer.h"

/* A file's time can lag behind the clock by a timer tick, or by a second on an old file system. */
#define TIME_SLACK 1000000000LL

/* Anyone can put a file in /tmp: to forge names, or to get a file of the user's into a recording. */
static const char *why_distrusted(const struct process *process, int fd)
{
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		return errno == ELOOP ? "it is a symbolic link" : strerror(errno);
	if (!S_ISREG(file.st_mode) || file.st_nlink > 1)
		return "it is not a plain file with one name";
	if (file.st_uid != process->owner && file.st_uid != geteuid())
		return "it belongs to another user";
	if (file.st_mode & S_IWOTH)
		return "other users may write to it";
	if (process->start &&
	    nanoseconds_of(file.st_mtim) < wall_time_at(process->start) - TIME_SLACK)
		return "it is older than the process";
	return NULL;
}

/* Returns NULL if there is no map, or none that can be trusted. */
static FILE *open_map(const struct process *process, const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const char *why;

	if (fd < 0 && errno == ENOENT)
		return NULL;
	why = why_distrusted(process, fd);
	if (!why)
		return fdopen(fd, "r");
	write_note("the names of JIT-compiled code in %s are not used: %s", path, why);
	if (fd >= 0)
		close(fd);
	return NULL;
}

/* A later line replaces an earlier one. Returns whether @line has changed the name of a place. */
static bool apply_line(char *line, struct place *places, size_t nr_places)
{
	char *after_start, *name;
	uint64_t start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);
	bool has_renamed = false;

	name += strspn(name, " \t");
	name[strcspn(name, "\r\n")] = '\0';
	for (size_t i = first_place_from(places, nr_places, start);
	     *name && i < nr_places && places[i].address - start < size; i++) {
		has_renamed |= places[i].symbol && strcmp(places[i].symbol, name) != 0;
		free(places[i].symbol);
		places[i].symbol = format_text("%s", name);
	}
	return has_renamed;
}

/* Returns the places of @process's anonymous code, with the names from the map of process @pid. */
static struct place *read_map(const struct process *process, pid_t pid)
{
	char *path = format_text("/tmp/perf-%d.map", pid), *line = NULL;
	struct place *places = list_places(&process->anonymous->sites);
	FILE *stream = pid ? open_map(process, path) : NULL;
	bool has_renamed = false;
	size_t size = 0;

	while (stream && getline(&line, &size, stream) > 0)
		has_renamed |= apply_line(line, places, process->anonymous->sites.nr_entries);
	if (has_renamed)
		write_note(
			"%s has several functions at one address; all samples there go to the last",
			path);
	if (stream)
		fclose(stream);
	free(line);
	free(path);
	return places;
}

/* A forked child also runs the code that its parent had compiled. */
void write_jit_names(const struct process *process)
{
	size_t nr_places = process->anonymous->sites.nr_entries;
	struct place *own = read_map(process, process->pid);
	struct place *inherited = read_map(process, process->forked_from);

	for (size_t i = 0; i < nr_places; i++) {
		const char *name = own[i].symbol ?: inherited[i].symbol;

		if (name)
			write_function(process->anonymous->index, own[i].address, 1, name);
	}
	free_places(own, nr_places);
	free_places(inherited, nr_places);
}
