// SPDX-License-Identifier: BSD-3-Clause
/* Finding the result that a file, a directory or a list of files stands for. */
#include <dirent.h>
#include <sys/stat.h>

#include "document.h"
#include "find_result.h"
#include "profile/format.h"
#include "profile/profile.h"
#include "region_reader/run.h"
#include "spool.h"
#include "stat/load.h"
#include "text.h"
#include "tool.h"

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool is_newer(const struct stat *a, const struct stat *b)
{
	return compare_times(a->st_mtim, b->st_mtim) >= 0;
}

static struct result result_at(const char *path, enum result_kind kind)
{
	return (struct result){ kind, { .path = format_text("%s", path) } };
}

static void add_file(struct job_source *source, const char *path)
{
	source->files = grow_array(source->files, source->nr_files, sizeof(*source->files));
	source->files[source->nr_files++] = format_text("%s", path);
}

static void free_source(struct job_source *source)
{
	for (int i = 0; i < source->nr_files; i++)
		free(source->files[i]);
	free(source->files);
	free((char *)source->path);
}

void free_result(struct result *result)
{
	free_source(&result->source);
}

static struct origin origin_of(const char *path, enum result_kind kind)
{
	struct origin origin = { .rank = NO_RANK };

	if (kind != RESULT_UNKNOWN)
		(kind == RESULT_RECORDING ? read_recording_origin :
					    read_json_origin)(readable_path(path), &origin);
	return origin;
}

/* Returns the one kind of the files of @source. Exits unless they can be the ranks of a run. */
static enum result_kind kind_of_files(const struct job_source *source)
{
	enum result_kind kind = RESULT_UNKNOWN;
	const char *first = NULL, *second = NULL;
	struct origin origin, first_origin = { 0 };
	bool has_ranks = false;

	for (int i = 0; i < source->nr_files; i++) {
		const char *path = source->files[i];
		enum result_kind own;

		if (is_directory(path))
			exit_with_text(
				"%s is a directory; name one directory, or the files of one run",
				path);
		own = kind_of_file(path);
		if (own == RESULT_UNKNOWN)
			continue;
		if (first && own != kind)
			exit_with_text("%s is %s, but %s is %s; name the files of one run", first,
				       name_result_kind(kind), path, name_result_kind(own));
		origin = origin_of(path, own);
		has_ranks |= origin.size != 1;
		if (!first) {
			first = path;
			first_origin = origin;
			kind = own;
		} else if (!second && strcmp(origin.run, first_origin.run) != 0) {
			second = path;
		}
	}
	if (!first)
		exit_with_text("cannot read %s: the files are empty", source->path);
	if (second && !has_ranks)
		exit_with_text(
			"%s and %s are separate runs, and not the ranks of one; name one of them, or compare them with papi diff",
			first, second);
	return kind;
}

/* Returns the regular files of the directory @path, except hidden ones, sorted by name. */
static struct job_source list_files_in(const char *path)
{
	struct job_source all = { 0 };
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, versionsort);

	if (count < 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	for (int i = 0; i < count; i++) {
		char *file = path_in(path, entries[i]->d_name);
		struct stat status;

		if (*entries[i]->d_name != '.' && !stat(file, &status) && S_ISREG(status.st_mode))
			add_file(&all, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
	return all;
}

/*
 * Returns RESULT_UNKNOWN unless @all are the files of a run directory. If that could not be
 * renamed, it may hold results of several kinds. The newest decides.
 */
static enum result_kind kind_of_run_directory(const struct job_source *all)
{
	enum result_kind kind = RESULT_UNKNOWN;
	const char *damaged = NULL;
	struct stat newest = { 0 };

	for (int i = 0; i < all->nr_files; i++) {
		const char *file = all->files[i];
		bool is_named_recording = rank_in_name(file, RECORDING_SUFFIX) != NO_RANK;
		enum result_kind found;
		struct stat status;

		if ((!is_named_recording && rank_in_name(file, JSON_SUFFIX) == NO_RANK) ||
		    stat(file, &status) || (kind != RESULT_UNKNOWN && !is_newer(&status, &newest)))
			continue;
		found = is_named_recording ? RESULT_RECORDING : kind_of_content(file);
		if (found == RESULT_UNKNOWN) {
			damaged = file;
			continue;
		}
		kind = found;
		newest = status;
	}
	if (kind != RESULT_UNKNOWN || !damaged)
		return kind;
	refuse_printed_output(damaged);
	return RESULT_REGIONS;
}

/* Raise the time of a directory to that of its newest file, which ranks write long after it is made. */
static void date_by_files(const char *path, struct stat *newest)
{
	DIR *directory = opendir(path);
	struct stat status;

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (!fstatat(dirfd(directory), entry->d_name, &status, 0) &&
		    S_ISREG(status.st_mode) && is_newer(&status, newest))
			*newest = status;
	}
	closedir(directory);
}

/* Returns the path of the newest result in @directory, which is NULL for the current one. */
static char *find_default(const char *directory)
{
	/*
	 * A program that papi stat or papi record runs writes its regions just before they write
	 * their results. The times may be equal, and then the later name wins.
	 */
	static const char *const names[] = { DEFAULT_DIRECTORY, DEFAULT_STAT_DIRECTORY,
					     DEFAULT_RECORDING };
	struct stat newest = { 0 }, status;
	char *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path = directory ? path_in(directory, names[i]) : format_text("%s", names[i]);
		bool exists = !stat(path, &status);

		if (exists)
			date_by_files(path, &status);
		if (exists && (!found || is_newer(&status, &newest))) {
			free(found);
			found = format_text("%s", path);
			newest = status;
		}
		free(path);
	}
	return found;
}

/*
 * Returns the result in the directory @path: that of a run directory, of its DEFAULT_DIRECTORY, or
 * of files with other names, as -o DIR/NAME.%r leaves them. Its kind is unknown if there is none.
 */
static struct result find_in_directory(const char *path)
{
	struct job_source all = list_files_in(path);
	struct result result = result_at(path, kind_of_run_directory(&all));
	char *regions = path_in(path, DEFAULT_DIRECTORY);

	if (result.kind == RESULT_UNKNOWN && !access(regions, F_OK))
		result.kind = RESULT_REGIONS;
	for (int i = 0; result.kind == RESULT_UNKNOWN && i < all.nr_files; i++) {
		if (*origin_of(all.files[i], kind_of_content(all.files[i])).run)
			add_file(&result.source, all.files[i]);
	}
	if (result.source.nr_files)
		result.kind = kind_of_files(&result.source);
	for (int i = 0; result.kind == RESULT_UNKNOWN && i < all.nr_files; i++)
		refuse_printed_output(all.files[i]);
	free(regions);
	free_source(&all);
	return result;
}

static struct result find_at(const char *path)
{
	struct result result;
	char *inner;

	if (!is_directory(path)) {
		result = result_at(path, kind_of_file(path));
		if (result.kind == RESULT_UNKNOWN)
			exit_with_text("cannot read %s: the file is empty", path);
		return result;
	}
	result = find_in_directory(path);
	inner = result.kind == RESULT_UNKNOWN ? find_default(path) : NULL;
	if (inner && is_directory(inner)) {
		free_result(&result);
		result = find_in_directory(inner);
	}
	free(inner);
	if (result.kind == RESULT_UNKNOWN)
		exit_with_text(
			"%s holds no " RANK_PREFIX
			"* files, nor other results of papi stat --json, papi record or PAPI_hl_region_begin()",
			path);
	return result;
}

/* Give @result, which has its files, a name for messages and its kind. */
static void finish_list(struct result *result)
{
	struct job_source *source = &result->source;

	source->path =
		format_text("%s%s%s", source->files[0], source->nr_files > 2 ? " ... " : " and ",
			    source->files[source->nr_files - 1]);
	result->kind = kind_of_files(source);
}

struct result find_result(char *const *paths, int nr_paths)
{
	struct result result = { 0 };
	char *path;

	if (nr_paths > 1) {
		for (int i = 0; i < nr_paths; i++)
			add_file(&result.source, paths[i]);
		finish_list(&result);
		return result;
	}
	path = nr_paths ? format_text("%s", *paths) : find_default(NULL);
	if (!path)
		exit_with_text(
			"there is no " DEFAULT_RECORDING ", " DEFAULT_STAT_DIRECTORY
			" or " DEFAULT_DIRECTORY
			" here; name a result, or make one with papi record or papi stat --json -o FILE");
	result = find_at(path);
	free(path);
	return result;
}

struct result *find_results(char *const *paths, int nr_paths, int *count)
{
	struct job_source *groups = allocate(nr_paths, sizeof(*groups));
	struct result *results = allocate(nr_paths, sizeof(*results));
	json_t *indexes = json_object(); /* of the groups, by their runs */

	*count = 0;
	for (int i = 0; i < nr_paths; i++) {
		enum result_kind kind =
			is_directory(paths[i]) ? RESULT_UNKNOWN : kind_of_file(paths[i]);
		struct origin origin = origin_of(paths[i], kind);
		bool is_rank = *origin.run && origin.rank != NO_RANK && origin.size != 1;
		const json_t *index = is_rank ? json_object_get(indexes, origin.run) : NULL;

		if (is_rank && !index)
			json_object_set_new_nocheck(indexes, origin.run, json_integer(*count));
		add_file(&groups[index ? json_integer_value(index) : (*count)++], paths[i]);
	}
	for (int i = 0; i < *count; i++) {
		results[i] = find_result(groups[i].files, groups[i].nr_files);
		free_source(&groups[i]);
	}
	json_decref(indexes);
	free(groups);
	return results;
}
