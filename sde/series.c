// SPDX-License-Identifier: BSD-3-Clause
/*
 * What is left of a count when its registration ends. A library that is finalised while an event
 * set runs unregisters its counters, and may register them again.
 *
 * libsde holds the value of a created counter, so that is added to the total of its series, and
 * the set loses nothing. A variable or a callback is not read a last time, because a library that
 * is shutting down may have freed it already. Only the time of its end is kept, from which a set
 * can tell whether it has lost counts.
 */
#include "event.h"

static bool is_count(const struct event *event)
{
	if (event->source.kind != KIND_GROUP)
		return !(event->source.mode & PAPI_SDE_INSTANT);
	for (size_t i = 0; i < event->nr_members; i++) {
		if (event->members[i].has_deltas)
			return true;
	}
	return false;
}

static bool can_go_on(const struct event *event)
{
	return event->source.kind == KIND_CREATED && is_count(event);
}

static void store_series(struct series *to, const struct series *from)
{
	store_release(to->id, from->id);
	store_release(to->previous_end, from->previous_end);
	store_release(to->total, from->total);
}

void papi_sde_series_begin(struct event *event)
{
	const struct remains *remains = &event->remains;
	const struct series first = { .id = event->born, .previous_end = remains->ended_at };

	store_series(&event->series,
		     can_go_on(event) && remains->series.id ? &remains->series : &first);
	event->initial = 0;
	/* A variable that comes back may still hold what it counted before. */
	if (event->source.kind == KIND_VARIABLE && is_count(event) && remains->ended_at)
		event->initial = papi_sde_fetch(event, &event->source);
}

void papi_sde_series_end(struct event *event, unsigned long ended_at)
{
	struct series series = { 0 };

	if (can_go_on(event)) {
		series = event->series;
		series.total = wrapping_sum(series.total, READ_ONCE(event->count));
	}
	store_series(&event->remains.series, &series);
	store_release(event->remains.was_count, is_count(event));
	if (is_count(event))
		store_release(event->remains.ended_at, ended_at);
}

struct remains papi_sde_copy_remains(const struct event *event)
{
	const struct remains *remains = &event->remains;

	return (struct remains){
		.series = { .id = load_acquire(remains->series.id),
			    .previous_end = load_acquire(remains->series.previous_end),
			    .total = load_acquire(remains->series.total) },
		.ended_at = load_acquire(remains->ended_at),
		.was_count = load_acquire(remains->was_count),
	};
}
