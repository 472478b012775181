// SPDX-License-Identifier: BSD-3-Clause
/*
 * Writing the region report as JSON, in upstream PAPI's format.
 *
 * Programs that read that format need every member of "regions" to have the same fields, all of
 * them integers, but they ignore keys outside "regions". So whatever kpapi adds, such as coverages
 * and incomplete regions, goes into separate sections, keyed by the regions' ids.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "recorder_list.h"
#include "report.h"

#define FORMAT_VERSION "1"
#define COVERAGE_UNIT 1000000

struct report {
	struct json *json;
	const struct report_header *header;
	enum selection selection;
	double cycle_nsec;
};

/* Write one value of @row under @key. @event is NULL for the cycles and the real time. */
typedef void value_fn(struct report *report, const char *key, const struct planned_event *event,
		      const long long *row);

static bool is_multiplexed(const struct planned_event *event)
{
	return papi_plan.sets[event->set_index].multiplexed;
}

static void put_cycles(struct report *report, const char *key,
		       const struct planned_event *event maybe_unused, const long long *row)
{
	papi_json_integer(report->json, key, row[COLUMN_CYCLES]);
}

static void put_nsec(struct report *report, const char *key,
		     const struct planned_event *event maybe_unused, const long long *row)
{
	papi_json_integer(report->json, key, papi_row_nsec(&papi_plan, row, report->cycle_nsec));
}

static void put_count(struct report *report, const char *key, const struct planned_event *event,
		      const long long *row)
{
	if (event->is_double || papi_row_coverage(&papi_plan, row, event) < 1)
		papi_json_rounded(report->json, key, papi_row_value(&papi_plan, row, event));
	else if (event->is_unsigned)
		papi_json_unsigned(report->json, key, row[event->column]);
	else
		papi_json_integer(report->json, key, row[event->column]);
}

/* "0" means never counted and "1" means exact, so no other coverage is rounded to either. */
static void put_coverage(struct report *report, const char *key, const struct planned_event *event,
			 const long long *row)
{
	double coverage = papi_row_coverage(&papi_plan, row, event);
	char text[16];

	if (coverage <= 0 || coverage >= 1) {
		papi_json_integer(report->json, key, coverage > 0);
		return;
	}
	snprintf(text, sizeof(text), "0.%06d", (int)(coverage * COVERAGE_UNIT) ?: 1);
	papi_json_text(report->json, key, text);
}

static void put_double(struct report *report, const char *key, const struct planned_event *event,
		       const long long *row)
{
	papi_json_double(report->json, key, papi_as_double(row[event->column]));
}

static void put_with_snapshots(struct report *report, const struct cut_entry *entry,
			       const char *name, const struct planned_event *event, value_fn *put)
{
	const struct snapshot *snapshot = NULL;
	unsigned long number = 0;
	char key[32];

	papi_json_open(report->json, name);
	put(report, "region_value", event, entry->row);
	while ((snapshot = papi_entry_next_snapshot(entry, snapshot))) {
		snprintf(key, sizeof(key), "read_%lu", ++number);
		put(report, key, event, snapshot->row);
	}
	papi_json_close(report->json);
}

/* Write an entry's value, or, if it has snapshots, an object with the value and each snapshot's. */
static force_inline void put_values(struct report *report, const struct cut_entry *entry,
				    const char *name, const struct planned_event *event,
				    value_fn *put)
{
	if (entry->last_snapshot)
		put_with_snapshots(report, entry, name, event, put);
	else
		put(report, name, event, entry->row);
}

static void put_entry(struct report *report, const struct cut_entry *entry)
{
	const struct region *parent = entry->region->parent;
	struct json *json = report->json;

	papi_json_open_numbered(json, entry->id);
	papi_json_text(json, "name", entry->region->name);
	papi_json_integer(json, "parent_region_id", parent ? parent->id : -1LL);
	if (entry->reason)
		papi_json_text(json, "reason", entry->reason);
	if (papi_plan.totals)
		papi_json_integer(json, "region_count", entry->nr_calls);
	if (entry->row) {
		put_values(report, entry, "cycles", NULL, put_cycles);
		put_values(report, entry, "real_time_nsec", NULL, put_nsec);
	}
	for (int i = 0; entry->row && i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];

		if (!entry->reason || papi_entry_has_value(entry, event))
			put_values(report, entry, event->key, event, put_count);
	}
	papi_json_close(json);
}

static void put_if_complete(const struct cut_entry *entry, void *report)
{
	if (!entry->reason)
		put_entry(report, entry);
}

static void put_if_incomplete(const struct cut_entry *entry, void *report)
{
	if (entry->reason)
		put_entry(report, entry);
}

/* Write one entry of the "coverage" or the "unrounded" section, as @put decides. */
static void put_details(struct report *report, const struct cut_entry *entry, value_fn *put)
{
	if (!entry->row)
		return;
	papi_json_open_numbered(report->json, entry->id);
	for (int i = 0; i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];
		bool applies = put == put_double ? event->is_double : is_multiplexed(event);

		if (applies && papi_entry_has_value(entry, event))
			put_values(report, entry, event->key, event, put);
	}
	papi_json_close(report->json);
}

static void put_coverages(const struct cut_entry *entry, void *report)
{
	put_details(report, entry, put_coverage);
}

static void put_doubles(const struct cut_entry *entry, void *report)
{
	put_details(report, entry, put_double);
}

static void put_within(const struct cut_entry *entry, void *data)
{
	struct report *report = data;

	if (entry->region->within)
		papi_json_numbered_integer(report->json, entry->id, entry->region->within - 1);
}

static void put_section(struct report *report, const struct recorder *recorder, const char *key,
			entry_fn *put)
{
	papi_json_open(report->json, key);
	papi_cut_for_each(recorder, report->selection, put, report);
	papi_json_close(report->json);
}

static void put_thread(struct report *report, const struct recorder *recorder)
{
	bool has_estimates = false, has_doubles = false;
	struct json *json = report->json;

	for (int i = 0; i < papi_plan.nr_events; i++) {
		has_estimates |= is_multiplexed(&papi_plan.events[i]);
		has_doubles |= papi_plan.events[i].is_double;
	}
	papi_json_open_numbered(json, recorder->number);
	put_section(report, recorder, "regions", put_if_complete);
	put_section(report, recorder, "incomplete_regions", put_if_incomplete);
	if (has_estimates)
		put_section(report, recorder, "coverage", put_coverages);
	if (has_doubles)
		put_section(report, recorder, "unrounded", put_doubles);
	if (recorder->number)
		put_section(report, recorder, "within", put_within);
	if (recorder->cut.mismatch)
		papi_json_text(json, "error", recorder->cut.mismatch);
	if (recorder->cut.uncounted)
		papi_json_text(json, "uncounted", recorder->cut.uncounted);
	papi_json_integer(json, "tid", recorder->tid);
	papi_json_close(json);
}

static void put_threads(struct report *report)
{
	const struct recorder *recorder = NULL;

	papi_json_open(report->json, "threads");
	while ((recorder = papi_recorder_next(recorder))) {
		if (recorder->cut.nr_regions &&
		    (report->selection == ALL_ENTRIES || papi_cut_has_changed(recorder)))
			put_thread(report, recorder);
	}
	papi_json_close(report->json);
}

/* Also finds the length of a cycle, for the times that follow. */
static void put_time_source(struct report *report)
{
	const char *source = "clock";

	if (papi_plan.time_from_cycles) {
		bool is_reliable = papi_cycle_length(&papi_plan.origin, &report->cycle_nsec);

		source = is_reliable && !report->header->distrusts_cycles ? "cycles" :
									    "unreliable cycles";
	}
	papi_json_text(report->json, "real_time_source", source);
}

/* relatives.c reads "host" and "pid" back, so they come before any text of unbounded length. */
static void put_process(struct json *json, const struct launch *launch)
{
	if (launch->rank >= 0)
		papi_json_integer(json, "rank", launch->rank);
	if (launch->size)
		papi_json_integer(json, "size", launch->size);
	papi_json_text(json, "host", launch->host);
	papi_json_integer(json, "pid", getpid());
	if (*launch->job)
		papi_json_text(json, "job", launch->job);
	papi_json_integer(json, "start_nsec",
			  launch->start.tv_sec * NSEC_PER_SEC + launch->start.tv_nsec);
	papi_json_text(json, "program", papi_plan.program);
	papi_json_text(json, "command", papi_plan.command);
	papi_json_integer(json, "node_cpus", papi_plan.nr_cpus);
}

/* The run's ID must be within the first RUN_HEAD_SIZE bytes of the file. */
static void put_own_header(struct report *report)
{
	struct json *json = report->json;

	papi_json_open(json, "kpapi");
	papi_json_text(json, "format_version", FORMAT_VERSION);
	papi_json_text(json, "run", report->header->run);
	put_time_source(report);
	put_process(json, &report->header->launch);
	if (report->header->cut_short)
		papi_json_text(json, "cut_short", report->header->cut_short);
	if (papi_plan.totals)
		papi_json_text(json, "totals", "true");
	papi_json_open(json, "dropped_events");
	for (int i = 0; i < papi_plan.nr_dropped; i++) {
		papi_json_open_numbered(json, i);
		papi_json_text(json, "name", papi_plan.dropped[i].name);
		papi_json_text(json, "reason", papi_plan.dropped[i].reason);
		papi_json_close(json);
	}
	papi_json_close(json);
	papi_json_close(json);
}

static void put_definition(struct json *json, const struct planned_event *event)
{
	static const char *const scopes[] = {
		[PAPIX_SCOPE_NODE] = "node",
		[PAPIX_SCOPE_PROCESS] = "process",
		[PAPIX_SCOPE_THREAD] = "thread",
	};
	const struct planned_set *set = &papi_plan.sets[event->set_index];

	papi_json_open(json, event->key);
	papi_json_text(json, "component", set->component_name);
	papi_json_text(json, "type", event->instant ? "instant" : "delta");
	if (set->multiplexed)
		papi_json_text(json, "multiplexed", "true");
	if (event->is_double)
		papi_json_text(json, "rounded", "true");
	if (event->is_for_metrics)
		papi_json_text(json, "for_metrics", "true");
	papi_json_text(json, "scope", scopes[set->scope]);
	papi_json_close(json);
}

static void put_unless_empty(struct json *json, const char *key, const char *text)
{
	if (text && *text)
		papi_json_text(json, key, text);
}

/* A report has each formula as it is for this CPU, since it is often read on another machine. */
static void put_metric_definition(struct json *json, const struct meter_metric *planned)
{
	const PAPIX_metric_t *metric = &planned->metric;

	papi_json_open(json, metric->name);
	papi_json_text(json, "group", metric->group);
	put_unless_empty(json, "reason", planned->reason);
	put_unless_empty(json, "formula", planned->reason ? NULL : metric->formula);
	put_unless_empty(json, "unit", metric->unit);
	put_unless_empty(json, "description", metric->description);
	put_unless_empty(json, "advice", metric->advice);
	put_unless_empty(json, "parent", metric->parent);
	put_unless_empty(json, "sample", metric->sample);
	if (*metric->advice)
		papi_json_double(json, "threshold", metric->threshold);
	papi_json_close(json);
}

static void put_header(struct report *report)
{
	struct json *json = report->json;

	papi_json_text(json, "papi_version", papi_plan.version);
	put_own_header(report);
	papi_json_text(json, "cpu_info", papi_plan.cpu_model);
	papi_json_integer(json, "max_cpu_rate_mhz", papi_plan.max_mhz);
	papi_json_integer(json, "min_cpu_rate_mhz", papi_plan.min_mhz);
	papi_json_open(json, "event_definitions");
	for (int i = 0; i < papi_plan.nr_events; i++)
		put_definition(json, &papi_plan.events[i]);
	papi_json_close(json);
	if (!papi_plan.counted.nr_metrics)
		return;
	papi_json_open(json, "metric_definitions");
	for (int i = 0; i < papi_plan.counted.nr_metrics; i++)
		put_metric_definition(json, &papi_plan.counted.metrics[i]);
	papi_json_close(json);
}

void papi_report_put_whole(struct json *json, const struct report_header *header)
{
	struct report report = { .json = json, .header = header, .selection = ALL_ENTRIES };

	put_header(&report);
	put_threads(&report);
}

void papi_report_put_header(struct json *json, const struct report_header *header)
{
	put_header(&(struct report){ .json = json, .header = header });
}

void papi_report_put_changes(struct json *json, const struct report_header *header)
{
	struct report report = {
		.json = json,
		.header = header,
		.selection = papi_plan.totals ? ALL_ENTRIES : CHANGED_ENTRIES,
	};

	papi_json_open(json, "kpapi");
	put_time_source(&report);
	papi_json_close(json);
	put_threads(&report);
}
