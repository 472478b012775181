// SPDX-License-Identifier: BSD-3-Clause
/*
 * The region calls: PAPI_hl_region_begin(), PAPI_hl_read(), PAPI_hl_region_end() and
 * PAPI_hl_stop(). A thread's event sets keep running between regions. A begin stores a row of
 * readings in the thread's log, and the end replaces that row by the differences.
 *
 * With a simple plan, a begin or an end takes no lock, and makes no system call unless PAPI_read()
 * does. Everything else goes to begin_slowly() and end_slowly().
 */
#include "base/state.h"
#include "base/error.h"
#include "base/printable.h"
#include "recorder.h"
#include "shared.h"

static unsigned int all_sets(void)
{
	return (1U << papi_plan.nr_sets) - 1;
}

/* Does the thread have a recorder that no shutdown or fork has made stale? */
static force_inline bool is_current(const struct recorder *recorder)
{
	return recorder && recorder->meter.generation == papi_generation();
}

static force_inline void read_clocks(long long *row)
{
	row[COLUMN_CYCLES] = PAPI_get_real_cyc();
	if (!papi_plan.time_from_cycles)
		row[COLUMN_NSEC] = PAPI_get_real_nsec();
}

static force_inline int read_directly(const struct recorder *recorder, long long *row)
{
	return PAPI_read(recorder->meter.sets[0], row + papi_plan.sets[0].column);
}

/*
 * Read all running sets into @row. A set whose read fails is stopped, and the open regions are
 * marked as having lost its counts. Returns the last error, or PAPI_OK.
 */
static int read_sets(struct recorder *recorder, long long *row)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_sets; i++) {
		int err = recorder->meter.running & 1U << i ?
				  papi_meter_read(&recorder->meter, i, row) :
				  PAPI_OK;

		if (!err)
			continue;
		papi_log_lose(&recorder->log, 1U << i, papi_last_message());
		papi_meter_stop(&recorder->meter, i);
		recorder->fast_path = false;
		result = err;
	}
	return result;
}

static void stop_sets(struct recorder *recorder)
{
	papi_log_lose(
		&recorder->log, recorder->meter.running,
		"the thread gave up its counters while the region was open, by PAPI_hl_stop() or a rate call");
	for (int i = 0; i < papi_plan.nr_sets; i++)
		papi_meter_stop(&recorder->meter, i);
	recorder->fast_path = false;
}

/* Start the sets that are not running. Returns the last error, or PAPI_OK. */
static int start_sets(struct recorder *recorder)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_sets; i++) {
		if (recorder->meter.running & 1U << i)
			continue;
		papi_rates_yield();
		result = papi_meter_start(&recorder->meter, i) ?: result;
	}
	recorder->fast_path = papi_plan.simple && !result;
	return result;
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

static out_of_line int begin_slowly(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;
	int err;

	if (!name)
		return papi_fail_null();
	/* If a read finds that counts were lost earlier, the second attempt restarts that set. */
	for (int attempt = 0; attempt < 2; attempt++) {
		if (!is_current(recorder) || recorder->meter.running != all_sets()) {
			err = papi_recorder_prepare();
			if (err)
				return err;
			recorder = papi_own_recorder;
		}
		err = check_recording(recorder);
		if (err)
			return err;
		region = papi_log_reserve(&recorder->log, name);
		if (!region)
			return PAPI_ENOMEM;
		err = start_sets(recorder);
		read_clocks(region->row);
		err = read_sets(recorder, region->row) ?: err;
		if (!err)
			break;
	}
	/*
	 * After an error, an outermost region is not opened. A nested region is opened anyway, and
	 * marked as lost, so that the program's ends still match the open regions.
	 */
	if (err && !region->parent) {
		stop_sets(recorder);
		return err;
	}
	papi_log_open(&recorder->log, region);
	if (err)
		papi_log_lose(&recorder->log, all_sets() & ~recorder->meter.running,
			      papi_last_message());
	return PAPI_OK;
}

int PAPI_hl_region_begin(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;

	if (unlikely(!is_current(recorder) || !recorder->fast_path || !name))
		return begin_slowly(name);
	region = papi_log_reserve(&recorder->log, name);
	if (unlikely(!region))
		return PAPI_ENOMEM;
	read_clocks(region->row);
	if (unlikely(read_directly(recorder, region->row)))
		return begin_slowly(name);
	papi_log_open(&recorder->log, region);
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
	/* Pairs with the acquire in put_thread(). */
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
	papi_log_close(&recorder->log, region);
	return err;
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
	papi_log_close(&recorder->log, region);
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
	measure(recorder, region);
	snapshot = papi_log_add_snapshot(&recorder->log, region);
	return snapshot ? deliver(recorder, region, snapshot->row) : PAPI_ENOMEM;
}

static bool runs_counters(void)
{
	return is_current(papi_own_recorder) && papi_own_recorder->meter.running;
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
