// SPDX-License-Identifier: BSD-3-Clause
/* Adding each rank's result to its run, and what a node's ranks share once for each node. */
#include <math.h>

#include "document.h"
#include "merge.h"
#include "read.h"
#include "result.h"

/* Whose work a row counts. */
enum owner {
	OWNER_RANK,
	OWNER_NODE, /* such as energy, and everything with -a */
	OWNER_TARGET, /* the CPUs of -C, or the processes of -p, which ranks may share */
	OWNER_MIXED /* a metric such as energy for each instruction, right only for the whole run */
};

struct rank_result {
	json_t *document;
	const struct job_file *file;
	/* For each owner: an array with the rows of its events. */
	json_t *events[OWNER_MIXED];
};

static bool counts_command(const json_t *document)
{
	return !strcmp(text_in(document, "target"), "command");
}

static bool counts_all_cpus(const json_t *document)
{
	return !strcmp(text_in(document, "target"), "cpus") && !json_object_get(document, "cpus");
}

/* Returns the array of the CPUs of -C or the processes of -p, or NULL. */
static json_t *target_ids(const json_t *document)
{
	return json_object_get(document, "cpus") ?: json_object_get(document, "pids");
}

static enum owner owner_of_event(const json_t *document, const json_t *row)
{
	if (!strcmp(text_in(row, "scope") ?: "", "node") || counts_all_cpus(document))
		return OWNER_NODE;
	return counts_command(document) ? OWNER_RANK : OWNER_TARGET;
}

static bool can_compute(const json_t *metric, const json_t *events)
{
	bool has_inputs;

	compute_stat_metric(metric, events, 1, &has_inputs);
	return has_inputs;
}

static enum owner owner_of(const struct rank_result *rank, const json_t *row, enum row_kind kind)
{
	if (kind == ROW_EVENT)
		return owner_of_event(rank->document, row);
	if (kind == ROW_TIME || (!json_array_size(rank->events[OWNER_NODE]) &&
				 !json_array_size(rank->events[OWNER_TARGET])))
		return OWNER_RANK;
	for (enum owner owner = 0; owner < OWNER_MIXED; owner++) {
		if (can_compute(row, rank->events[owner]))
			return owner;
	}
	return OWNER_MIXED;
}

static bool is_own_row(void *rank, const json_t *row, enum row_kind kind)
{
	return owner_of(rank, row, kind) == OWNER_RANK;
}

static bool is_offered_row(void *offer, const json_t *row, enum row_kind kind)
{
	return kind == integer_in(offer, "kind") &&
	       json_equal(json_object_get(row, "name"),
			  json_object_get(json_object_get(offer, "row"), "name"));
}

static void add_shared_rows(struct merged_stat *run)
{
	const char *key;
	json_t *offer;

	json_object_foreach(run->shared_rows, key, offer) {
		enum row_kind kind = integer_in(offer, "kind");
		const json_t *row = json_object_get(offer, "row");

		add_to_run_total(find_run_total(&run->totals, &run->job, kind, row), row,
				 integer_in(offer, "rank"), -1);
		if (run->csv)
			print_stat_rows(run->csv, json_object_get(offer, "document"),
					is_offered_row, offer);
	}
	json_object_clear(run->shared_rows);
}

/*
 * Of the ranks that have counted the same thing, the one that has counted longest stands for all.
 * Returns true if an earlier rank has counted the same.
 */
static bool offer_shared_row(struct merged_stat *run, const struct rank_result *rank, json_t *row,
			     enum row_kind kind, enum owner owner)
{
	json_t *ids = target_ids(rank->document);
	char *target = owner == OWNER_TARGET && ids ? json_dumps(ids, JSON_ENCODE_ANY) : NULL;
	char *key = format_text("%d%s%s", kind, target ?: "", text_in(row, "name"));
	const json_t *rival = json_object_get(run->shared_rows, key);
	bool has_rival = rival;
	double seconds =
		json_is_number(value_in_row(row, kind)) ? number_in(rank->document, "seconds") : 0;

	if (!rival || seconds > number_in(rival, "seconds"))
		json_object_set_new(run->shared_rows, key,
				    json_pack("{si sO sO sI sf}", "kind", kind, "row", row,
					      "document", rank->document, "rank",
					      rank->file->number, "seconds", seconds));
	free(key);
	free(target);
	return has_rival;
}

static bool is_same(const json_t *a, const json_t *b)
{
	return a == b || json_equal(a, b);
}

static void add_row(struct merged_stat *run, const struct rank_result *rank, json_t *row,
		    enum row_kind kind)
{
	struct run_total *total = find_run_total(&run->totals, &run->job, kind, row);
	int position = (int)(rank->file - run->job.files);
	enum owner owner = owner_of(rank, row, kind);

	total->has_value[position] = json_is_number(value_in_row(row, kind));
	if (owner == OWNER_NODE)
		total->shared_scope = "node";
	if (!is_same(json_object_get(row, "formula"), json_object_get(total->row, "formula"))) {
		json_object_set_new(total->row, "formulas_differ", json_true());
		add_rank_note(
			&run->notes, rank->file,
			"some metrics have another formula, as on another type of CPU, and so no value for the whole run");
	}
	if (text_in(row, "error"))
		add_rank_note(&run->notes, rank->file, "%s was not counted: %s",
			      text_in(row, "name"), text_in(row, "error"));
	if (owner == OWNER_RANK)
		add_to_run_total(total, row, rank->file->number,
				 place_on_axis(&run->axis, position, rank->file->number));
	else if (owner != OWNER_MIXED && offer_shared_row(run, rank, row, kind, owner) &&
		 !total->shared_scope)
		total->shared_scope =
			json_object_get(rank->document, "pids") ? "processes" : "cpus";
}

static void add_time(struct merged_stat *run, const struct rank_result *rank, const char *key,
		     json_t *runs)
{
	json_t *value = json_object_get(rank->document, key);
	json_t *row = value ? json_pack("{ss ss sO sO*}", "name", key, "unit", "s", "value", value,
					"runs", runs) :
			      NULL;

	if (row)
		add_row(run, rank, row, ROW_TIME);
	json_decref(row);
}

static double optional_number(const json_t *document, const char *key)
{
	return json_object_get(document, key) ? number_in(document, key) : NAN;
}

static void add_counts_of_rank(struct merged_stat *run, const struct job_file *file,
			       json_t *document)
{
	struct rank_result rank = { document, file, { json_array(), json_array(), json_array() } };
	json_t *row;
	size_t i;

	json_array_foreach(json_object_get(document, "events"), i, row) {
		json_array_append(rank.events[owner_of_event(document, row)], row);
		add_row(run, &rank, row, ROW_EVENT);
	}
	json_array_foreach(json_object_get(document, "metrics"), i, row)
		add_row(run, &rank, row, ROW_METRIC);
	add_time(run, &rank, "seconds", json_object_get(document, "seconds_runs"));
	add_time(run, &rank, "user_seconds", NULL);
	add_time(run, &rank, "system_seconds", NULL);
	run->times[file - run->job.files] = (struct rank_times){
		file,
		number_in(document, "seconds"),
		optional_number(document, "user_seconds"),
		optional_number(document, "system_seconds"),
	};
	if (run->csv)
		print_stat_rows(run->csv, document, run->job.nr_files > 1 ? is_own_row : NULL,
				&rank);
	for (i = 0; i < OWNER_MIXED; i++)
		json_decref(rank.events[i]);
}

static bool has_counts(const json_t *document)
{
	return json_array_size(json_object_get(document, "events"));
}

static void note_differences(struct merged_stat *run, const struct job_file *file,
			     const json_t *document)
{
	const json_t *program = json_array_get(json_object_get(document, "command"), 0);

	if (!is_same(program, json_array_get(json_object_get(run->first, "command"), 0)))
		add_rank_note(&run->notes, file, "the command is another, '%s'",
			      json_string_value(program) ?: "");
	if (!is_same(json_object_get(document, "target"), json_object_get(run->first, "target")))
		add_rank_note(&run->notes, file, "the target is %s, unlike in other ranks",
			      text_in(document, "target"));
	if (!is_same(json_object_get(document, "kernel"), json_object_get(run->first, "kernel")))
		add_rank_note(&run->notes, file, "kernel mode is %s, unlike in other ranks",
			      json_is_true(json_object_get(document, "kernel")) ? "counted" :
										  "left out");
}

/*
 * Collect the CPUs and processes that the run has counted. Ranks with the same target count once,
 * but nothing can separate the counts of targets that overlap only in part.
 */
static void note_target(struct merged_stat *run, const struct job_file *file,
			const json_t *document)
{
	bool is_cpus = !strcmp(text_in(document, "target"), "cpus");
	json_t *ids = target_ids(document), *id;
	bool overlaps = false;
	size_t i;

	if (counts_all_cpus(document))
		run->has_all_cpus = run->host_has_all_cpus = true;
	json_array_foreach(ids, i, id) {
		char key[32];
		const json_t *earlier;

		snprintf(key, sizeof(key), "%d %lld", is_cpus, json_integer_value(id));
		earlier = json_object_get(run->host_targets, key);
		overlaps |= earlier && !json_equal(earlier, ids);
		json_object_set(run->host_targets, key, ids);
		json_object_set(is_cpus ? run->cpus : run->pids, key, id);
		run->host_has_some_cpus |= is_cpus;
	}
	if (!overlaps && !(is_cpus && run->host_has_all_cpus && run->host_has_some_cpus))
		return;
	run->has_overlap = true;
	add_rank_note(&run->notes, file,
		      "some %s are counted by another rank too, so the totals have them twice",
		      is_cpus ? "CPUs" : "processes");
}

static void finish_host(struct merged_stat *run)
{
	add_shared_rows(run);
	json_object_clear(run->host_targets);
	run->host_has_all_cpus = run->host_has_some_cpus = false;
}

static void note_end(struct merged_stat *run, const struct job_file *file, const json_t *document)
{
	int exit_code = (int)integer_in(document, "exit_code");
	const json_t *note;
	size_t i;

	run->is_cut_short[file - run->job.files] =
		json_is_true(json_object_get(document, "cut_short"));
	if (json_object_get(document, "running"))
		add_rank_note(&run->notes, file, "killed or still running, with %s",
			      has_counts(document) ? "the counts that were saved last" :
						     "no counts saved yet");
	if (exit_code)
		add_rank_note(&run->notes, file, "the command exited with status %d", exit_code);
	if (!run->exit_code && !run->signal) {
		run->exit_code = exit_code;
		run->signal = (int)integer_in(document, "signal");
	}
	json_array_foreach(json_object_get(document, "notes"), i, note)
		add_rank_note(&run->notes, file, "%s", json_string_value(note));
}

static char *add_rank(void *data, const struct job_file *file)
{
	struct merged_stat *run = data;
	char *error;
	json_t *document = read_stat_file(file, &error);

	if (!document && run->job.is_one_file)
		exit_with_text("cannot read %s: %s", file->path, error);
	if (!document)
		return error;
	if (!run->first && run->csv)
		print_stat_header(run->csv);
	if (!has_counts(run->first)) {
		json_decref(run->first);
		run->first = json_incref(document);
	}
	if (file->host != run->host)
		finish_host(run);
	run->host = file->host;
	run->has_parts |= json_object_get(document, "parts") != NULL;
	note_end(run, file, document);
	note_differences(run, file, document);
	note_target(run, file, document);
	if (has_counts(document))
		add_counts_of_rank(run, file, document);
	json_decref(document);
	return NULL;
}

void merge_stat_run(struct merged_stat *run, const struct job_source *source, FILE *csv)
{
	struct job *job = &run->job;

	*run = (struct merged_stat){
		.csv = csv,
		.notes.job = job,
		.cpus = json_object(),
		.pids = json_object(),
		.shared_rows = json_object(),
		.host_targets = json_object(),
	};
	open_job(job, source, JSON_SUFFIX, read_json_origin);
	if (!job->nr_files)
		exit_with_text("%s has no results of papi stat", job->path);
	run->times = allocate(job->nr_files, sizeof(*run->times));
	run->is_cut_short = allocate(job->nr_files, sizeof(bool));
	init_rank_axis(&run->axis, "rank", job->nr_files);
	for (int i = 0; i < job->nr_files; i++)
		place_on_axis(&run->axis, i, job->files[i].number);
	read_job_by_host(job, add_rank, run);
	/* A rank on its own shares nothing, and all its rows have been printed. */
	run->csv = job->nr_files > 1 ? csv : NULL;
	add_shared_rows(run);
}

void free_merged_stat(struct merged_stat *run)
{
	free_run_totals(&run->totals);
	free_rank_notes(&run->notes);
	free(run->times);
	free(run->is_cut_short);
	json_decref(run->cpus);
	json_decref(run->pids);
	json_decref(run->shared_rows);
	json_decref(run->host_targets);
	json_decref(run->first);
	close_job(&run->job);
}
