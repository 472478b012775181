// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the samples that a separate sampler has missed.
 *
 * A core has one IBS sampler. In a set that is not pinned, a counter's sampler may have to wait for
 * it while the counter itself counts on, so the counter's times show no loss. The count then tells
 * how many samples were due, or at a rate the time of the wait does.
 */
#include <linux/math64.h>

#include "counter.h"
#include "perf_internals.h"
#include "sampler.h"
#include "set.h"

static bool may_wait(const struct papi_counter *counter)
{
	return !papi_set_is_pinned(counter->set);
}

static u64 count_of(struct perf_event *event)
{
	u64 enabled, running;

	return perf_event_read_value(event, &enabled, &running);
}

static u64 time_waited(struct perf_event *event)
{
	u64 enabled, running;

	perf_event_read_value(event, &enabled, &running);
	return enabled - running;
}

void papi_sampler_begin_run(struct papi_counter *counter)
{
	if (!may_wait(counter))
		return;
	counter->missed.samples = 0;
	counter->missed.count_at_start = count_of(counter->event);
	counter->missed.waited_at_start = time_waited(counter->sampler);
}

void papi_sampler_find_missed(struct papi_counter *counter)
{
	u64 due, taken, waited;

	if (!may_wait(counter) || !counter->set->running)
		return;
	waited = time_waited(counter->sampler) - counter->missed.waited_at_start;
	if (!waited)
		return;
	if (papi_event_has_rate(counter->sampler)) {
		counter->missed.samples =
			mul_u64_u32_div(waited, papi_event_period(counter->sampler), NSEC_PER_SEC);
		return;
	}
	due = div64_u64(count_of(counter->event) - counter->missed.count_at_start,
			papi_event_period(counter->sampler));
	taken = atomic64_read(&counter->overflows);
	if (due > taken + counter->missed.samples)
		counter->missed.samples = due - taken;
}
