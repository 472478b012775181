// SPDX-License-Identifier: BSD-3-Clause
/*
 * The region calls: PAPI_hl_region_begin(), PAPI_hl_read(), PAPI_hl_region_end() and
 * PAPI_hl_stop(). A thread's event sets keep running between regions. A begin stores a row of
 * readings in the thread's log, and the end replaces that row by the differences.
 *
 * With a simple plan, a begin or an end takes no lock, and makes no system call unless PAPI_read()
 * does. Everything else goes to begin_slowly() and end_slowly().
 */
#include <stdio.h>

#include "base/state.h"
#include "base/error.h"
#include "base/printable.h"
#include "recorder.h"
#include "sets/handle.h"
#include "sets/timers.h"
#include "shared.h"

/*
 * A set that does not start is tried again at the next begins. After a few failures, ever more
 * begins pass between two tries, because a try can cost a thousand times as much as a begin.
 */
#define PROMPT_RETRIES 8
#define MAX_PAUSE_SHIFT 10

static unsigned int all_sets(void)
{
	return (1U << papi_plan.nr_sets) - 1;
}

/* Does the thread have a recorder that no shutdown or fork has made stale? */
static force_inline bool is_current(const struct recorder *recorder)
{
	return recorder && recorder->sets.generation == papi_generation();
}

static force_inline void read_clocks(long long *row)
{
	row[COLUMN_CYCLES] = papi_real_cycles();
	if (!papi_plan.time_from_cycles)
		row[COLUMN_NSEC] = PAPI_get_real_nsec();
}

/* PAPI_read() of the only set of a simple plan, whose handle is known to be valid. */
static force_inline int read_directly(const struct recorder *recorder, long long *row)
{
	const struct handle *entry = papi_handle_entry(recorder->sets.handles[0]);
	long long *values = row + papi_plan.sets[0].column;

	if (likely(papi_handle_is_run_by_caller(entry)))
		return entry->read(entry, values);
	return PAPI_read(recorder->sets.handles[0], values);
}

/* If an event has no value in @row, the open regions lose that event, and keep the others. */
static void note_missing_values(struct recorder *recorder, int index, const long long *row)
{
	char cause[ERROR_MESSAGE_SIZE];

	for (int i = 0; i < papi_plan.nr_events && recorder->log.innermost; i++) {
		const struct planned_event *event = &papi_plan.events[i];

		if (event->set_index != index || row[event->column] != NO_NUMBER)
			continue;
		snprintf(cause, sizeof(cause), "%.100s has no value: %.390s", event->key,
			 papi_last_message());
		papi_log_lose_event(&recorder->log, event->instant ? -1 : event->column, cause);
	}
}

/*
 * Read all running sets into @row. A set whose read fails is stopped, and the open regions are
 * marked as having lost its counts. Returns the last error, or PAPI_OK.
 */
static int read_sets(struct recorder *recorder, long long *row)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_sets; i++) {
		int err;

		if (!(recorder->sets.running & 1U << i))
			continue;
		err = papi_thread_sets_read(&recorder->sets, i, row);
		if (!err) {
			note_missing_values(recorder, i, row);
			continue;
		}
		papi_log_lose(&recorder->log, 1U << i, papi_last_message());
		papi_thread_sets_stop(&recorder->sets, i);
		recorder->fast_path = false;
		result = err;
	}
	return result;
}

static void stop_sets(struct recorder *recorder)
{
	papi_log_lose(
		&recorder->log, recorder->sets.running,
		"the thread gave up its counters while the region was open, by PAPI_hl_stop() or a rate call");
	for (int i = 0; i < papi_plan.nr_sets; i++)
		papi_thread_sets_stop(&recorder->sets, i);
	recorder->fast_path = false;
}

/* Keep the last error as the reason why a set is not running. Returns false for lack of memory. */
static bool note_start_failure(struct recorder *recorder)
{
	recorder->start_failure = papi_log_keep(&recorder->log, papi_last_message());
	return recorder->start_failure;
}

/*
 * Start the sets that are not running. Returns the last error, or PAPI_OK; but at once returns an
 * error after which the program can do something and begin again.
 */
static int start_sets(struct recorder *recorder)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_sets; i++) {
		int err;

		if (recorder->sets.running & 1U << i)
			continue;
		papi_rates_yield();
		err = papi_thread_sets_start(&recorder->sets, i);
		if (err == PAPI_EISRUN || err == PAPI_ENOMEM)
			return err;
		if (err && !note_start_failure(recorder))
			return PAPI_ENOMEM;
		result = err ?: result;
	}
	recorder->ever_started |= recorder->sets.running;
	/* Pairs with the acquire in cut.c. */
	store_release(recorder->log.uncounted,
		      recorder->ever_started == all_sets() ? NULL : recorder->start_failure);
	recorder->fast_path = papi_plan.simple && !result && !recorder->sets.left_out;
	return result;
}

static void plan_next_start(struct recorder *recorder)
{
	unsigned int shift;

	recorder->nr_failed_starts =
		recorder->sets.running == all_sets() ? 0 : recorder->nr_failed_starts + 1;
	if (recorder->nr_failed_starts <= PROMPT_RETRIES)
		return;
	shift = recorder->nr_failed_starts - PROMPT_RETRIES;
	recorder->pause = 1U << (shift < MAX_PAUSE_SHIFT ? shift : MAX_PAUSE_SHIFT);
}

static int check_recording(const struct recorder *recorder)
{
	if (!recorder)
		return papi_fail(PAPI_EMISC, "this thread has begun no region");
	if (recorder->log.mismatch)
		return papi_failf(PAPI_EMISC, "this thread records no more regions, since %s",
				  recorder->log.mismatch);
	return PAPI_OK;
}

/* Find the place in the log for a call of @name. Returns NULL if there is no memory. */
static force_inline struct region *place_region(struct recorder *recorder, const char *name)
{
	if (papi_plan.totals)
		return papi_totals_find(&recorder->paths, &recorder->log, name);
	return papi_log_reserve(&recorder->log, name);
}

static force_inline void open_region(struct recorder *recorder, struct region *region)
{
	if (!papi_plan.totals)
		papi_log_append(&recorder->log, region);
	papi_log_enter(&recorder->log, region);
}

/* Start what is not running, and take the readings for the begin of @region. */
static int take_first_readings(struct recorder *recorder, struct region *region)
{
	bool may_start = !recorder->pause;

	recorder->pause -= !may_start;
	/* If a read finds that counts were lost earlier, the second attempt restarts that set. */
	for (int attempt = 0; attempt < 2; attempt++) {
		int err = may_start && !recorder->fast_path ? start_sets(recorder) : PAPI_OK;

		if (err == PAPI_EISRUN || err == PAPI_ENOMEM)
			return err;
		read_clocks(region->row);
		if (!read_sets(recorder, region->row))
			break;
		if (!note_start_failure(recorder))
			return PAPI_ENOMEM;
	}
	if (may_start)
		plan_next_start(recorder);
	return PAPI_OK;
}

static out_of_line int begin_slowly(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;
	int err;

	if (!name)
		return papi_fail_null();
	if (!is_current(recorder) || !recorder->is_registered ||
	    (recorder->sets.running != all_sets() && !recorder->pause)) {
		err = papi_recorder_prepare();
		if (err)
			return err;
		recorder = papi_own_recorder;
	}
	err = check_recording(recorder);
	if (err)
		return err;
	region = place_region(recorder, name);
	if (!region)
		return PAPI_ENOMEM;
	err = take_first_readings(recorder, region);
	if (err && !region->parent) {
		stop_sets(recorder);
		return err;
	}
	/*
	 * A region whose sets are not all running still has its time and the other sets. A nested
	 * region is opened after any error, so that the program's ends still match the open regions.
	 */
	open_region(recorder, region);
	if (recorder->sets.running != all_sets())
		papi_log_lose(&recorder->log, all_sets() & ~recorder->sets.running,
			      err || !recorder->start_failure ? papi_last_message() :
								recorder->start_failure);
	return PAPI_OK;
}

int PAPI_hl_region_begin(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;

	if (unlikely(!is_current(recorder) || !recorder->fast_path || !name))
		return begin_slowly(name);
	region = place_region(recorder, name);
	if (unlikely(!region))
		return PAPI_ENOMEM;
	read_clocks(region->row);
	if (unlikely(read_directly(recorder, region->row)))
		return begin_slowly(name);
	open_region(recorder, region);
	return PAPI_OK;
}

/* The checks before a read or an end. On success, papi_own_recorder is up to date. */
static int enter(const char *name)
{
	int err = name ? PAPI_OK : papi_fail_null();

	if (!err && papi_own_recorder && !is_current(papi_own_recorder))
		err = papi_recorder_refresh();
	return err ?: check_recording(papi_own_recorder);
}

static bool is_innermost(const struct recorder *recorder, const char *name)
{
	return recorder->log.innermost && papi_same_name(recorder->log.innermost->name, name);
}

/* Store in @recorder->now the values of the open @region since its begin. */
static void measure(struct recorder *recorder, const struct region *region)
{
	read_sets(recorder, recorder->now);
	read_clocks(recorder->now);
	papi_row_subtract(&papi_plan, recorder->now, region->row);
}

/* Copy the result of measure() to @row. Fails if the region has lost counts. */
static int deliver(const struct recorder *recorder, const struct region *region, long long *row)
{
	memcpy(row, recorder->now, papi_plan.nr_columns * sizeof(*row));
	return region->lost ? papi_fail(PAPI_ECLOST, recorder->log.losses[region->loss]) : PAPI_OK;
}

/*
 * An end does not match the innermost open region, so it is unknown which region a later end means.
 * The thread records nothing more, but the regions that it has closed are reported.
 */
static int fail_mismatch(struct recorder *recorder, const char *name)
{
	struct log *log = &recorder->log;

	if (log->innermost)
		papi_failf(PAPI_EINVAL,
			   "\"%s\" was ended while \"%s\" was the innermost open region", name,
			   log->innermost->name);
	else
		papi_failf(PAPI_EINVAL, "\"%s\" was ended while no region was open", name);
	papi_plan_say(&papi_plan, "Error: %s", papi_last_message());
	/* Pairs with the acquire in cut.c. */
	store_release(log->mismatch, papi_log_keep(log, papi_last_message()));
	stop_sets(recorder);
	return PAPI_EINVAL;
}

static out_of_line int end_slowly(const char *name)
{
	struct recorder *recorder;
	struct region *region;
	int err = enter(name);

	if (err)
		return err;
	recorder = papi_own_recorder;
	region = recorder->log.innermost;
	/* A forked child is ending a region that its parent began. */
	if (!region && recorder->nr_inherited) {
		recorder->nr_inherited--;
		return PAPI_OK;
	}
	if (!is_innermost(recorder, name))
		return fail_mismatch(recorder, name);
	measure(recorder, region);
	err = deliver(recorder, region, region->row);
	if (!papi_plan.totals) {
		papi_log_close(&recorder->log, region);
		return err;
	}
	papi_log_leave(&recorder->log, region);
	return papi_totals_add_checked(&recorder->log, region, region->row) ?: err;
}

int PAPI_hl_region_end(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;

	/* Read the counters first, so that the rest of this call is not counted in the region. */
	if (unlikely(!is_current(recorder) || !recorder->fast_path ||
		     read_directly(recorder, recorder->now)))
		return end_slowly(name);
	read_clocks(recorder->now);
	region = recorder->log.innermost;
	if (unlikely(!name || !region || region->lost || !papi_same_name(region->name, name)))
		return end_slowly(name);
	for (long i = (long)papi_plan.nr_columns - 1; i >= 0; i--)
		region->row[i] = recorder->now[i] - region->row[i];
	if (!papi_plan.totals) {
		papi_log_close(&recorder->log, region);
		return PAPI_OK;
	}
	papi_log_leave(&recorder->log, region);
	papi_totals_add(region, region->row);
	return PAPI_OK;
}

/*
 * PAPI_hl_read() of a region that is not open returns PAPI_OK, because programs written for
 * upstream PAPI may exit at any error. The user would then not notice that values are missing, so
 * print a warning, once.
 */
static void warn_of_read_without_region(const char *name)
{
	static bool has_warned;

	if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
		papi_print_line(
			stderr,
			"PAPI-HL Warning: PAPI_hl_read(\"%s\") records nothing, since no region of that name is open in the thread",
			name);
}

int PAPI_hl_read(const char *name)
{
	struct recorder *recorder;
	struct snapshot *snapshot;
	struct region *region;
	int err = enter(name);

	if (err)
		return err;
	recorder = papi_own_recorder;
	region = recorder->log.innermost;
	while (region && !papi_same_name(region->name, name))
		region = region->parent;
	if (!region) {
		/* A forked child may mean one of its parent's regions, which is no mistake. */
		if (!recorder->nr_inherited)
			warn_of_read_without_region(name);
		return PAPI_OK;
	}
	/* A snapshot for each call would take the memory that totals are meant to save. */
	if (papi_plan.totals)
		return PAPI_OK;
	measure(recorder, region);
	snapshot = papi_log_add_snapshot(&recorder->log, region);
	return snapshot ? deliver(recorder, region, snapshot->row) : PAPI_ENOMEM;
}

static bool runs_counters(void)
{
	return is_current(papi_own_recorder) && papi_own_recorder->sets.running;
}

void papi_regions_yield(void)
{
	if (runs_counters())
		stop_sets(papi_own_recorder);
}

int PAPI_hl_stop(void)
{
	if (!runs_counters())
		return papi_fail(PAPI_ENOEVNT, "the thread has no counters running for regions");
	stop_sets(papi_own_recorder);
	return PAPI_OK;
}
