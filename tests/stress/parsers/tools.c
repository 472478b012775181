// SPDX-License-Identifier: BSD-3-Clause
/* What the tools parse, carried through to their output. */
#include <sys/stat.h>

#include "admin/grant_file.h"
#include "monitor/host_list.h"
#include "monitor/settings.h"
#include "parser.h"
#include "record/maps.h"
#include "region_reader/run.h"
#include "report/report.h"
#include "process/task_status.h"
#include "stat/read.h"
#include "tool.h"
#include "writer.h"

static void report_each_way(int (*report)(const struct report_options *options), const char *path)
{
	if (report(&(struct report_options){ .source.path = path, .json = true }))
		return;
	require_json_output();
	require(!report(&(struct report_options){ .source.path = path, .top = 3 }));
	require(!report(
		&(struct report_options){ .source.path = path, .top = 3, .html = "/dev/null" }));
	discard_output();
}

void parse_recording(struct input input)
{
	const char *path = as_file(input);

	report_each_way(report_recording, path);
	report_recording(&(struct report_options){
		.source.path = path, .profile = { .folded = true, .pprof = "/dev/null" } });
	discard_output();
}

static void write_as_upstream(const char *path, bool detail, bool derived)
{
	FILE *out = fopen("/dev/null", "we");
	struct run run;

	open_run(&run, path);
	if (detail)
		write_detail(out, &run, derived, NULL);
	else
		write_summary(out, &run, derived);
	close_run(&run);
	fclose(out);
	require_json_output();
}

static void report_regions_each_way(const char *path, size_t choice)
{
	struct rank rank;
	char *problem = read_rank(&rank, path, 0, true);

	free_rank(&rank);
	/* The tools exit if their only file is of no use. */
	if (!problem) {
		report_each_way(report_regions, path);
		require(!report_regions(
			&(struct report_options){ .source.path = path, .csv = true }));
		discard_output();
		write_as_upstream(path, choice & 1, choice & 2);
	}
	free(problem);
}

void parse_region_report(struct input input)
{
	report_regions_each_way(as_file(input), input.size);
}

/* A journal is recognised by its name. */
void parse_region_journal(struct input input)
{
	char *path =
		format_text("%s/papi-fuzz-%d" JOURNAL_SUFFIX, getenv("TMPDIR") ?: "/tmp", getpid());

	require(!symlink(as_file(input), path));
	report_regions_each_way(path, input.size);
	require(!unlink(path));
	free(path);
}

static bool is_stat_result(char *path, bool is_journal)
{
	char *problem;
	json_t *result = read_stat_file(
		&(struct job_file){ .path = path, .is_journal = is_journal }, &problem);
	bool is_result = result;

	json_decref(result);
	free(problem);
	return is_result;
}

static void report_stat_each_way(const char *path)
{
	report_each_way(report_stat, path);
	require(!report_stat(&(struct report_options){ .source.path = path, .csv = true }));
	discard_output();
}

/* A form feed separates the files of up to four ranks, of which the second is a journal. */
void parse_stat_result(struct input input)
{
	char *directory = format_text("%s/papi-fuzz-%d", getenv("TMPDIR") ?: "/tmp", getpid());
	const char *next = input.text, *end = next + input.size;
	char *paths[4];
	int count = 0, nr_results = 0;

	require(!mkdir(directory, 0700));
	for (; count < NR_OF(paths) && next < end; count++) {
		size_t size = ((const char *)memchr(next, '\f', end - next) ?: end) - next;
		FILE *file;

		paths[count] = format_text("%s/" RANK_PREFIX "%d%s", directory, count,
					   count == 1 ? JOURNAL_SUFFIX : JSON_SUFFIX);
		file = fopen(paths[count], "we");
		require(file && fwrite(next, 1, size, file) == size && !fclose(file));
		next += size + 1;
		/* The tools exit if no file of the latest run is of use. */
		if (is_stat_result(paths[count], count == 1)) {
			report_stat_each_way(paths[count]);
			nr_results++;
		}
	}
	if (count && nr_results == count)
		report_stat_each_way(directory);
	while (count--) {
		require(!unlink(paths[count]));
		free(paths[count]);
	}
	require(!rmdir(directory));
	free(directory);
}

void parse_grant_file(struct input input)
{
	struct grant_list list = { 0 };

	read_grants(as_file(input), &list);
	free(list.grants);
}

void parse_monitor_settings(struct input input)
{
	struct monitor_settings settings;

	init_monitor_settings(&settings);
	if (read_monitor_settings(&settings, as_file(input), false)) {
		require(settings.interval > 0 && settings.keep_jobs >= 0);
		require(*settings.summaries && *settings.run_directory);
	}
	json_decref(settings.events);
	json_decref(settings.metrics);
	json_decref(settings.texts);
}

/* The first line is a node's name, and the rest is Slurm's list of the job's nodes. */
void parse_host_list(struct input input)
{
	size_t length = strcspn(input.text, "\n");
	char *host = format_text("%.*s", (int)length, input.text);
	long count, position = find_in_host_list(input.text + length + !!input.text[length], host,
						 &count);

	require(position == -1 || (position >= 0 && position < count));
	free(host);
}

/* While it is set, each file that a tool opens is this one. */
static const char *impostor;
FILE *last_opened;

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode)
{
	FILE *file = __real_fopen(impostor ?: path, mode);

	if (!strncmp(path, INPUT_FOLDER, strlen(INPUT_FOLDER)))
		last_opened = file;
	return file;
}

/* A process chooses its own name, and those of the files that it maps. */
void parse_process_files(struct input input)
{
	struct maps maps = { 0 };

	impostor = as_file(input);
	read_maps(1, &maps, true);
	for (size_t i = 0; i < maps.count; i++)
		require(find_mapping(&maps, maps.mappings[i].start) == &maps.mappings[i]);
	free(maps.mappings);
	read_task_status(1);
	impostor = NULL;
}
