// SPDX-License-Identifier: BSD-3-Clause
/* Turning the argument of -o into a file of this process, or a run directory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>

#include "base/text.h"
#include "destination.h"
#include "replace.h"
#include "text.h"
#include "tool.h"

struct expansion {
	char *path;
	size_t first_placeholder; /* its position in @path, or the length of @path */
	bool has_any, has_rank, has_pid;
};

const struct launch *this_launch(void)
{
	static struct launch launch;

	if (!*launch.id) {
		papi_launch_describe(&launch, NULL);
		if (launch.rank < 0) {
			launch.rank = 0;
			launch.size = 1;
		}
	}
	return &launch;
}

/* The name of a job or a host must not lead into another directory. */
static void print_name(FILE *stream, const char *name)
{
	for (; *name; name++)
		fputc(*name == '/' ? '_' : *name, stream);
}

static void print_placeholder(FILE *stream, const char *option, const char *letter)
{
	const struct launch *launch = this_launch();

	if (*letter == 'r')
		fprintf(stream, "%ld", launch->rank);
	else if (*letter == 'p')
		fprintf(stream, "%d", getpid());
	else if (*letter == 'h')
		print_name(stream, launch->host);
	else if (*letter == 'j')
		print_name(stream, *launch->job ? launch->job : launch->id);
	else
		usage_error(
			"-o %s has the unknown placeholder %%%.*s; there are %%r for the rank, %%h for the host, %%j for the job, %%p for the pid, and %%%% for a %%",
			option, *letter ? (int)utf8_character_length(letter) : 0, letter);
}

static struct expansion expand(const char *option)
{
	struct expansion result = { .first_placeholder = SIZE_MAX };
	size_t size;
	FILE *stream = open_memstream(&result.path, &size);

	if (!stream)
		err(EXIT_FAILURE, "no memory");
	for (const char *next = option; *next; next++) {
		if (*next != '%' || *++next == '%') {
			fputc(*next, stream);
			continue;
		}
		if (result.first_placeholder == SIZE_MAX)
			result.first_placeholder = ftell(stream);
		print_placeholder(stream, option, next);
		result.has_any = true;
		result.has_rank |= *next == 'r';
		result.has_pid |= *next == 'p';
	}
	if (fclose(stream))
		err(EXIT_FAILURE, "no memory");
	if (result.first_placeholder > size)
		result.first_placeholder = size;
	return result;
}

/*
 * The user cannot make a directory in advance whose name has a placeholder. A failure shows when
 * the file is opened.
 */
static void make_directories(const struct expansion *expansion)
{
	char *slash = expansion->path;

	if (!strchr(expansion->path + expansion->first_placeholder, '/'))
		return;
	while ((slash = strchr(slash, '/'))) {
		*slash = '\0';
		mkdir(expansion->path, 0777);
		*slash++ = '/';
	}
}

static char *reserved_path;

static void remove_unused_reservation(void)
{
	struct stat file;

	if (!stat(reserved_path, &file) && !file.st_size)
		unlink(reserved_path);
}

/*
 * Ranks on different hosts, or in containers, can have the same pid. So reserve @path, and add the
 * rank to it if it is taken. Takes @path, and returns the path to use.
 */
static char *reserve(char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	char *own;

	if (fd >= 0) {
		close(fd);
		reserved_path = format_text("%s", path);
		atexit(remove_unused_reservation);
	}
	if (fd >= 0 || errno != EEXIST)
		return path;
	own = format_text("%s.%ld", path, this_launch()->rank);
	free(path);
	return own;
}

/* Does the directory @path have files of the user, and no results of a run? */
static bool has_other_use(const char *path)
{
	DIR *listing = opendir(path);
	bool has_results = false, has_others = false;

	for (const struct dirent *entry; listing && !has_results && (entry = readdir(listing));) {
		has_results = papi_starts_with(entry->d_name, RANK_PREFIX) &&
			      strspn(entry->d_name + strlen(RANK_PREFIX), "0123456789") >= 6;
		has_others |= strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
			      !papi_starts_with(entry->d_name, ".nfs") &&
			      !papi_starts_with(entry->d_name, ".papi-");
	}
	if (listing)
		closedir(listing);
	return has_others && !has_results;
}

/*
 * The next run renames a run directory, which must not happen to the user's home or scratch
 * directory. The run directory goes inside such a one. Takes @path.
 */
static struct destination in_run_directory(char *path, const char *default_directory)
{
	struct destination destination = { .kind = DESTINATION_RUN_DIRECTORY, .path = path };
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	if (!strcmp(name, ".") || has_other_use(path)) {
		destination.path = format_text("%s%s%s", path, *name ? "/" : "", default_directory);
		free(path);
	}
	return destination;
}

static bool names_directory(const char *path)
{
	struct stat file;

	return path[strlen(path) - 1] == '/' || (!stat(path, &file) && S_ISDIR(file.st_mode));
}

static struct {
	char *path, *new_path;
} displaced;

/* The rename fails if there is a new result. */
static void restore_directory(void)
{
	rename(displaced.new_path, displaced.path);
}

static bool has_file_of_rank(const char *path, long rank)
{
	static const char *const suffixes[] = { JSON_SUFFIX, JOURNAL_SUFFIX, RECORDING_SUFFIX };
	struct run_file file = { .number = rank };
	bool is_there = false;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !is_there; i++) {
		char *name;

		papi_run_file_name(&file, suffixes[i]);
		name = path_in(path, file.name);
		is_there = !access(name, F_OK);
		free(name);
	}
	return is_there;
}

/*
 * One launch must not turn a name into a directory for all later serial runs. A symbolic link, or a
 * directory with a serial run under a name other than the default, is the user's own choice.
 */
static bool displace_run_directory(const char *path, bool is_default)
{
	struct stat file;

	if (path[strlen(path) - 1] == '/' || lstat(path, &file) || !S_ISDIR(file.st_mode) ||
	    !(has_file_of_rank(path, 1) || (is_default && has_file_of_rank(path, 0))))
		return false;
	displaced.new_path = set_aside(AT_FDCWD, path);
	if (!displaced.new_path)
		return false;
	displaced.path = format_text("%s", path);
	atexit(restore_directory);
	return true;
}

/*
 * As in a run directory, the second program of a launch is another run than the first. The file
 * that the earlier program has left at the path tells its number.
 */
static void name_run(struct destination *destination)
{
	const char *launch = this_launch()->id, *earlier;
	char head[RUN_HEAD_SIZE + RUN_ID_SIZE] = "";
	long number = 0;

	if (destination->keeps_earlier)
		papi_read_head(AT_FDCWD, destination->path, head, sizeof(head));
	earlier = strstr(head, launch);
	if (earlier) {
		earlier += strlen(launch);
		number = *earlier == '-' ? strtol(earlier + 1, NULL, 10) : 1;
	}
	if (number > 0 && number < INT_MAX)
		snprintf(destination->run, sizeof(destination->run), "%s-%d", launch,
			 (int)number + 1);
	else
		snprintf(destination->run, sizeof(destination->run), "%s", launch);
}

static struct destination choose_path(const char *option, const char *default_file,
				      const char *default_directory)
{
	bool is_parallel = papi_launch_is_parallel(this_launch());
	struct destination file = { .kind = DESTINATION_FILE };
	struct expansion name;

	if (!option && is_parallel)
		return (struct destination){ .kind = DESTINATION_RUN_DIRECTORY,
					     .path = format_text("%s", default_directory) };
	if (!option && !default_file)
		return (struct destination){ .kind = DESTINATION_NONE };
	name = expand(option ?: default_file);
	if (!*name.path)
		usage_error("-o needs the name of a file");
	if (!strcmp(name.path, "-"))
		return (struct destination){ .kind = DESTINATION_STDOUT, .path = name.path };
	file.path = name.path;
	file.names_rank = name.has_rank || name.has_pid;
	if (is_written_directly(name.path))
		return file;
	file.follows_launch = !is_parallel && displace_run_directory(name.path, !option);
	if (names_directory(name.path) || (is_parallel && !file.names_rank))
		return in_run_directory(name.path, default_directory);
	make_directories(&name);
	file.keeps_earlier = name.has_any;
	if (is_parallel && !name.has_rank)
		file.path = reserve(name.path);
	return file;
}

struct destination choose_destination(const char *option, const char *default_file,
				      const char *default_directory)
{
	struct destination destination = choose_path(option, default_file, default_directory);

	name_run(&destination);
	return destination;
}

void join_run_directory(struct run_file *file, const struct destination *destination,
			const char *suffix, run_head_fn *write_head, void *data)
{
	if (papi_run_file_create(file, this_launch(), destination->path, suffix, write_head, data))
		err(EXIT_FAILURE, "cannot write in %s", destination->path);
}
