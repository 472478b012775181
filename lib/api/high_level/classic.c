// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI 5's high-level calls: PAPI_start_counters() and its relatives. They work on the calling
 * thread's implicit set.
 */
#include <string.h>

#include "base/error.h"
#include "implicit_set.h"
#include "api/init.h"

int PAPI_num_counters(void)
{
	return papi_init(PAPI_HIGH_LEVEL_INITED) ?: PAPI_num_cmp_hwctrs(0);
}

int PAPI_start_counters(int *codes, int number)
{
	struct implicit_set *set;
	int err;

	if (!codes)
		return papi_fail_null();
	if (number <= 0)
		return papi_fail(PAPI_EINVAL, "the number of events must be positive");
	err = papi_init(PAPI_HIGH_LEVEL_INITED);
	if (err)
		return err;
	set = papi_implicit_set_get();
	if (!set)
		return PAPI_ENOMEM;
	if (set->mode != MODE_IDLE)
		return papi_fail(PAPI_EINVAL,
				 "the thread is counting already; call PAPI_stop_counters() first");

	err = papi_implicit_set_fill(set, codes, number) ?: PAPI_start(set->handle);
	if (!err)
		set->mode = MODE_COUNTERS;
	return err;
}

/* Check that the thread has started counters, and that @values has room for all of them. */
static int check_room(const struct implicit_set *set, const long long *values, int number)
{
	if (!set || set->mode != MODE_COUNTERS)
		return papi_fail(PAPI_EINVAL, "call PAPI_start_counters() in this thread first");
	if (!values)
		return papi_fail_null();
	if (number < set->nr_events)
		return papi_fail(
			PAPI_EINVAL,
			"the array has fewer elements than PAPI_start_counters() was given events");
	return PAPI_OK;
}

/*
 * Read and reset in one step, with PAPI_accum(). PAPI_read() followed by PAPI_reset() would lose
 * the events between the two calls.
 */
static int take_counts(const struct implicit_set *set, long long *values)
{
	long long counts[set->nr_events];
	int err;

	memset(counts, 0, sizeof(counts));
	err = PAPI_accum(set->handle, counts);
	if (!err)
		memcpy(values, counts, sizeof(counts));
	return err;
}

int PAPI_read_counters(long long *values, int number)
{
	const struct implicit_set *set = papi_implicit_set_peek();

	return check_room(set, values, number) ?: take_counts(set, values);
}

int PAPI_accum_counters(long long *values, int number)
{
	const struct implicit_set *set = papi_implicit_set_peek();

	return check_room(set, values, number) ?: PAPI_accum(set->handle, values);
}

int PAPI_stop_counters(long long *values, int number)
{
	struct implicit_set *set = papi_implicit_set_peek();

	if (!set || set->mode == MODE_IDLE)
		return papi_fail(
			PAPI_ENOTRUN,
			"the thread has neither started counters nor begun to measure a rate");
	if (papi_implicit_set_has_rate(set))
		return PAPI_rate_stop();
	return check_room(set, values, number) ?: papi_implicit_set_stop(set, values);
}
