// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the files of one run in a directory, and reading them in the order of their ranks. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "document.h"
#include "job.h"
#include "spool.h"
#include "terminal.h"
#include "text.h"
#include "tool.h"

#define MAX_RANK_DIGITS 18
#define FILES_PER_PROGRESS_STEP 64

/* A file of the directory, before it is known whether the file belongs to the latest run. */
struct candidate {
	struct job_file file;
	bool has_origin;
	time_t modified;
};

bool has_suffix(const char *path, const char *suffix)
{
	return !strcmp(strrchr(path, '.') ?: "", suffix);
}

long long rank_in_name(const char *path, const char *suffix)
{
	const char *name = basename(path), *rest;

	if (strncmp(name, RANK_PREFIX, strlen(RANK_PREFIX)) != 0)
		return NO_RANK;
	name += strlen(RANK_PREFIX);
	rest = name + strspn(name, "0123456789");
	if (rest == name || rest - name > MAX_RANK_DIGITS)
		return NO_RANK;
	if (!strcmp(rest, suffix) ||
	    (!strcmp(suffix, JSON_SUFFIX) && (!*rest || !strcmp(rest, JOURNAL_SUFFIX))))
		return strtoll(name, NULL, 10);
	return NO_RANK;
}

static void print_warning(const char *text)
{
	clear_progress();
	warn_text("warning: %s", text);
}

void print_warnings(const json_t *warnings)
{
	for (size_t i = 0; i < json_array_size(warnings); i++)
		print_warning(json_string_value(json_array_get(warnings, i)));
}

static void skip(struct job *job, const char *path, const char *reason)
{
	char *text = format_text("skipping %s: %s", path, reason);

	print_warning(text);
	free(text);
	json_array_append_new(job->skipped, json_pack("{so so}", "file", json_text(path), "reason",
						      json_text(reason)));
}

static struct candidate examine(char *path, long long number, read_origin_fn *read_origin)
{
	struct candidate candidate = {
		.file = { .path = path, .number = number, .origin.rank = NO_RANK },
	};
	struct job_file *file = &candidate.file;
	struct stat status;

	file->is_journal = has_suffix(path, JOURNAL_SUFFIX);
	/* Reading from a pipe would take away what the file's reader needs. */
	if (stat(readable_path(path), &status) || !S_ISREG(status.st_mode))
		return candidate;
	candidate.has_origin = read_origin(readable_path(path), &file->origin);
	candidate.modified = status.st_mtime;
	if (file->origin.rank != NO_RANK)
		file->number = file->origin.rank;
	return candidate;
}

static struct candidate *list_directory(struct job *job, const char *suffix,
					read_origin_fn *read_origin, int *count)
{
	struct candidate *candidates = NULL;
	DIR *directory = opendir(job->path);
	const struct dirent *entry;

	while (directory && (errno = 0, entry = readdir(directory))) {
		long long number = rank_in_name(entry->d_name, suffix);
		char *path;

		if (strncmp(entry->d_name, RANK_PREFIX, strlen(RANK_PREFIX)) != 0)
			continue;
		path = path_in(job->path, entry->d_name);
		if (number == NO_RANK) {
			char *reason =
				format_text("its name is not " RANK_PREFIX "NUMBER%s", suffix);

			skip(job, path, reason);
			free(reason);
			free(path);
			continue;
		}
		candidates = grow_array(candidates, *count, sizeof(*candidates));
		candidates[(*count)++] = examine(path, number, read_origin);
	}
	if (!directory || errno)
		err(EXIT_FAILURE, "cannot read %s", job->path);
	closedir(directory);
	return candidates;
}

static struct candidate *list_files(struct job *job, const struct job_source *source,
				    const char *suffix, read_origin_fn *read_origin, int *count)
{
	struct candidate *candidates = allocate(source->nr_files, sizeof(*candidates));

	for (int i = 0; i < source->nr_files; i++) {
		const char *path = source->files[i];
		struct candidate candidate =
			examine(format_text("%s", path), rank_in_name(path, suffix), read_origin);

		if (candidate.file.number != NO_RANK) {
			candidates[(*count)++] = candidate;
			continue;
		}
		if (candidate.has_origin)
			exit_with_text("%s names no rank, so it cannot be merged with other files",
				       path);
		skip(job, path, "it is empty, or damaged at its start");
		free(candidate.file.path);
	}
	return candidates;
}

/* Programs of one launch whose files have different names have the same run ID. */
static void refuse_repeated_ranks(const struct job *job)
{
	for (int i = 1; i < job->nr_files; i++) {
		const struct job_file *a = &job->files[i - 1], *b = a + 1;

		if (a->number == b->number && a->is_journal == b->is_journal)
			exit_with_text(
				"%s and %s are both of rank %lld; name the files of one program",
				a->path, b->path, a->number);
	}
}

static int compare_candidates(const void *left, const void *right)
{
	const struct job_file *a = &((const struct candidate *)left)->file;
	const struct job_file *b = &((const struct candidate *)right)->file;

	return COMPARE(a->number, b->number)		     ?:
		       COMPARE(a->is_journal, b->is_journal) ?:
							       strcmp(a->path, b->path);
}

/*
 * A file that gives its start is newer than one that does not, whatever a copy did to their times.
 */
static bool is_later(const struct candidate *a, const struct candidate *b)
{
	return (COMPARE(a->file.origin.start_nsec, b->file.origin.start_nsec) ?:
			COMPARE(a->modified, b->modified)) >= 0;
}

static struct origin find_latest_run(const struct candidate *candidates, int count)
{
	const struct candidate *latest = NULL;

	for (int i = 0; i < count; i++) {
		if (candidates[i].has_origin && (!latest || is_later(&candidates[i], latest)))
			latest = &candidates[i];
	}
	return latest ? latest->file.origin : (struct origin){ .rank = NO_RANK };
}

/* Some launchers give two runs the same name. Their sizes may still tell them apart. */
static bool is_same_run(const struct origin *a, const struct origin *b)
{
	return !strcmp(a->run, b->run) && (!a->size || !b->size || a->size == b->size);
}

static void count_other_run(struct job *job, json_t *entries, const char *run)
{
	json_t *entry = json_object_get(entries, run);

	if (!entry) {
		entry = json_pack("{so}", "run", json_text(*run ? run : NULL));
		json_object_set_nocheck(entries, run, entry);
		json_array_append_new(job->other_runs, entry);
	}
	json_object_set_new(entry, "files", json_integer(integer_in(entry, "files") + 1));
}

static void keep_latest_run(struct job *job, struct candidate *candidates, int count)
{
	json_t *other_runs = json_object();

	job->run = find_latest_run(candidates, count);
	job->files = allocate(count, sizeof(*job->files));
	if (count)
		qsort(candidates, count, sizeof(*candidates), compare_candidates);
	for (int i = 0; i < count; i++) {
		const struct job_file *file = &candidates[i].file;

		if (!candidates[i].has_origin || is_same_run(&file->origin, &job->run)) {
			job->files[job->nr_files++] = *file;
		} else {
			count_other_run(job, other_runs, file->origin.run);
			free(file->path);
		}
	}
	json_decref(other_runs);
}

static void index_hosts(struct job *job)
{
	json_t *indexes = json_pack("{si}", "", 0);

	job->hosts = allocate(job->nr_files + 1, sizeof(*job->hosts));
	job->hosts[job->nr_hosts++] = "";
	for (struct job_file *file = job->files; file < job->files + job->nr_files; file++) {
		const char *host = file->origin.host;

		if (!json_object_get(indexes, host)) {
			json_object_set_new_nocheck(indexes, host, json_integer(job->nr_hosts));
			job->hosts[job->nr_hosts++] = host;
		}
		file->host = (int)integer_in(indexes, host);
	}
	json_decref(indexes);
}

/*
 * Returns how many ranks the run had at least. Upstream PAPI's files do not say whether their
 * numbers are ranks or random, so those count as ranks only if they fill most of their range.
 */
static long long least_size(const struct job *job)
{
	long long size = job->run.size, highest = job->files[job->nr_files - 1].number;

	if (size)
		return size;
	for (int i = 0; i < job->nr_files; i++) {
		if (job->files[i].origin.rank >= size)
			size = job->files[i].origin.rank + 1;
	}
	return size ?: highest < 2LL * job->nr_files - 1 ? highest + 1 : 0;
}

static void find_missing_ranks(struct job *job)
{
	long long size = least_size(job), next = 0;

	for (struct job_file *file = job->files; file < job->files + job->nr_files; file++) {
		file->is_extra = size && file->number >= size;
		if (file->number < size) {
			list_ranks(&job->missing, next, file->number - 1);
			next = file->number + 1;
		}
	}
	list_ranks(&job->missing, next, size - 1);
}

void open_job(struct job *job, const struct job_source *source, const char *suffix,
	      read_origin_fn *read_origin)
{
	const char *path = source->path;
	struct candidate *candidates;
	struct stat status;
	int count = 0;

	*job = (struct job){
		.path = format_text("%s", path),
		.skipped = json_array(),
		.other_runs = json_array(),
	};
	if (!source->nr_files && stat(path, &status))
		err(EXIT_FAILURE, "cannot read %s", path);
	job->is_one_file = !source->nr_files && !S_ISDIR(status.st_mode);
	if (source->nr_files) {
		candidates = list_files(job, source, suffix, read_origin, &count);
	} else if (job->is_one_file) {
		long long number = rank_in_name(path, suffix);

		candidates = allocate(1, sizeof(*candidates));
		candidates[count++] = examine(format_text("%s", path),
					      number == NO_RANK ? 0 : number, read_origin);
	} else {
		candidates = list_directory(job, suffix, read_origin, &count);
	}
	keep_latest_run(job, candidates, count);
	free(candidates);
	if (source->nr_files)
		refuse_repeated_ranks(job);
	index_hosts(job);
	if (job->nr_files && !job->is_one_file)
		find_missing_ranks(job);
}

void close_job(struct job *job)
{
	for (int i = 0; i < job->nr_files; i++)
		free(job->files[i].path);
	free(job->files);
	free(job->hosts);
	free(job->path);
	free_rank_list(&job->missing);
	json_decref(job->skipped);
	json_decref(job->other_runs);
}

static bool has_read_rank(const struct job *job, const struct job_file *file)
{
	const struct job_file *other = file;

	while (other > job->files && other[-1].number == file->number)
		other--;
	for (; other < job->files + job->nr_files && other->number == file->number; other++) {
		if (other->is_read)
			return true;
	}
	return false;
}

static void read_one(struct job *job, struct job_file *file, read_file_fn *read_file, void *data)
{
	bool is_repeated = has_read_rank(job, file);
	char *error;

	/* A rank removes its journal only after it has written its report. */
	if (is_repeated && file->is_journal)
		return;
	error = is_repeated ? format_text("another file has the same rank number") :
			      read_file(data, file);
	if (error)
		skip(job, file->path, error);
	file->is_read = !error;
	job->nr_read += !error;
	free(error);
}

static int compare_hosts(const void *left, const void *right)
{
	const struct job_file *a = *(struct job_file *const *)left;
	const struct job_file *b = *(struct job_file *const *)right;

	return COMPARE(a->host, b->host) ?: COMPARE(a, b);
}

static void read_files(struct job *job, bool by_host, read_file_fn *read_file, void *data)
{
	struct job_file **order = allocate(job->nr_files, sizeof(struct job_file *));

	for (int i = 0; i < job->nr_files; i++)
		order[i] = &job->files[i];
	if (by_host)
		qsort(order, job->nr_files, sizeof(struct job_file *), compare_hosts);
	for (int i = 0; i < job->nr_files; i++) {
		if ((i + 1) % FILES_PER_PROGRESS_STEP == 0)
			show_progress(i, job->nr_files, "reading");
		read_one(job, order[i], read_file, data);
	}
	free(order);
	clear_progress();
	if (!job->nr_read)
		exit_with_text("no report could be read from %s", job->path);
}

void read_job(struct job *job, read_file_fn *read_file, void *data)
{
	read_files(job, false, read_file, data);
}

void read_job_by_host(struct job *job, read_file_fn *read_file, void *data)
{
	read_files(job, true, read_file, data);
}

void add_job_warnings(const struct job *job, json_t *warnings)
{
	json_int_t nr_left_out = 0;

	if (job->missing.count) {
		char *ranks = name_ranks(&job->missing);

		json_array_append_new(warnings, json_sprintf("%s %s missing, of %s%lld", ranks,
							     job->missing.count == 1 ? "is" : "are",
							     job->run.size ? "" : "at least ",
							     least_size(job)));
		free(ranks);
	}
	for (size_t i = 0; i < json_array_size(job->other_runs); i++)
		nr_left_out += integer_in(json_array_get(job->other_runs, i), "files");
	if (nr_left_out)
		json_array_append_new(
			warnings,
			json_sprintf("this is the latest run; %lld %s of earlier runs %s left out",
				     nr_left_out, nr_left_out == 1 ? "file" : "files",
				     nr_left_out == 1 ? "is" : "are"));
}

json_t *describe_job(const struct job *job)
{
	char *missing = format_rank_list(&job->missing);
	json_t *hosts = json_array(), *description;

	for (int i = 1; i < job->nr_hosts; i++)
		json_array_append_new(hosts, json_text(job->hosts[i]));
	description = json_pack("{so so so so ss sO}", "run",
				json_text(*job->run.run ? job->run.run : NULL), "job",
				json_text(*job->run.job ? job->run.job : NULL), "size",
				job->run.size ? json_integer(job->run.size) : json_null(), "hosts",
				hosts, "missing_ranks", missing, "other_runs", job->other_runs);
	free(missing);
	return description;
}

static int compare_number(const void *number, const void *file)
{
	return COMPARE(*(const long long *)number, ((const struct job_file *)file)->number);
}

const char *host_of_rank(const struct job *job, long long number)
{
	const struct job_file *file =
		bsearch(&number, job->files, job->nr_files, sizeof(*file), compare_number);

	return file && file->host ? file->origin.host : NULL;
}
