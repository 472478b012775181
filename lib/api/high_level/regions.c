// SPDX-License-Identifier: BSD-3-Clause
/* The region calls. A begin or an end with a plain plan takes no lock and calls no kernel. */
#include "base/state.h"
#include "base/error.h"
#include "base/printable.h"
#include "recorder.h"
#include "shared.h"

static unsigned int all_groups(void)
{
	return (1U << papi_plan.nr_groups) - 1;
}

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
	return PAPI_read(recorder->meter.sets[0], row + papi_plan.groups[0].column);
}

/* A group that fails is stopped, and the open regions lose it. Returns the last failure. */
static int read_groups(struct recorder *recorder, long long *row)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_groups; i++) {
		int err = recorder->meter.running & 1U << i ?
				  papi_meter_read(&recorder->meter, i, row) :
				  PAPI_OK;

		if (!err)
			continue;
		papi_log_lose(&recorder->log, 1U << i, papi_last_message());
		papi_meter_stop(&recorder->meter, i);
		recorder->direct = false;
		result = err;
	}
	return result;
}

static void stop_groups(struct recorder *recorder)
{
	papi_log_lose(
		&recorder->log, recorder->meter.running,
		"the thread gave up its counters while the region was open, by PAPI_hl_stop() or a rate call");
	for (int i = 0; i < papi_plan.nr_groups; i++)
		papi_meter_stop(&recorder->meter, i);
	recorder->direct = false;
}

/* Start those that are stopped. Returns the last failure. */
static int start_groups(struct recorder *recorder)
{
	int result = PAPI_OK;

	for (int i = 0; i < papi_plan.nr_groups; i++) {
		if (recorder->meter.running & 1U << i)
			continue;
		papi_rates_yield();
		result = papi_meter_start(&recorder->meter, i) ?: result;
	}
	recorder->direct = papi_plan.plain && !result;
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
	/* Counters that were lost before this region can be started anew for it. */
	for (int attempt = 0; attempt < 2; attempt++) {
		if (!is_current(recorder) || recorder->meter.running != all_groups()) {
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
		err = start_groups(recorder);
		read_clocks(region->row);
		err = read_groups(recorder, region->row) ?: err;
		if (!err)
			break;
	}
	/* Inside another region it opens all the same, so that the ends go on matching. */
	if (err && !region->parent) {
		stop_groups(recorder);
		return err;
	}
	papi_log_open(&recorder->log, region);
	if (err)
		papi_log_lose(&recorder->log, all_groups() & ~recorder->meter.running,
			      papi_last_message());
	return PAPI_OK;
}

int PAPI_hl_region_begin(const char *name)
{
	struct recorder *recorder = papi_own_recorder;
	struct region *region;

	if (unlikely(!is_current(recorder) || !recorder->direct || !name))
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

/* For a read or an end: on success the caller has a current recorder. */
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

/* Leave the values of the open @region so far in @recorder->now. */
static void measure(struct recorder *recorder, const struct region *region)
{
	read_groups(recorder, recorder->now);
	read_clocks(recorder->now);
	papi_row_subtract(&papi_plan, recorder->now, region->row);
}

static int deliver(const struct recorder *recorder, const struct region *region, long long *row)
{
	memcpy(row, recorder->now, papi_plan.nr_columns * sizeof(*row));
	return region->lost ? papi_fail(PAPI_ECLOST, recorder->log.losses[region->loss]) : PAPI_OK;
}

/* It is no longer known which region a later end means. Those closed so far are reported. */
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
	store_release(log->mismatch, papi_log_keep(log, papi_last_message()));
	stop_groups(recorder);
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

	/* The counters come first, so that the rest is not part of the region. */
	if (unlikely(!is_current(recorder) || !recorder->direct ||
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
 * PAPI_hl_read() succeeds all the same, because programs written for upstream PAPI may end at an
 * error. So the user would not notice the missing reading, and is told once.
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
	struct reading *reading;
	struct region *region;
	int err = enter(name);

	if (err)
		return err;
	recorder = papi_own_recorder;
	region = recorder->log.innermost;
	while (region && !papi_same_name(region->name, name))
		region = region->parent;
	if (!region) {
		/* A forked child may mean a region that was open at the fork, and is its parent's. */
		if (!recorder->nr_inherited)
			warn_of_read_without_region(name);
		return PAPI_OK;
	}
	measure(recorder, region);
	reading = papi_log_add_reading(&recorder->log, region);
	return reading ? deliver(recorder, region, reading->row) : PAPI_ENOMEM;
}

static bool runs_counters(void)
{
	return is_current(papi_own_recorder) && papi_own_recorder->meter.running;
}

void papi_regions_yield(void)
{
	if (runs_counters())
		stop_groups(papi_own_recorder);
}

int PAPI_hl_stop(void)
{
	if (!runs_counters())
		return papi_fail(PAPI_ENOEVNT, "the thread runs no counters for regions");
	stop_groups(papi_own_recorder);
	return PAPI_OK;
}
