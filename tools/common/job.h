/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The result files of one run of a job, whether they hold regions, counts or recordings. See
 * base/run_directory.h for how they are written. A directory can hold files of several runs, if it
 * could not be renamed or if someone copied files into it; only the latest run is then read.
 */
#ifndef PAPI_TOOLS_JOB_H
#define PAPI_TOOLS_JOB_H

#include <jansson.h>

#include "origin.h"
#include "rank_list.h"

struct job_file {
	char *path;
	/*
	 * The rank. For a process without one, such as a forked child, the number in the file name.
	 */
	long long number;
	bool is_extra; /* not a rank, though its run has ranks; leave it out of their spread */
	bool is_journal;
	bool is_read; /* set by read_job() */
	int host; /* an index into job.hosts; files that name no host share the index 0 */
	struct origin origin;
};

/* Where the files of a job are. */
struct job_source {
	/* One file or a run directory. If there are @files, this only names them in messages. */
	const char *path;
	char **files; /* files of any names, which must tell their ranks; usually there are none */
	int nr_files;
};

struct job {
	char *path;
	bool is_one_file; /* @path is a file, so the run's other ranks do not count as missing */
	struct job_file *files; /* in the order of their numbers */
	int nr_files, nr_read;
	const char **hosts; /* hosts[0] is "", for files that name no host */
	int nr_hosts;
	struct origin run; /* of one of the files; for the run's name, job and size */
	struct rank_list missing; /* ranks that have no file */
	json_t *skipped; /* [ { "file", "reason" } ] */
	json_t *other_runs; /* [ { "run", "files" } ], for the files that were left out */
};

/* Whether @path ends in @suffix, which begins with its only dot. */
bool has_suffix(const char *path, const char *suffix);

/*
 * Returns N if the last part of @path is rank_N followed by @suffix, and otherwise NO_RANK.
 * JSON_SUFFIX also stands for JOURNAL_SUFFIX, and for no suffix, as PAPI 6.0 names its files.
 */
long long rank_in_name(const char *path, const char *suffix);

/*
 * Find the files of the latest run in @source. @suffix is as for rank_in_name(); a rank's JSON file
 * supersedes its journal. There may be no file at all. Exits if @source cannot be read.
 */
void open_job(struct job *job, const struct job_source *source, const char *suffix,
	      read_origin_fn *read_origin);
void close_job(struct job *job);

/* Read one file. Returns NULL, or why the file is unusable, as a string that the caller frees. */
typedef char *read_file_fn(void *data, const struct job_file *file);

/*
 * Call @read_file for each file, with a progress bar. An unusable file is skipped with a warning on
 * standard error. Exits if no file is usable.
 */
void read_job(struct job *job, read_file_fn *read_file, void *data);
/* As read_job(), but one host's files follow each other, however the launcher placed the ranks. */
void read_job_by_host(struct job *job, read_file_fn *read_file, void *data);

/*
 * Append to the array @warnings a sentence on missing ranks, and one on other runs, if they apply.
 */
void add_job_warnings(const struct job *job, json_t *warnings);
/* Print each string of the array as a warning on standard error. */
void print_warnings(const json_t *warnings);

/* Returns a new object with the keys run, job, size, hosts, missing_ranks and other_runs. */
json_t *describe_job(const struct job *job);
/* Returns the host of the rank @number, or NULL if that is not known. */
const char *host_of_rank(const struct job *job, long long number);

#endif
