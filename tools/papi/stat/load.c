// SPDX-License-Identifier: BSD-3-Clause
/* Describing a merged run: its totals, the spread over its ranks, and what it lacks. */
#include "document.h"
#include "load.h"
#include "merge.h"
#include "result.h"

static void set_rank_list(json_t *object, const char *key, const struct rank_list *ranks)
{
	char *text = format_rank_list(ranks);

	json_object_set_new(object, key, json_string(text));
	free(text);
}

/* Ranks may count different events, as when only some nodes have a PMU. */
static void note_lacking_ranks(const struct merged_stat *run, struct run_total *event,
			       json_t *warnings)
{
	bool *lacks = allocate(run->job.nr_files, sizeof(*lacks));
	struct rank_list ranks;

	for (int i = 0; i < run->job.nr_files; i++)
		lacks[i] = run->times[i].file && !event->has_value[i];
	ranks = list_files(&run->job, lacks);
	if (ranks.count && event->spread.nr_ranks) {
		char *names = name_ranks(&ranks);

		set_rank_list(event->row, "lacking_ranks", &ranks);
		mark_partial(event->row, 1);
		json_array_append_new(warnings, json_sprintf("the total of %s lacks %s",
							     text_in(event->row, "name"), names));
		free(names);
	}
	free_rank_list(&ranks);
	free(lacks);
}

/* A file that was not read is no loss if its neighbour is the same rank's, as with a journal. */
static bool lacks_ranks(const struct merged_stat *run)
{
	const struct job *job = &run->job;
	bool has_counts = false;

	for (int i = 0; i < job->nr_files; i++) {
		has_counts |= run->times[i].file != NULL;
		if (i + 1 < job->nr_files && job->files[i + 1].number == job->files[i].number)
			continue;
		if (!has_counts)
			return true;
		has_counts = false;
	}
	return job->missing.count;
}

static void mark_incomplete_events(struct merged_stat *run, json_t *warnings)
{
	bool is_partial = lacks_ranks(run);

	for (int i = 0; i < run->totals.count; i++) {
		struct run_total *total = &run->totals.list[i];

		if (total->kind != ROW_EVENT)
			continue;
		if (!total->shared_scope)
			note_lacking_ranks(run, total, warnings);
		if (run->has_overlap)
			json_object_set_new(total->row, "exact", json_false());
		if (is_partial)
			mark_partial(total->row, 1);
	}
}

static void describe_times(json_t *document, const struct merged_stat *run)
{
	json_t *times = describe_run_totals(&run->totals, ROW_TIME), *time;
	const json_t *elapsed = json_array_get(times, 0);
	size_t i;

	json_object_set_new(document, "seconds", json_real(0));
	json_array_foreach(times, i, time)
		json_object_set(document, text_in(time, "name"), json_object_get(time, "value"));
	json_object_set_new(
		document, "runs",
		json_integer((json_int_t)json_array_size(json_object_get(elapsed, "runs")) ?: 1));
	json_object_set(document, "seconds_stddev", json_object_get(elapsed, "stddev"));
	json_object_set(document, "seconds_runs", json_object_get(elapsed, "runs"));
	json_object_set_new(document, "times", times);
}

static int compare_slowness(const void *left, const void *right)
{
	const struct rank_times *a = left, *b = right;

	if (!a->file || !b->file)
		return !a->file - !b->file;
	return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->file->number, b->file->number);
}

/* This sorts @run->times. */
static json_t *describe_slowest(struct merged_stat *run, int count)
{
	json_t *rows = json_array();

	qsort(run->times, run->job.nr_files, sizeof(*run->times), compare_slowness);
	for (int i = 0; i < run->job.nr_files && run->times[i].file && (!count || i < count); i++) {
		const struct rank_times *rank = &run->times[i];

		json_array_append_new(rows,
				      json_pack("{sI so sf so so}", "rank", rank->file->number,
						"host", json_text(rank->file->origin.host),
						"seconds", rank->seconds, "user_seconds",
						json_number(rank->user_seconds), "system_seconds",
						json_number(rank->system_seconds)));
	}
	return rows;
}

static void describe_end(json_t *document, const struct merged_stat *run, json_t *warnings)
{
	struct rank_list ranks = list_files(&run->job, run->is_cut_short);
	char *names = name_ranks(&ranks);

	json_object_set_new(document, "cut_short", json_boolean(ranks.count));
	set_rank_list(document, "cut_short_ranks", &ranks);
	json_object_set_new(document, run->signal ? "signal" : "exit_code",
			    json_integer(run->signal ?: run->exit_code));
	if (ranks.count)
		json_array_append_new(warnings, json_sprintf("%s %s cut short", names,
							     ranks.count == 1 ? "was" : "were"));
	free(names);
	free_rank_list(&ranks);
}

static int compare_ids(const void *left, const void *right)
{
	return COMPARE(*(const json_int_t *)left, *(const json_int_t *)right);
}

/* Returns the values of the object @ids as a new sorted array, or NULL if there are none. */
static json_t *sorted_ids(json_t *ids)
{
	json_int_t *numbers = allocate(json_object_size(ids), sizeof(*numbers));
	json_t *array = json_object_size(ids) ? json_array() : NULL, *id;
	size_t count = 0;
	const char *key;

	json_object_foreach(ids, key, id)
		numbers[count++] = json_integer_value(id);
	qsort(numbers, count, sizeof(*numbers), compare_ids);
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_integer(numbers[i]));
	free(numbers);
	return array;
}

static json_t *describe_ranks(struct merged_stat *run, int nr_slowest, json_t *warnings)
{
	static const char *const common[] = { "target", "command",   "kernel", "backend",
					      "cpu",	"node_cpus", "passes" };
	json_t *document = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		json_object_set(document, common[i], json_object_get(run->first, common[i]));
	json_object_set_new(document, "cpus", run->has_all_cpus ? NULL : sorted_ids(run->cpus));
	json_object_set_new(document, "pids", sorted_ids(run->pids));
	json_object_update_new(document, describe_job(&run->job));
	json_object_set_new(document, "ranks", json_integer(run->job.nr_read));
	add_job_warnings(&run->job, warnings);
	describe_end(document, run, warnings);
	mark_incomplete_events(run, warnings);
	report_rank_notes(&run->notes, warnings);
	json_object_set_new(document, "complete",
			    json_boolean(!lacks_ranks(run) &&
					 json_is_false(json_object_get(document, "cut_short"))));
	describe_times(document, run);
	json_object_set_new(document, "events", describe_run_totals(&run->totals, ROW_EVENT));
	json_object_set_new(document, "metrics", describe_run_totals(&run->totals, ROW_METRIC));
	compute_run_metrics(document);
	json_object_set_new(document, "slowest", describe_slowest(run, nr_slowest));
	return document;
}

static json_t *describe_one_result(struct merged_stat *run, json_t *warnings)
{
	json_t *document = json_copy(run->first);
	bool is_cut_short = json_is_true(json_object_get(document, "cut_short"));

	add_job_warnings(&run->job, warnings);
	if (is_cut_short)
		json_array_append_new(warnings, json_string("the run was cut short"));
	if (run->exit_code)
		json_array_append_new(warnings, json_sprintf("the command exited with status %d",
							     run->exit_code));
	json_array_extend(warnings, json_object_get(document, "notes"));
	json_object_set_new(document, "complete", json_boolean(!is_cut_short));
	return document;
}

json_t *describe_merged_stat(struct merged_stat *run, int nr_slowest)
{
	const struct job *job = &run->job;
	bool is_alone = job->is_one_file || (job->nr_files == 1 && job->run.size == 1);
	json_t *warnings = json_array();
	json_t *document = is_alone ? describe_one_result(run, warnings) :
				      describe_ranks(run, nr_slowest, warnings);

	json_object_set(document, "skipped", job->skipped);
	json_object_set_new(document, "warnings", warnings);
	return document;
}

json_t *load_stat_result(const struct job_source *source)
{
	struct merged_stat run;
	json_t *document;

	merge_stat_run(&run, source, NULL);
	document = describe_merged_stat(&run, DEFAULT_SLOWEST_RANKS);
	free_merged_stat(&run);
	return document;
}
