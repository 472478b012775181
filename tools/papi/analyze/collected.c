// SPDX-License-Identifier: BSD-3-Clause
/* Finding the result files of cat_collect, and grouping them by event. */
#include <dirent.h>
#include <errno.h>

#include "collected.h"
#include "text.h"
#include "tool.h"

struct file {
	char *path;
	size_t prefix_length; /* of the path less its suffix, which one event's files share */
};

struct files {
	struct file *list;
	size_t count;
};

/* Returns the index of the benchmark whose suffix @path has, or -1. */
static int benchmark_of(const char *path)
{
	size_t length = strlen(path);

	for (int i = 0; i < NR_BENCHMARKS; i++) {
		size_t suffix = strlen(benchmarks[i]->suffix);

		if (length > suffix && !strcmp(path + length - suffix, benchmarks[i]->suffix))
			return i;
	}
	return -1;
}

/* @files becomes the owner of @path. */
static void add_file(struct files *files, char *path)
{
	int benchmark = benchmark_of(path);

	files->list = reallocate(files->list, files->count + 1, sizeof(*files->list));
	files->list[files->count++] = (struct file){
		path, strlen(path) - (benchmark < 0 ? 0 : strlen(benchmarks[benchmark]->suffix))
	};
}

static void add_path(struct files *files, const char *path)
{
	DIR *directory = opendir(path);
	size_t before = files->count;
	struct dirent *entry;

	if (!directory && errno == ENOTDIR) {
		add_file(files, format_text("%s", path));
		return;
	}
	if (!directory)
		err(EXIT_FAILURE, "cannot read %s", path);
	while ((entry = readdir(directory)))
		if (*entry->d_name != '.' && benchmark_of(entry->d_name) >= 0)
			add_file(files, format_text("%s/%s", path, entry->d_name));
	closedir(directory);
	if (files->count == before)
		errx(EXIT_FAILURE, "%s contains no result files of cat_collect", path);
}

static int compare_prefixes(const void *left, const void *right)
{
	const struct file *a = left, *b = right;
	size_t shorter = a->prefix_length < b->prefix_length ? a->prefix_length : b->prefix_length;

	return memcmp(a->path, b->path, shorter) ?: COMPARE(a->prefix_length, b->prefix_length);
}

static bool read_file(struct subject *subject, const char *path, const bool *chosen)
{
	struct response response;
	const char *problem = read_response(&response, path);
	int which;

	if (!problem && subject->event && strcmp(subject->event, response.event) != 0)
		problem =
			"this file holds a different event than the files that differ from it only in their suffix";
	if (problem) {
		warn_text("skipping %s: %s", path, problem);
		free_response(&response);
		return false;
	}
	which = find_benchmark(response.benchmark->name);
	if (chosen[which] && !subject->responses[which].benchmark) {
		subject->responses[which] = response;
		subject->event = response.event;
	} else {
		free_response(&response);
	}
	return true;
}

int read_collected(const struct survey *survey, char *const *paths, int nr_paths)
{
	struct subject subject = { 0 };
	struct files files = { 0 };
	int damaged = 0;

	for (int i = 0; i < nr_paths; i++)
		add_path(&files, paths[i]);
	if (files.count)
		qsort(files.list, files.count, sizeof(*files.list), compare_prefixes);
	for (size_t i = 0; i < files.count; i++) {
		damaged += !read_file(&subject, files.list[i].path, survey->chosen);
		if (subject.event && (i + 1 == files.count ||
				      compare_prefixes(&files.list[i], &files.list[i + 1]))) {
			survey->deliver(&subject, survey->context);
			free_responses(&subject);
			subject.event = NULL;
		}
		free(files.list[i].path);
	}
	free(files.list);
	return damaged;
}
