// SPDX-License-Identifier: BSD-3-Clause
/*
 * Summing the threads' logs by call path, while the threads keep recording.
 *
 * This takes two steps, because nothing may allocate memory under the output's lock: a signal
 * handler that has interrupted malloc() may be waiting for the saver, which needs that lock. The
 * first step finds each region's path, from the fields that need no lock. The second adds the values.
 */
#include "results.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "output.h"
#include "recorder_list.h"
#include "row.h"

/* A thread's log as the first step has found it. Regions that begin later are left out. */
struct indexed_log {
	const struct recorder *recorder;
	struct indexed_log *next;
	double cycle_nsec; /* NaN if it is not known */
	uint32_t nr_regions;
	struct path_sum *sums[]; /* by the id of a region */
};

struct builder {
	PAPIX_hl_results_t *results;
	void *by_path; /* a tree of tsearch() */
	size_t room; /* of the results' array of paths */
	struct indexed_log *logs;
	bool by_thread;
};

static int compare_paths(const void *a, const void *b)
{
	const PAPIX_hl_path_t *left = a, *right = b;

	return left->thread - right->thread	    ?:
		       left->parent - right->parent ?:
						      strcmp(left->name, right->name);
}

/* Returns the sum of @path, which is created if need be; or NULL if there is no memory. */
static struct path_sum *find_sum(struct builder *builder, const PAPIX_hl_path_t *path)
{
	struct path_sum **found = tfind(path, &builder->by_path, compare_paths), *sum;
	PAPIX_hl_results_t *results = builder->results;

	if (found)
		return *found;
	if ((size_t)results->nr_paths == builder->room) {
		struct path_sum **paths =
			reallocarray(results->paths, 2 * builder->room + 1, sizeof(void *));

		if (!paths)
			return NULL;
		results->paths = paths;
		builder->room += builder->room + 1;
	}
	sum = calloc(1, sizeof(*sum) + papi_plan.nr_events * sizeof(*sum->events));
	if (!sum)
		return NULL;
	sum->path = *path;
	sum->index = results->nr_paths;
	results->paths[results->nr_paths++] = sum;
	return tsearch(sum, &builder->by_path, compare_paths) ? sum : NULL;
}

static int index_log(struct builder *builder, const struct recorder *recorder)
{
	/* Pairs with the release in papi_log_append(). */
	uint32_t nr_regions = load_acquire(recorder->log.nr_regions);
	struct indexed_log *log = calloc(1, sizeof(*log) + nr_regions * sizeof(void *));
	struct log_cursor cursor;

	if (!log)
		return papi_fail_nomem();
	log->recorder = recorder;
	log->nr_regions = nr_regions;
	log->next = builder->logs;
	builder->logs = log;
	for (uint32_t id = 0; id < nr_regions; id++) {
		const struct region *region = id ? papi_log_next(&recorder->log, &cursor) :
						   papi_log_seek(&recorder->log, &cursor, 0);
		const struct path_sum *around =
			region->parent ? log->sums[region->parent->id] : NULL;
		const PAPIX_hl_path_t path = {
			.name = region->name,
			.parent = around ? around->index : -1,
			.thread = builder->by_thread ? (int)recorder->number : -1,
		};

		log->sums[id] = find_sum(builder, &path);
		if (!log->sums[id])
			return papi_fail_nomem();
	}
	return PAPI_OK;
}

static void add_entry(const struct cut_entry *entry, void *data)
{
	const struct indexed_log *log = data;
	struct path_sum *sum;

	if (!entry->row || entry->region->id >= log->nr_regions)
		return;
	sum = log->sums[entry->region->id];
	sum->has_several_threads |= sum->path.calls && sum->last_thread != log->recorder->number;
	sum->last_thread = log->recorder->number;
	sum->path.calls += entry->nr_calls;
	if (isnan(log->cycle_nsec))
		sum->path.seconds = NAN;
	else
		sum->path.seconds +=
			(double)papi_row_nsec(&papi_plan, entry->row, log->cycle_nsec) /
			NSEC_PER_SEC;
	papi_event_sums_add(sum->events, entry);
}

static void add_logs(void *first)
{
	double cycle_nsec = 0;

	if (papi_plan.time_from_cycles && !papi_cycle_length(&papi_plan.origin, &cycle_nsec))
		cycle_nsec = NAN;
	for (struct indexed_log *log = first; log; log = log->next) {
		log->cycle_nsec = cycle_nsec;
		papi_cut_for_each(log->recorder, ALL_ENTRIES, add_entry, log);
	}
}

/* The results own the sums that the tree points to. */
static void keep_sum(void *sum maybe_unused)
{
}

static int fill(PAPIX_hl_results_t *results, unsigned int flags)
{
	struct builder builder = { .results = results, .by_thread = flags & PAPIX_HL_BY_THREAD };
	const struct recorder *recorder = NULL;
	int err = PAPI_OK;

	results->nr_values = papi_plan.nr_events + papi_plan.counted.nr_metrics;
	while (!err && (recorder = papi_recorder_next(recorder)))
		err = index_log(&builder, recorder);
	if (!err)
		papi_output_inspect(add_logs, builder.logs);
	tdestroy(builder.by_path, keep_sum);
	for (struct indexed_log *log; (log = builder.logs); free(log))
		builder.logs = log->next;
	return err;
}

int PAPIX_hl_results_create(PAPIX_hl_results_t **results, unsigned int flags)
{
	int err;

	if (!results)
		return papi_fail_null();
	*results = NULL;
	if (flags & ~PAPIX_HL_BY_THREAD)
		return papi_failf(PAPI_EINVAL, "the flags %#x are not all known", flags);
	*results = calloc(1, sizeof(**results));
	if (!*results)
		return papi_fail_nomem();
	/* A forked child that has begun no region has only its parent's logs. */
	err = papi_output_has_begun() ? fill(*results, flags) : PAPI_OK;
	if (err) {
		PAPIX_hl_results_destroy(*results);
		*results = NULL;
	}
	return err;
}

void PAPIX_hl_results_destroy(PAPIX_hl_results_t *results)
{
	if (!results)
		return;
	while (results->nr_paths)
		free(results->paths[--results->nr_paths]);
	free(results->paths);
	free(results);
}

const PAPIX_hl_path_t *PAPIX_hl_results_path(const PAPIX_hl_results_t *results, int index)
{
	return results && index >= 0 && index < results->nr_paths ? &results->paths[index]->path :
								    NULL;
}
