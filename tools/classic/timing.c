// SPDX-License-Identifier: BSD-3-Clause
/* The timing loops and statistics of papi_cost, papi_multiplex_cost and papi_clockres. */
#include <math.h>

#include "timing.h"

/*
 * Always inlined with a constant @operation, so that the compiler removes the tests of @operation
 * from the timed code.
 */
static inline __attribute__((always_inline)) void
time_loop(enum operation operation, int set, long long *values, struct samples *samples)
{
	/* Round -1 only warms the caches; round 0 overwrites its result. */
	for (int i = -1; i < samples->count; i++) {
		long long stamp, end, start = PAPI_get_real_cyc();
		int result = PAPI_OK;

		if (operation == OP_START_STOP)
			result = PAPI_start(set) ?: PAPI_stop(set, values);
		else if (operation == OP_READ)
			result = PAPI_read(set, values);
		else if (operation == OP_READ_TS)
			result = PAPI_read_ts(set, values, &stamp);
		else if (operation == OP_ACCUM)
			result = PAPI_accum(set, values);
		else if (operation == OP_RESET)
			result = PAPI_reset(set);
		end = PAPI_get_real_cyc();
		check(result, "a timed call failed");
		samples->values[i < 0 ? 0 : i] = end - start;
	}
}

void time_operation(enum operation operation, int set, struct samples *samples)
{
	int nr_events = check(PAPI_num_events(set), "cannot list an event set");
	long long *values = allocate(nr_events, sizeof(*values));
	bool needs_running = operation >= OP_READ;

	if (needs_running)
		check(PAPI_start(set), "cannot start counting");
	if (operation == OP_START_STOP)
		time_loop(OP_START_STOP, set, values, samples);
	else if (operation == OP_READ)
		time_loop(OP_READ, set, values, samples);
	else if (operation == OP_READ_TS)
		time_loop(OP_READ_TS, set, values, samples);
	else if (operation == OP_ACCUM)
		time_loop(OP_ACCUM, set, values, samples);
	else if (operation == OP_RESET)
		time_loop(OP_RESET, set, values, samples);
	else
		time_loop(OP_NOTHING, set, values, samples);
	if (needs_running)
		check(PAPI_stop(set, values), "cannot stop counting");
	free(values);
}

struct summary summarize(const struct samples *samples)
{
	struct summary summary = { .min = LLONG_MAX, .max = LLONG_MIN };
	double sum = 0, squares = 0;

	for (int i = 0; i < samples->count; i++) {
		long long value = samples->values[i];

		if (summary.min > value)
			summary.min = value;
		if (summary.max < value)
			summary.max = value;
		sum += (double)value;
	}
	summary.mean = sum / samples->count;
	for (int i = 0; i < samples->count; i++)
		squares += pow((double)samples->values[i] - summary.mean, 2);
	if (samples->count > 1)
		summary.deviation = sqrt(squares / (samples->count - 1));
	return summary;
}
