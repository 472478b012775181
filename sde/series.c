// SPDX-License-Identifier: BSD-3-Clause
/*
 * Keeps an event's count across registrations. A library that is finalised while an event set runs
 * unregisters its counters, and may register them again.
 *
 * libsde stores the value of a created counter, so the final value is added to the total of the
 * counter's series, and the event set loses nothing. A variable or a callback is not read a last
 * time, because a library that is shutting down may have freed it already. Only the time of the
 * unregistering is kept, from which an event set can tell whether it has lost counts.
 *
 * The release stores in this file pair with the acquire loads in papi_sde_copy_history().
 */
#include "event.h"

/* Is @event read as a change? True in PAPI_SDE_DELTA mode, and for a group with such a member. */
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

static bool can_continue_series(const struct event *event)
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
	const struct history *history = &event->history;
	const struct series first = { .id = event->registered_at,
				      .previous_end = history->ended_at };

	store_series(&event->series,
		     can_continue_series(event) && history->series.id ? &history->series : &first);
	event->initial = 0;
	/* A variable that is registered again may still hold its old count, so start from there. */
	if (event->source.kind == KIND_VARIABLE && is_count(event) && history->ended_at)
		event->initial = papi_sde_fetch(event, &event->source);
}

void papi_sde_series_end(struct event *event, unsigned long ended_at)
{
	struct series series = { 0 };

	if (can_continue_series(event)) {
		series = event->series;
		series.total = wrapping_sum(series.total, READ_ONCE(event->count));
	}
	store_series(&event->history.series, &series);
	store_release(event->history.was_count, is_count(event));
	if (is_count(event))
		store_release(event->history.ended_at, ended_at);
}

struct history papi_sde_copy_history(const struct event *event)
{
	const struct history *history = &event->history;

	return (struct history){
		.series = { .id = load_acquire(history->series.id),
			    .previous_end = load_acquire(history->series.previous_end),
			    .total = load_acquire(history->series.total) },
		.ended_at = load_acquire(history->ended_at),
		.was_count = load_acquire(history->was_count),
	};
}
