// SPDX-License-Identifier: BSD-3-Clause
/* Finding the region reports of a run, and reading each in turn. */
#include "run.h"
#include "text.h"
#include "tool.h"

struct reading {
	struct run *run;
	bool keep_whole;
	visit_rank_fn *visit;
	void *data;
};

bool is_rank_file(const char *path)
{
	return rank_in_name(path, JSON_SUFFIX) != NO_RANK || has_suffix(path, JSON_SUFFIX) ||
	       has_suffix(path, JOURNAL_SUFFIX);
}

void open_run(struct run *run, const char *path)
{
	open_run_at(run, &(struct job_source){ .path = path });
}

void open_run_at(struct run *run, const struct job_source *source)
{
	struct job *job = &run->job;
	char *below = path_in(source->path, DEFAULT_DIRECTORY);

	*run = (struct run){ 0 };
	open_job(job, source, JSON_SUFFIX, read_json_origin);
	if (!job->nr_files && !access(below, F_OK)) {
		close_job(job);
		open_job(job, &(struct job_source){ .path = below }, JSON_SUFFIX, read_json_origin);
	}
	free(below);
	if (!job->nr_files)
		exit_with_text("%s holds no " RANK_PREFIX "*" JSON_SUFFIX
			       "; a program writes these files if it calls PAPI_hl_region_begin()",
			       job->path);
}

void close_run(struct run *run)
{
	close_job(&run->job);
	free_notices(&run->notices);
}

static char *read_file(void *data, const struct job_file *file)
{
	const struct reading *reading = data;
	struct rank rank;
	char *error = read_rank(&rank, file->path, file->number, reading->keep_whole);

	if (!error) {
		rank.file = file;
		add_notices(&reading->run->notices, &rank);
		reading->visit(reading->data, &rank);
	}
	free_rank(&rank);
	return error;
}

void read_run(struct run *run, int flags, visit_rank_fn *visit, void *data)
{
	struct reading reading = { run, flags & KEEP_WHOLE, visit, data };

	if (flags & BY_HOST)
		read_job_by_host(&run->job, read_file, &reading);
	else
		read_job(&run->job, read_file, &reading);
}

json_t *describe_problems(const struct run *run)
{
	json_t *warnings = json_array();

	add_job_warnings(&run->job, warnings);
	add_notice_warnings(&run->notices, run->job.nr_read, warnings);
	return warnings;
}
