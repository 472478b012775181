// SPDX-License-Identifier: BSD-3-Clause
/* Describing a job's account as a result of papi stat. */
#include <math.h>

#include "document.h"
#include "stat/result.h"
#include "summary.h"
#include "table.h"

/* If more of the time in user mode on a job's CPUs is not the job's, its counts are marked. */
#define MAX_FOREIGN_SHARE 0.01
/* The least share of its turns with which a multiplexed count is scaled up. */
#define MIN_SCALED_COVERAGE 0.9
/* A note says so if more of that time than this could not be checked for other processes. */
#define MAX_UNCHECKED_SHARE 0.1
/* The kernel gives each CPU's time in steps of this size. */
#define TICK_SECONDS 0.01

struct summary {
	const struct monitor *monitor;
	struct monitored_job *job;
	json_t *events, *definitions, *notes;
	bool *has_row; /* for each event of the catalog */
	bool is_disturbed;
};

static json_t *json_count(double count)
{
	return fabs(count) < 0x1p63 && count == floor(count) ? json_integer((json_int_t)count) :
							       json_number(count);
}

/*
 * A multiplexed event that has had its turns all through the job can be scaled up. The time in which
 * the monitor gave way is unlike the rest, so a count that lacks more stays as it is, as partial.
 */
static json_t *describe_tally(const struct summary *summary, int position)
{
	const struct catalog *catalog = &summary->monitor->catalog;
	const struct monitored_event *event = &catalog->events[position];
	struct account *account = &summary->job->account;
	const struct tally *tally = event_tally(account, position);
	double coverage = account->seconds > 0 ? 1 - tally->missed_seconds / account->seconds : 0;
	bool is_scaled = catalog->nr_turns > 1 && event->reach == REACH_CPU &&
			 !summary->job->was_shared &&
			 is_enough_coverage(catalog, event, coverage, MIN_SCALED_COVERAGE);
	bool is_whole = !tally->missed_seconds;
	json_t *row = json_pack("{so sn so sf sb sb ss sb}", "name", json_text(event->key), "count",
				"unit", json_text(event->unit), "coverage", fmax(coverage, 0),
				"exact", is_whole && coverage > 0 && !summary->is_disturbed,
				"partial", !is_whole && coverage > 0 && !is_scaled, "scope",
				"target", "level", event->is_level);

	if (coverage <= 0)
		json_object_set_new(row, "error",
				    json_string("the monitor was blind whenever the job ran"));
	else
		json_object_set_new(
			row, "count",
			json_count(is_scaled ? round(tally->total / coverage) : tally->total));
	return row;
}

/* Put 0 for the event @key in the formula of the row @definition. */
static void drop_term(json_t *definition, const char *key)
{
	char *term = format_text("{%s}", key);
	const char *formula, *found;

	while ((found = strstr(formula = text_in(definition, "formula"), term)))
		json_object_set_new(definition, "formula",
				    json_sprintf("%.*s0%s", (int)(found - formula), formula,
						 found + strlen(term)));
	free(term);
}

static void add_quantity(struct summary *summary, const struct quantity *quantity)
{
	const struct monitor *monitor = summary->monitor;
	struct account *account = &summary->job->account;
	json_t *definition;

	if (!applies_to_account(&monitor->node, account, &monitor->catalog, quantity))
		return;
	definition = json_copy(quantity->definition);
	for (int i = 0; i < quantity->nr_inputs; i++) {
		int input = quantity->inputs[i];
		const struct monitored_event *event = &monitor->catalog.events[input];

		if (is_elsewhere(&monitor->node, account, event->socket))
			drop_term(definition, event->key);
		else if (!summary->has_row[input])
			json_array_append_new(summary->events, describe_tally(summary, input));
		summary->has_row[input] |= !is_elsewhere(&monitor->node, account, event->socket);
	}
	if (definition)
		json_array_append_new(summary->definitions, definition);
}

static void add_note(const struct summary *summary, const char *text)
{
	json_array_append_new(summary->notes, json_string(text));
}

static void check_user_times(struct summary *summary)
{
	const struct monitored_job *job = summary->job;
	double noise = TICK_SECONDS * (1 + hwloc_bitmap_weight(job->account.cpus));
	double unchecked = job->unchecked_seconds + job->open_all_seconds;

	summary->is_disturbed =
		job->all_seconds - job->own_seconds > MAX_FOREIGN_SHARE * job->all_seconds + noise;
	if (job->was_shared)
		add_note(summary,
			 "the counts lack the time for which another job had the same CPUs");
	else if (summary->is_disturbed)
		json_array_append_new(
			summary->notes,
			json_sprintf(
				"the counts include other processes, which had %.0f%% of the time in user mode on the job's CPUs",
				100 * (1 - job->own_seconds / job->all_seconds)));
	else if (unchecked > MAX_UNCHECKED_SHARE * (unchecked + job->all_seconds) + noise)
		add_note(
			summary,
			"the counts include any other processes on the job's CPUs, whose share could not be checked");
}

static void explain_gaps(const struct summary *summary)
{
	bool has_gap = false;

	for (size_t i = 0; i < json_array_size(summary->events); i++) {
		const json_t *row = json_array_get(summary->events, i);

		has_gap |= json_is_true(json_object_get(row, "partial")) || text_in(row, "error");
	}
	if (has_gap && !summary->job->was_shared)
		add_note(
			summary,
			"the counts lack the time in which the job used the counters itself, or in which the monitor was stopped or had yet to find the job");
	if (!json_array_size(summary->events))
		add_note(summary, "the monitor could count no event for the job's CPUs");
}

static json_t *list_cpus(hwloc_const_bitmap_t cpus)
{
	json_t *list = json_array();

	for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
		json_array_append_new(list, json_integer(cpu));
	return list;
}

json_t *summarise_job(struct monitor *monitor, struct monitored_job *job)
{
	const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
	struct summary summary = {
		monitor,      job,	    json_array(),
		json_array(), json_array(), allocate(monitor->catalog.nr_events + 1, sizeof(bool)),
		false
	};
	json_t *document;

	/* A process that cannot be killed keeps its job running. */
	if (job->is_running)
		take_monitor_reading(monitor, job->account.cpus, monotonic_nsec());
	close_interval(&monitor->node, &job->account, &monitor->catalog);
	job->is_summarised = true;
	check_user_times(&summary);
	for (int i = 0; i < monitor->catalog.nr_quantities; i++)
		add_quantity(&summary, &monitor->catalog.quantities[i]);
	explain_gaps(&summary);
	document = json_pack("{ss so sb so so so si sf so}", "target", "job", "cpus",
			     list_cpus(job->account.cpus), "kernel", false, "backend",
			     json_text(PAPIX_backend(NULL)), "notes", summary.notes, "cpu",
			     json_text(hardware ? hardware->model_string : NULL), "node_cpus",
			     hwloc_bitmap_weight(monitor->node.account.cpus), "seconds",
			     job->account.seconds, "events", summary.events);
	set_stat_metrics(document, summary.definitions);
	json_decref(summary.definitions);
	free(summary.has_row);
	return document;
}
