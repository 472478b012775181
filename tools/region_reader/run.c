// SPDX-License-Identifier: BSD-3-Clause
/* Finding the report files of a run, and reading them in the order of their ranks. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "document.h"
#include "run.h"
#include "table.h"
#include "terminal.h"

#define PREFIX "rank_"
#define SUFFIX ".json"
#define MAX_RANK_DIGITS 18
#define MAX_PROBLEMS 20

struct rank_file {
	char *name; /* NULL if run.path names the file itself */
	long long number;
};

static bool has_prefix(const char *name)
{
	return !strncmp(name, PREFIX, strlen(PREFIX));
}

/* Returns N for "rank_N.json", and for PAPI 6.0's "rank_N". Otherwise returns NO_RANK. */
static long long rank_number(const char *name)
{
	size_t length;

	if (!has_prefix(name))
		return NO_RANK;
	name += strlen(PREFIX);
	length = strspn(name, "0123456789");
	if (!length || length > MAX_RANK_DIGITS ||
	    (name[length] && strcmp(name + length, SUFFIX) != 0))
		return NO_RANK;
	return strtoll(name, NULL, 10);
}

bool is_rank_file(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return rank_number(basename(path)) != NO_RANK || (suffix && !strcmp(suffix, SUFFIX));
}

static void add_file(struct run *run, char *name, long long number)
{
	run->files = grow_array(run->files, run->nr_files, sizeof(*run->files));
	run->files[run->nr_files++] = (struct rank_file){ name, number };
}

static int compare_files(const void *left, const void *right)
{
	const struct rank_file *a = left, *b = right;

	return COMPARE(a->number, b->number) ?: strcmp(a->name, b->name);
}

static void list_directory(struct run *run)
{
	DIR *directory = opendir(run->path);
	const struct dirent *entry;

	while (directory && (errno = 0, entry = readdir(directory))) {
		if (has_prefix(entry->d_name))
			add_file(run, format_text("%s", entry->d_name), rank_number(entry->d_name));
	}
	if (!directory || errno)
		err(EXIT_FAILURE, "cannot read %s", run->path);
	closedir(directory);
	if (run->nr_files)
		qsort(run->files, run->nr_files, sizeof(*run->files), compare_files);
}

static char *join(const char *directory, const char *name)
{
	return format_text("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
			   name);
}

void open_run(struct run *run, const char *path)
{
	struct stat status;
	char *below;

	*run = (struct run){
		.path = format_text("%s", path),
		.skipped = json_array(),
		.problems = json_object(),
	};
	if (stat(path, &status))
		err(EXIT_FAILURE, "cannot read %s", path);
	if (!S_ISDIR(status.st_mode)) {
		long long number = rank_number(basename(path));

		run->is_one_file = true;
		add_file(run, NULL, number == NO_RANK ? 0 : number);
		return;
	}
	list_directory(run);
	below = join(path, DEFAULT_DIRECTORY);
	if (!run->nr_files && !access(below, F_OK)) {
		free(run->path);
		run->path = format_text("%s", below);
		list_directory(run);
	}
	free(below);
	if (!run->nr_files)
		errx(EXIT_FAILURE,
		     "%s holds no " PREFIX "*" SUFFIX
		     "; a program writes these files at its exit if it has called PAPI_hl_region_begin()",
		     run->path);
}

void close_run(struct run *run)
{
	for (int i = 0; i < run->nr_files; i++)
		free(run->files[i].name);
	free(run->files);
	free(run->path);
	json_decref(run->skipped);
	json_decref(run->problems);
}

static void print_warning(const char *text)
{
	clear_progress();
	warn_text("warning: %s", text);
}

static void skip(struct run *run, const char *path, const char *reason)
{
	char *text = format_text("skipping %s: %s", path, reason);

	print_warning(text);
	free(text);
	json_array_append_new(run->skipped, json_pack("{so so}", "file", json_text(path), "reason",
						      json_text(reason)));
}

static void add_problems(struct run *run, const struct rank *rank)
{
	const char *text;
	json_t *count;

	json_object_foreach(rank->problems, text, count) {
		if (json_object_size(run->problems) >= MAX_PROBLEMS &&
		    !json_object_get(run->problems, text))
			text = "the reports have further warnings, which are not shown";
		json_object_set_new(
			run->problems, text,
			json_integer(integer_in(run->problems, text) + json_integer_value(count)));
	}
}

void read_run(struct run *run, bool keep_whole, void (*visit)(void *data, const struct rank *rank),
	      void *data)
{
	long long previous = NO_RANK;

	for (int i = 0; i < run->nr_files; i++) {
		const struct rank_file *file = &run->files[i];
		char *path =
			file->name ? join(run->path, file->name) : format_text("%s", run->path);
		struct rank rank = { 0 };
		char *error;

		if (i % 64 == 63)
			show_progress(i, run->nr_files, "reading");
		if (file->number == NO_RANK)
			error = format_text("its name is not " PREFIX "NUMBER" SUFFIX);
		else if (file->number == previous)
			error = format_text("another file has the same rank number");
		else
			error = read_rank(&rank, path, file->number, keep_whole);
		if (error) {
			skip(run, path, error);
		} else {
			add_problems(run, &rank);
			visit(data, &rank);
			run->nr_ranks++;
			previous = file->number;
		}
		free_rank(&rank);
		free(error);
		free(path);
	}
	clear_progress();
	if (!run->nr_ranks)
		errx(EXIT_FAILURE, "no report could be read from %s", run->path);
}

json_t *describe_problems(const struct run *run)
{
	json_t *warnings = json_array(), *count;
	char times[COUNT_TEXT_SIZE];
	const char *text;

	json_object_foreach(run->problems, text, count) {
		format_count(times, json_integer_value(count));
		json_array_append_new(warnings, json_integer_value(count) > 1 ?
							json_sprintf("%s (%s times)", text, times) :
							json_string(text));
	}
	return warnings;
}
