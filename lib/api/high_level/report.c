// SPDX-License-Identifier: BSD-3-Clause
/*
 * Writing the region report as JSON, in upstream PAPI's format.
 *
 * Programs that read that format need every member of "regions" to have the same fields, all of
 * them integers, but they ignore keys outside "regions". So whatever kpapi adds, such as coverages
 * and incomplete regions, goes into separate sections, keyed by the regions' ids.
 */
#include <locale.h>
#include <stdlib.h>

#include "events/counters.h"
#include "base/error.h"
#include "json.h"
#include "report.h"

#define FORMAT_VERSION "1"
#define COVERAGE_UNIT 1000000

struct report {
	struct json json;
	const struct plan *plan;
	double cycle_nsec;
	bool has_estimates, has_doubles;

	/*
	 * The log that is being written. Its thread may still be running, so the number of regions
	 * and which of them are closed are copied once, and all sections agree.
	 */
	const struct log *log;
	uint32_t nr_regions;
	bool *closed;
};

/* Write one value of @row under @key. @event is NULL for the cycles and the real time. */
typedef void value_fn(struct report *report, const char *key, const struct planned_event *event,
		      const long long *row);
typedef void region_fn(struct report *report, const struct region *region);

static double as_double(long long bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static bool is_multiplexed(const struct report *report, const struct planned_event *event)
{
	return report->plan->sets[event->set_index].multiplexed;
}

static double coverage_of(const long long *totals)
{
	if (!totals[MPX_MISSED_NSEC])
		return 1;
	return (double)(totals[MPX_ENABLED_NSEC] - totals[MPX_MISSED_NSEC]) /
	       (double)totals[MPX_ENABLED_NSEC];
}

static void put_cycles(struct report *report, const char *key,
		       const struct planned_event *event maybe_unused, const long long *row)
{
	papi_json_number(&report->json, key, "%lld", row[COLUMN_CYCLES]);
}

static void put_nsec(struct report *report, const char *key,
		     const struct planned_event *event maybe_unused, const long long *row)
{
	papi_json_number(&report->json, key, "%lld",
			 report->plan->time_from_cycles ?
				 (long long)((double)row[COLUMN_CYCLES] * report->cycle_nsec) :
				 row[COLUMN_NSEC]);
}

static void put_count(struct report *report, const char *key, const struct planned_event *event,
		      const long long *row)
{
	const long long *value = row + event->column;
	double coverage = is_multiplexed(report, event) ? coverage_of(value) : 1;

	if (event->is_double)
		papi_json_number(&report->json, key, "%.0f", as_double(*value));
	else if (coverage < 1)
		papi_json_number(&report->json, key, "%.0f",
				 coverage > 0 ? (double)*value / coverage : 0);
	else
		papi_json_number(&report->json, key, event->is_unsigned ? "%llu" : "%lld", *value);
}

/* "0" means never counted and "1" means exact, so no other coverage is rounded to either. */
static void put_coverage(struct report *report, const char *key, const struct planned_event *event,
			 const long long *row)
{
	double coverage = coverage_of(row + event->column);
	int units = (int)(coverage * COVERAGE_UNIT);

	if (coverage <= 0 || coverage >= 1)
		papi_json_text(&report->json, key, coverage > 0 ? "1" : "0");
	else
		papi_json_number(&report->json, key, "0.%06d", units ?: 1);
}

static void put_double(struct report *report, const char *key, const struct planned_event *event,
		       const long long *row)
{
	papi_json_number(&report->json, key, "%.17g", as_double(row[event->column]));
}

static const struct snapshot *next_snapshot(const struct region *region,
					    const struct snapshot *snapshot)
{
	if (snapshot == region->last_snapshot)
		return NULL;
	return (snapshot ?: region->last_snapshot)->next;
}

/* Write a region's value, or, if it has snapshots, an object with the value and each snapshot's. */
static void put_metric(struct report *report, const struct region *region, const char *name,
		       const struct planned_event *event, value_fn *put)
{
	const struct snapshot *snapshot = NULL;
	unsigned long number = 0;
	char key[32];

	if (!region->last_snapshot) {
		put(report, name, event, region->row);
		return;
	}
	papi_json_open(&report->json, name);
	put(report, "region_value", event, region->row);
	while ((snapshot = next_snapshot(region, snapshot))) {
		snprintf(key, sizeof(key), "read_%lu", ++number);
		put(report, key, event, snapshot->row);
	}
	papi_json_close(&report->json);
}

static bool is_number(const struct planned_event *event, const long long *row)
{
	long long value = row[event->column];

	return value != NO_NUMBER && (!event->is_double || __builtin_isfinite(as_double(value)));
}

static bool has_value(const struct region *region, const struct planned_event *event)
{
	const struct snapshot *snapshot = NULL;

	if (region->lost & 1U << event->set_index)
		return false;
	while ((snapshot = next_snapshot(region, snapshot))) {
		if (!is_number(event, snapshot->row))
			return false;
	}
	return is_number(event, region->row);
}

static bool is_complete(const struct report *report, const struct region *region)
{
	if (!report->closed[region->id])
		return false;
	for (int i = 0; i < report->plan->nr_events; i++) {
		if (!has_value(region, &report->plan->events[i]))
			return false;
	}
	return true;
}

static void put_region(struct report *report, const struct region *region, const char *reason)
{
	struct json *json = &report->json;

	papi_json_open_numbered(json, region->id);
	papi_json_text(json, "name", region->name);
	papi_json_number(json, "parent_region_id", "%lld",
			 region->parent ? region->parent->id : -1LL);
	if (reason)
		papi_json_text(json, "reason", reason);
	if (report->closed[region->id]) {
		put_metric(report, region, "cycles", NULL, put_cycles);
		put_metric(report, region, "real_time_nsec", NULL, put_nsec);
		for (int i = 0; i < report->plan->nr_events; i++) {
			const struct planned_event *event = &report->plan->events[i];

			if (has_value(region, event))
				put_metric(report, region, event->key, event, put_count);
		}
	}
	papi_json_close(json);
}

static void put_if_complete(struct report *report, const struct region *region)
{
	if (is_complete(report, region))
		put_region(report, region, NULL);
}

static void put_if_incomplete(struct report *report, const struct region *region)
{
	if (!report->closed[region->id])
		put_region(report, region, "the region was never ended");
	else if (region->lost)
		put_region(report, region, report->log->losses[region->loss]);
	else if (!is_complete(report, region))
		put_region(report, region,
			   "a value is not a finite number, or its sde event was not registered");
}

/* Write one region of the "coverage" or the "unrounded" section, as @put decides. */
static void put_details(struct report *report, const struct region *region, value_fn *put)
{
	if (!report->closed[region->id])
		return;
	papi_json_open_numbered(&report->json, region->id);
	for (int i = 0; i < report->plan->nr_events; i++) {
		const struct planned_event *event = &report->plan->events[i];
		bool applies = put == put_double ? event->is_double : is_multiplexed(report, event);

		if (applies && has_value(region, event))
			put_metric(report, region, event->key, event, put);
	}
	papi_json_close(&report->json);
}

static void put_coverages(struct report *report, const struct region *region)
{
	put_details(report, region, put_coverage);
}

static void put_doubles(struct report *report, const struct region *region)
{
	put_details(report, region, put_double);
}

static void note_if_closed(struct report *report, const struct region *region)
{
	/* Pairs with the release in papi_log_close(). */
	report->closed[region->id] = load_acquire(region->closed);
}

static void for_each_region(struct report *report, region_fn *visit)
{
	const struct region *region = NULL;
	const struct chunk *chunk = NULL;

	for (uint32_t id = 0; id < report->nr_regions; id++) {
		region = papi_log_next(report->log, &chunk, region);
		visit(report, region);
	}
}

static void put_section(struct report *report, const char *key, region_fn *put)
{
	papi_json_open(&report->json, key);
	for_each_region(report, put);
	papi_json_close(&report->json);
}

static int put_thread(struct report *report, const struct log *log, unsigned long number)
{
	/* Pairs with the release in fail_mismatch(). */
	const char *mismatch = load_acquire(log->mismatch);

	report->log = log;
	/* Pairs with the release in papi_log_open(). */
	report->nr_regions = load_acquire(log->nr_regions);
	report->closed = calloc(report->nr_regions, sizeof(*report->closed));
	if (!report->closed)
		return papi_fail_nomem();
	for_each_region(report, note_if_closed);

	papi_json_open_numbered(&report->json, number);
	put_section(report, "regions", put_if_complete);
	put_section(report, "incomplete_regions", put_if_incomplete);
	if (report->has_estimates)
		put_section(report, "coverage", put_coverages);
	if (report->has_doubles)
		put_section(report, "unrounded", put_doubles);
	if (mismatch)
		papi_json_text(&report->json, "error", mismatch);
	papi_json_close(&report->json);
	free(report->closed);
	return PAPI_OK;
}

/* The run's id must be within the report's first 256 bytes, where output.c looks for it. */
static void put_own_header(struct report *report, const char *run)
{
	const struct plan *plan = report->plan;
	struct json *json = &report->json;
	const char *source = "clock";

	if (plan->time_from_cycles)
		source = papi_cycle_length(&plan->origin, &report->cycle_nsec) ?
				 "cycles" :
				 "unreliable cycles";
	papi_json_open(json, "kpapi");
	papi_json_text(json, "format_version", FORMAT_VERSION);
	papi_json_text(json, "run", run);
	papi_json_text(json, "real_time_source", source);
	papi_json_open(json, "dropped_events");
	for (int i = 0; i < plan->nr_dropped; i++) {
		papi_json_open_numbered(json, i);
		papi_json_text(json, "name", plan->dropped[i].name);
		papi_json_text(json, "reason", plan->dropped[i].reason);
		papi_json_close(json);
	}
	papi_json_close(json);
	papi_json_close(json);
}

static void put_header(struct report *report, const char *run)
{
	int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);
	const struct plan *plan = report->plan;
	struct json *json = &report->json;

	papi_json_number(json, "papi_version", "%d.%d.%d.%d", PAPI_VERSION_MAJOR(version),
			 PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
			 PAPI_VERSION_INCREMENT(version));
	put_own_header(report, run);
	papi_json_text(json, "cpu_info", plan->cpu_model);
	papi_json_number(json, "max_cpu_rate_mhz", "%d", plan->max_mhz);
	papi_json_number(json, "min_cpu_rate_mhz", "%d", plan->min_mhz);

	papi_json_open(json, "event_definitions");
	for (int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];

		papi_json_open(json, event->key);
		papi_json_text(json, "component", plan->sets[event->set_index].component_name);
		papi_json_text(json, "type", event->instant ? "instant" : "delta");
		if (is_multiplexed(report, event))
			papi_json_text(json, "multiplexed", "true");
		if (event->is_double)
			papi_json_text(json, "rounded", "true");
		papi_json_close(json);
		report->has_estimates |= is_multiplexed(report, event);
		report->has_doubles |= event->is_double;
	}
	papi_json_close(json);
}

static int put_report(struct report *report, const struct recorder *recorder, const char *run)
{
	unsigned long nr_threads = 0;
	int err = PAPI_OK;

	papi_json_open(&report->json, NULL);
	put_header(report, run);
	papi_json_open(&report->json, "threads");
	for (; recorder && !err; recorder = recorder->next) {
		/* Pairs with the release in papi_log_open(). */
		if (load_acquire(recorder->log.nr_regions))
			err = put_thread(report, &recorder->log, nr_threads++);
	}
	papi_json_close(&report->json);
	papi_json_close(&report->json);
	return err;
}

int papi_report_write(FILE *file, const struct recorder *recorders, const char *run)
{
	struct report report = { .json.file = file, .plan = &papi_plan };
	/* Use the C locale, because the program's locale may have a decimal comma. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous;
	int err;

	if (!plain)
		return papi_fail_nomem();
	previous = uselocale(plain);
	flockfile(file);
	err = put_report(&report, recorders, run);
	funlockfile(file);
	uselocale(previous);
	freelocale(plain);
	return err;
}
