// SPDX-License-Identifier: BSD-3-Clause
/* Where the results of papi stat go, and in which form. */
#include <fcntl.h>
#include <sys/stat.h>

#include "document.h"
#include "print.h"
#include "replace.h"
#include "stat.h"
#include "streams.h"
#include "table.h"

static void __attribute__((noreturn)) fail_to_write(const struct stat_job *job)
{
	err(EXIT_FAILURE, "cannot write %s", job->output_path ?: "the results");
}

/* An exit would leave the command running unattended. */
static void note_failed_write(struct stat_job *job)
{
	if (!job->command)
		fail_to_write(job);
	if (!job->write_failed)
		warn("cannot write %s", job->output_path ?: "the results");
	job->write_failed = true;
}

static bool goes_to_file(const struct stat_job *job)
{
	return job->output_path && strcmp(job->output_path, "-") != 0;
}

void open_stat_output(struct stat_job *job)
{
	int fd;

	if (!goes_to_file(job)) {
		job->output = job->output_path ? stdout : stderr;
		return;
	}
	/* Appending, in case it is /dev/stdout and the command writes there too. */
	fd = open(job->output_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	job->output = fd < 0 ? NULL : fdopen(fd, "a");
	if (!job->output)
		fail_to_write(job);
}

void begin_stat_output(const struct stat_job *job)
{
	int fd = stream_descriptor(job->output);
	struct stat file;

	if (!fstat(fd, &file) && S_ISREG(file.st_mode) && standard_stream_on(&file) < 0 &&
	    ftruncate(fd, 0))
		fail_to_write(job);
}

/* JSON has them inside, and is to stand alone on its stream. */
void tell_stat_notes(struct stat_job *job)
{
	if (!job->as_json || job->output != stderr)
		print_stat_notes(stderr, job->plan.notes, job->nr_notes_told);
	job->nr_notes_told = json_array_size(job->plan.notes);
}

static json_t *describe_job(const struct stat_job *job)
{
	static const char *const kinds[] = { [TARGET_COMMAND] = "command",
					     [TARGET_PROCESSES] = "processes",
					     [TARGET_CPUS] = "cpus" };
	const struct id_list *processes = &job->target.processes;
	json_t *command = job->command ? json_array() : NULL;
	json_t *pids = job->target.kind == TARGET_PROCESSES ? json_array() : NULL;

	for (char **word = job->command; word && *word; word++)
		json_array_append_new(command, json_text(*word));
	for (int i = 0; pids && i < processes->count; i++)
		json_array_append_new(pids, json_integer(processes->ids[i]));
	return json_pack("{ss so* so* sb so sO}", "target", kinds[job->target.kind], "command",
			 command, "pids", pids, "kernel", job->target.with_kernel, "backend",
			 json_text(PAPIX_backend(NULL)), "notes", job->plan.notes);
}

void write_stat_result(struct stat_job *job, json_t *result)
{
	json_t *document = describe_job(job);

	tell_stat_notes(job);
	json_object_update(document, result);
	if (job->as_json)
		(job->interval_ms ? print_json_line : print_json)(job->output, document);
	else
		(job->interval_ms ? print_stat_interval : print_stat_summary)(job->output,
									      document);
	if (!job->as_json && !job->interval_ms && goes_to_file(job))
		print_stat_notes(job->output, job->plan.notes, 0);
	if (fflush(job->output) || ferror(job->output))
		note_failed_write(job);
	json_decref(document);
	json_decref(result);
}
