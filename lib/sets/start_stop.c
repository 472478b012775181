// SPDX-License-Identifier: BSD-3-Clause
#include <linux/papi_maps.h>
#include <stdlib.h>
#include <string.h>

#include "start_stop.h"
#include "base/error.h"
#include "base/lock.h"
#include "overflow.h"
#include "base/thread.h"
#include "timers.h"
#include "unrolled.h"
#include "evaluate.h"

/* By default a set parks only where the kernel ends a parking that lasts. See PAPI_PARK. */
static enum {
	PARK_NEVER,
	PARK_IF_WATCHED,
	PARK_ALWAYS
} parking_policy;

/* While one runs nothing parks, lest parked counters keep its own off the hardware. */
static int nr_attached_running;

void papi_counting_init(void)
{
	const char *park = getenv("PAPI_PARK");

	parking_policy = PARK_IF_WATCHED;
	if (park && !strcmp(park, "0"))
		parking_policy = PARK_NEVER;
	else if (park && !strcmp(park, "1"))
		parking_policy = PARK_ALWAYS;
}

void papi_counting_forget(void)
{
	WRITE_ONCE(nr_attached_running, 0);
}

static struct eventset **active_set_link(const struct eventset *set)
{
	return set->owner.thread && papi_set_occupies_owner(set) ?
		       &set->owner.thread->active_set[set->component->index] :
		       NULL;
}

/*
 * Counted at stops as well as starts: a reader in another thread may look between
 * the two stores, and the state alone would then pass for the same a run later.
 */
static force_inline void switch_state(struct eventset *set, enum set_state state)
{
	WRITE_ONCE(set->run.state_sequence, set->run.state_sequence + 1);
	store_release(set->run.state, state);
}

void papi_set_switch_off(struct eventset *set)
{
	if (set->run.state == SET_IDLE)
		return;
	set->counters->ops->stop(set->counters);
	if (set->layout.has_triggers)
		papi_triggers_end(set);

	papi_handle_close_fast_paths(set->entry);
	switch_state(set, SET_IDLE);
	if (active_set_link(set))
		WRITE_ONCE(*active_set_link(set), NULL);
	if (!papi_set_occupies_owner(set))
		WRITE_ONCE(nr_attached_running, nr_attached_running - 1);
}

static bool switch_off_unless_running(struct eventset *active_set)
{
	if (active_set && READ_ONCE(active_set->run.state) == SET_RUNNING)
		return false;
	if (active_set)
		papi_set_switch_off(active_set);
	return true;
}

bool papi_switch_off_own_parked_set(const struct component *component)
{
	struct thread *thread = papi_thread_peek();

	return !thread || switch_off_unless_running(thread->active_set[component->index]);
}

int papi_set_check_target(struct eventset *set)
{
	if (set->owner.thread || !papi_set_occupies_owner(set))
		return PAPI_OK;
	if (papi_set_follows_starter(set))
		return papi_set_move_to_caller(set);
	return papi_fail(
		PAPI_EINVAL,
		"an inherited or CPU-wide set belongs to the thread that created it, and that thread has exited");
}

/* Does it count that thread alone, or send it signals? */
static bool ends_with_its_creator(const struct eventset *set)
{
	if (!papi_set_occupies_owner(set))
		return false;
	for (int i = 0; i < set->nr_members; i++) {
		const struct trigger *trigger = set->members[i].trigger;

		if (trigger && !trigger->emulated && trigger->kind != TRIGGER_SAMPLE)
			return true;
	}
	return set->component->scope == PAPIX_SCOPE_THREAD && set->options.cpu < 0 &&
	       !set->options.inherit;
}

void papi_set_lose_owner(struct eventset *set)
{
	papi_handle_close_fast_paths(set->entry);
	WRITE_ONCE(set->owner.pointer, NULL);
	if (set->run.state == SET_PARKED)
		papi_set_switch_off(set);
	/* It stays running for whoever reads it. The thread's exit would hide an eviction. */
	else if (set->run.state == SET_RUNNING && ends_with_its_creator(set))
		set->counters->ops->stop(set->counters);
}

static force_inline void mark_running(struct eventset *set, unsigned int nr_unrolled)
{
	struct handle *entry = set->entry;
	const void *owner = set->owner.pointer;

	switch_state(set, SET_RUNNING);
	/* Before the next stop writes the final values. */
	order_stores();
	if (nr_unrolled || !set->layout.needs_reference)
		WRITE_ONCE(entry->fast_path_thread, owner);
	if (nr_unrolled)
		WRITE_ONCE(entry->reader.ticket, (uintptr_t)owner + nr_unrolled);
}

/* The counters are on, and the set has no triggers. */
static force_inline int take_base_and_run(struct eventset *set, read_fn *read)
{
	int err = read(set->counters, set->run.base, papi_zero_base);

	if (unlikely(err))
		return err;
	if (unlikely(!set->layout.direct)) {
		papi_clear_levels(set->counters, set->run.base);
		papi_floors_clear(set);
	}
	mark_running(set, set->layout.nr_unrolled);
	return PAPI_OK;
}

static int rebuild_unpublished(struct eventset *set)
{
	int err;

	papi_handle_unpublish(set->handle);
	err = papi_set_rebuild(set);
	papi_handle_publish(set->handle, set);
	return err;
}

/* A handler may run as soon as the counters are on, and the count must include its period. */
static int switch_on_with_triggers(struct eventset *set)
{
	struct counters *counters = set->counters;
	int err =
		counters->read(counters, set->run.base, papi_zero_base) ?: papi_triggers_begin(set);

	if (err)
		return err;
	papi_clear_levels(counters, set->run.base);
	papi_floors_clear(set);
	memcpy(set->overflow.start_readings, set->run.base,
	       papi_nr_readings(counters) * sizeof(*set->run.base));
	mark_running(set, 0);
	return counters->ops->start(counters);
}

static void choose_parking(struct eventset *set)
{
	struct counters *counters = set->counters;
	bool wanted =
		parking_policy != PARK_NEVER && counters->parkable && !set->layout.has_triggers;
	uint32_t *watched_word = NULL;

	if (wanted && counters->ops->parking_word)
		watched_word = counters->ops->parking_word(counters);
	set->run.parks = watched_word || (wanted && parking_policy == PARK_ALWAYS);
	set->run.parking_word = watched_word ?: &set->run.unwatched_word;
}

static int switch_on(struct eventset *set)
{
	struct counters *counters = set->counters;
	int err;

	choose_parking(set);
	WRITE_ONCE(set->run.state, SET_STARTING);
	if (counters->ops->thread_time && !counters->timed && papi_set_occupies_owner(set) &&
	    set->owner.pointer == thread_pointer())
		papi_timer_follow(set->handle);
	if (active_set_link(set))
		WRITE_ONCE(*active_set_link(set), set);
	else
		WRITE_ONCE(nr_attached_running, nr_attached_running + 1);

	err = set->layout.has_triggers ? switch_on_with_triggers(set) :
					 counters->ops->start(counters);
	/* Did they get onto the hardware? */
	err = err ?: counters->read(counters, set->run.next_base, papi_zero_base);
	if (err)
		papi_set_switch_off(set);
	return err;
}

/* The counters may be beyond help, as after a revoke, where new ones are not. */
static int switch_on_new_counters(struct eventset *set, int old_error)
{
	struct saved_error old;
	int err;

	papi_error_save(&old);
	err = rebuild_unpublished(set);
	/* Whoever took the old ones has them still. */
	if (err == PAPI_ECNFLCT && old_error == PAPI_ECLOST)
		return papi_error_restore(&old);
	return err ?: switch_on(set);
}

static int move_to_starter(struct eventset *set)
{
	int err;

	papi_handle_unpublish(set->handle);
	papi_set_switch_off(set);
	err = papi_set_move_to_caller(set);
	papi_handle_publish(set->handle, set);
	return err;
}

static int prepare(struct eventset *set)
{
	int err = papi_set_check_bound(set);

	if (err)
		return err;
	if (READ_ONCE(set->run.state) == SET_RUNNING)
		return papi_fail(PAPI_EISRUN, "the event set is running already");
	if (!set->nr_members)
		return papi_fail(PAPI_EINVAL, "the event set is empty; add an event first");
	if (papi_set_follows_starter(set) && set->owner.pointer != thread_pointer())
		err = move_to_starter(set);
	err = err ?: papi_set_check_target(set);
	if (err)
		return err;
	if (active_set_link(set) && !switch_off_unless_running(*active_set_link(set)))
		return papi_fail(
			PAPI_EISRUN,
			"the thread runs another set of this component; stop that, or put all the events in one set");
	papi_switch_off_own_parked_set(set->component);

	err = set->counters ? switch_on(set) : PAPI_OK;
	if (!set->counters || err == PAPI_EPERM || err == PAPI_ECLOST)
		err = switch_on_new_counters(set, err);
	return err;
}

/*
 * The slow path of PAPI_start(): enables the counters under the library lock. If the caller is
 * the counted thread and the set has no triggers, the set is left in SET_STARTING, and PAPI_start()
 * takes the base after the unlock, which is then not counted. Otherwise the set is running.
 */
static out_of_line int start_slowly(int handle)
{
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	err = prepare(set);
	if (!err && set->run.state == SET_STARTING &&
	    (set->owner.pointer != thread_pointer() || !papi_set_occupies_owner(set))) {
		err = take_base_and_run(set, set->counters->read);
		if (err)
			papi_set_switch_off(set);
	}
	papi_unlock();
	return err;
}

static force_inline bool is_own(const struct eventset *set, enum set_state state)
{
	return set && READ_ONCE(set->owner.pointer) == thread_pointer() &&
	       READ_ONCE(set->run.state) == state;
}

static out_of_line void switch_off_locked(struct eventset *set)
{
	papi_lock();
	papi_set_switch_off(set);
	papi_unlock();
}

/* The set has lost its counters while it was parked, which is no error. */
static out_of_line int start_anew(struct eventset *set)
{
	switch_off_locked(set);
	return PAPI_start(set->handle);
}

static out_of_line int start_any(struct eventset *set)
{
	return likely(!take_base_and_run(set, set->layout.read_own)) ? PAPI_OK : start_anew(set);
}

static force_inline int start_unrolled(struct eventset *set, int count)
{
	if (unlikely(!papix_read_page(set->entry->reader.page, set->run.base, NULL, count)))
		return start_any(set);
	mark_running(set, count);
	return PAPI_OK;
}

#define DEFINE_START(count)                            \
	static int start_##count(struct eventset *set) \
	{                                              \
		return start_unrolled(set, count);     \
	}
FOR_EACH_UNROLLED(DEFINE_START)

/* A cold start ends as a warm one does, and so counts the same. */
int PAPI_start(int handle)
{
	static typeof(&start_any) const starters[] = BY_SIZE(start);
	struct eventset *set = papi_handle_peek(handle);

	if (unlikely(!is_own(set, SET_PARKED))) {
		int err = start_slowly(handle);

		set = papi_handle_peek(handle);
		if (err || !is_own(set, SET_STARTING))
			return err;
	} else if (unlikely(__atomic_exchange_n(set->run.parking_word, 0, __ATOMIC_ACQUIRE) &
			    PAPI_PARKING_EXPIRED)) {
		return start_anew(set);
	}
	return starters[set->layout.nr_unrolled](set);
}

static void take_final_values(struct eventset *set, read_fn *read)
{
	long long deltas[papi_nr_readings(set->counters)];
	unsigned int floor_sequence = papi_floors_sequence(set);

	set->final.error = read(set->counters, deltas, set->run.base);
	set->final.estimated = set->counters->timed;
	if (set->final.error)
		return;
	set->final.was_shared = papi_set_was_shared(set, deltas);
	papi_set_evaluate(set, deltas, floor_sequence, set->final.values, set->final.coverage);
}

static force_inline int give_final_values(const struct eventset *set, long long *values)
{
	if (unlikely(set->final.error))
		return set->final.error;
	if (unlikely(set->final.estimated && set->final.was_shared))
		return papi_set_fail_shared(set);
	for (int i = 0; values && i < set->nr_members; i++)
		values[i] = READ_ONCE(set->final.values[i]);
	return PAPI_OK;
}

static out_of_line int stop_slowly(int handle, long long *values)
{
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	err = papi_set_check_bound(set);
	if (!err && set->run.state != SET_RUNNING)
		err = papi_fail(PAPI_ENOTRUN, "the event set is not running; start it first");
	if (!err) {
		/* Off first, so that no overflow comes after the count. */
		if (set->layout.has_triggers)
			set->counters->ops->stop(set->counters);
		take_final_values(set, set->counters->read);
		papi_set_switch_off(set);
		err = give_final_values(set, values);
	}
	papi_unlock();
	return err;
}

/* An overflow on the way here is put off until the unlock, and must find the set running. */
static out_of_line int stop_after_last_overflow(struct eventset *set, long long *values)
{
	int handle = set->handle;

	papi_lock();
	if (papi_handle_peek(handle) == set && set->run.state == SET_RUNNING)
		set->counters->ops->stop(set->counters);
	papi_unlock();
	return stop_slowly(handle, values);
}

static force_inline int park_or_switch_off(struct eventset *set)
{
	if (unlikely(!set->run.parks || set->final.error || READ_ONCE(nr_attached_running) ||
		     (__atomic_exchange_n(set->run.parking_word, PAPI_PARKING_PARKED,
					  __ATOMIC_RELEASE) &
		      PAPI_PARKING_EXPIRED))) {
		switch_off_locked(set);
		return set->final.error;
	}
	papi_handle_close_fast_paths(set->entry);
	switch_state(set, SET_PARKED);
	/* Before the next start writes the base. */
	order_stores();
	return PAPI_OK;
}

static out_of_line int stop_any(struct eventset *set, long long *values)
{
	if (likely(set->layout.direct)) {
		set->final.error =
			set->layout.read_own(set->counters, set->final.values, set->run.base);
		set->final.estimated = false;
	} else {
		take_final_values(set, set->layout.read_own);
	}
	return park_or_switch_off(set) ?: give_final_values(set, values);
}

static force_inline int stop_unrolled(struct eventset *set, long long *values, int count)
{
	long long counts[MAX_UNROLLED], *final;
	const long long *base;

	if (unlikely(!papix_read_page(set->entry->reader.page, counts, NULL, count)))
		return stop_any(set, values);
	final = set->final.values;
	base = set->run.base;
	UNROLL
	for (int i = 0; i < count; i++)
		final[i] = counts[i] -= base[i];
	if (likely(values)) {
		UNROLL
		for (int i = 0; i < count; i++)
			values[i] = counts[i];
	}
	set->final.estimated = false;
	set->final.error = PAPI_OK;
	return park_or_switch_off(set);
}

#define DEFINE_STOP(count)                                               \
	static int stop_##count(struct eventset *set, long long *values) \
	{                                                                \
		return stop_unrolled(set, values, count);                \
	}
FOR_EACH_UNROLLED(DEFINE_STOP)

int PAPI_stop(int handle, long long *values)
{
	static typeof(&stop_any) const stoppers[] = BY_SIZE(stop);
	const struct handle *entry = papi_handle_running(handle);
	struct eventset *set;

	if (likely(entry))
		return stoppers[entry->set->layout.nr_unrolled](entry->set, values);
	set = papi_handle_peek(handle);
	if (!is_own(set, SET_RUNNING))
		return stop_slowly(handle, values);
	return set->layout.has_triggers ? stop_after_last_overflow(set, values) :
					  stop_any(set, values);
}
