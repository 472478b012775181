// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI_start() and PAPI_stop().
 *
 * Counters are never zeroed. A start saves their readings as the set's base, and every later value
 * is a reading less its base. Switching counters on or off costs the kernel tens of thousands of
 * instructions. So where it may, a stop only saves the final values, and leaves the counters on:
 * the set is then parked.
 *
 * PAPI_start() has three cases:
 *
 *  - The caller owns the set, and the set is parked. This is the fast path, with no lock: tell the
 *    module that the parking is over, read the base, and call mark_running(). If the counter page
 *    can give the base, there is no system call either.
 *  - The caller owns the set, or becomes its owner, and the set is idle. start_slowly() switches
 *    the counters on under the library lock, and leaves the set in SET_STARTING. After the unlock
 *    the start ends in the code of the fast path, so both add the same instructions to a count.
 *  - The set has triggers, is attached, stays with another owner, or never parks and is read by a
 *    system call. start_slowly() then takes the base itself, and returns with the set running.
 *
 * A parked set still occupies hardware counters, so the module stops a set that stays parked for
 * some milliseconds. The library tells the module of each stop and start with an atomic exchange on
 * the parking word, which <linux/papi_maps.h> describes. If an exchange returns
 * PAPI_PARKING_EXPIRED, the module has stopped the set or no longer watches it, and the call takes
 * the slow path.
 *
 * The fast paths take no lock, so the program must not start, stop or change one set from two
 * threads at once. Reads from other threads are safe at any time; see read.c.
 */
#include <linux/papi_maps.h>
#include <stdlib.h>
#include <string.h>

#include "staggered.h"
#include "start_stop.h"
#include "base/error.h"
#include "build_counters.h"
#include "grace.h"
#include "base/lock.h"
#include "overflow.h"
#include "read.h"
#include "base/thread.h"
#include "timers.h"
#include "unrolled.h"
#include "evaluate.h"

/*
 * From PAPI_PARK. By default a set parks only if the module watches its parking word, since
 * otherwise nothing would end the parking.
 */
static enum {
	PARK_NEVER,
	PARK_IF_WATCHED,
	PARK_ALWAYS
} parking_policy;

/*
 * The number of running sets that are attached to a thread or CPU. While it is not 0, PAPI_stop()
 * switches counters off instead of parking them, because parked counters could keep an attached set
 * off the PMU. Written under the library lock, and read without it.
 */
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

/* Where the owner records @set as its active set. NULL if @set is attached or has no owner. */
static struct eventset **active_set_link(const struct eventset *set)
{
	return set->owner.thread && papi_set_occupies_owner(set) ?
		       &set->owner.thread->active_set[set->component->index] :
		       NULL;
}

/*
 * The write side of the seqlock that read_one_run() reads. The release store pairs with the acquire
 * loads of the state there: a reader that sees the new state also sees the new sequence count, and
 * the base or the final values that were written before this call.
 *
 * The count goes up at stops as well as starts. A reader can load the count and the state between
 * these two stores, and so get the new count with the old state. If only starts were counted, the
 * next stop would restore just that pair, and the reader would miss a whole run.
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
	(set->counters->ops->switch_off ?: set->counters->ops->stop)(set->counters);
	if (set->layout.has_triggers)
		papi_triggers_end(set);

	papi_handle_close_fast_paths(set->entry);
	switch_state(set, SET_IDLE);
	if (active_set_link(set))
		WRITE_ONCE(*active_set_link(set), NULL);
	if (!papi_set_occupies_owner(set))
		WRITE_ONCE(nr_attached_running, nr_attached_running - 1);
}

/* Make way for another set of the thread. Returns false if @active_set, if any, is running. */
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
		"the event set is inherited or CPU-wide, so it belongs to the thread that created it, and that thread has exited");
}

/* Does the set count only its owner, or send overflow signals to the owner? */
static bool ends_with_its_owner(const struct eventset *set)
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
	/*
	 * A running set stays in SET_RUNNING, for other threads to read and stop. But stop its
	 * counters now: after the thread's exit, the kernel may no longer show that they were
	 * evicted.
	 */
	else if (set->run.state == SET_RUNNING && ends_with_its_owner(set))
		set->counters->ops->stop(set->counters);
	/*
	 * The thread's record outlasts this call, and another thread may now destroy the set. So
	 * the record must not go on pointing to the set.
	 */
	if (set->run.state == SET_RUNNING && active_set_link(set))
		WRITE_ONCE(*active_set_link(set), NULL);
}

/*
 * The base is in place: enter SET_RUNNING, and open the owner's fast path if the set has one. A set
 * that is unrolled also gets its ticket, which opens PAPIX_read_inline().
 */
static force_inline void mark_running(struct eventset *set, unsigned int nr_unrolled)
{
	struct handle *entry = set->entry;
	const void *owner = set->owner.pointer;

	switch_state(set, SET_RUNNING);
	/*
	 * Order the new sequence count before the next stop's stores to the final values. Pairs
	 * with order_loads() in read_one_run(): a reader that copied some of those values will
	 * retry.
	 */
	order_stores();
	if (nr_unrolled || !set->layout.needs_reference)
		WRITE_ONCE(entry->fast_path_thread, owner);
	if (nr_unrolled)
		WRITE_ONCE(entry->reader.ticket, (uintptr_t)owner + nr_unrolled);
}

/* The last step of a start. The counters are on, and the set has no triggers. */
static force_inline int take_base_and_run(struct eventset *set, read_fn *read)
{
	int err = read(set->counters, set->run.base, papi_zero_base);

	if (unlikely(err))
		return err;
	if (unlikely(!set->layout.direct)) {
		papi_begin_interval(set->counters, read, set->run.base);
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

/*
 * An overflow can come as soon as the counters are on. Its handler must find the set running, and
 * the count must include the events that led to it. So take the base first, and start last.
 */
static int switch_on_with_triggers(struct eventset *set)
{
	struct counters *counters = set->counters;
	size_t size = papi_nr_readings(counters) * sizeof(*set->run.base);
	int err = PAPI_OK;

	if (set->overflow.knows_next_base &&
	    set->overflow.base_sequence_at_stop == READ_ONCE(set->run.base_sequence))
		memcpy(set->run.base, set->run.next_base, size);
	else
		err = counters->read(counters, set->run.base, papi_zero_base);
	set->overflow.knows_next_base = false;
	err = err ?: papi_triggers_begin(set);
	if (err)
		return err;
	papi_clear_levels(counters, set->run.base);
	papi_floors_clear(set);
	memcpy(set->overflow.start_readings, set->run.base, size);
	mark_running(set, 0);
	return counters->ops->start(counters);
}

/*
 * Decide whether the stops of this set may park it. A set that the module does not watch gets a
 * private parking word, so that the fast paths need no test for NULL.
 */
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

/*
 * Does the caller take the base after the unlock, in the code of the fast path? That keeps the
 * unlock out of the counts, but costs one more read, which is not worth a system call.
 */
static bool takes_base_last(const struct eventset *set)
{
	return set->owner.pointer == thread_pointer() && papi_set_occupies_owner(set) &&
	       (set->run.parks || !set->counters->own_read_is_slow);
}

/*
 * Switch an idle set's counters on. The set ends in SET_RUNNING, or in SET_STARTING without a base.
 */
static int switch_on(struct eventset *set)
{
	struct counters *counters = set->counters;
	int err;

	choose_parking(set);
	WRITE_ONCE(set->run.state, SET_STARTING);
	if (counters->ops->thread_time && !counters->timed && papi_set_occupies_owner(set) &&
	    set->owner.pointer == thread_pointer())
		papi_timer_follow(set->handle);
	if (active_set_link(set)) {
		WRITE_ONCE(set->owner.thread->active_handle[set->component->index], set->handle);
		WRITE_ONCE(*active_set_link(set), set);
	} else {
		WRITE_ONCE(nr_attached_running, nr_attached_running + 1);
	}

	err = set->layout.has_triggers ? switch_on_with_triggers(set) :
					 counters->ops->start(counters);
	/* Either read fails if the counters did not get onto the PMU. */
	if (!err && (set->layout.has_triggers || takes_base_last(set)))
		err = papi_set_reader(set)(counters, set->run.next_base, papi_zero_base);
	else if (!err)
		err = take_base_and_run(set, papi_set_reader(set));
	if (err)
		papi_set_switch_off(set);
	return err;
}

/*
 * Open new counters and switch those on. Either the set has none, or the old ones have failed with
 * @old_error. After PAPI_EPERM or PAPI_ECLOST the old kernel counters may be dead for good, as when
 * a right was revoked or a CPU went offline, while new ones work.
 */
static int switch_on_new_counters(struct eventset *set, int old_error)
{
	struct saved_error old;
	int err;

	papi_error_save(&old);
	err = rebuild_unpublished(set);
	/* Whoever evicted the old counters still has the PMU. The old message says who that is. */
	if (err == PAPI_ECNFLCT && old_error == PAPI_ECLOST)
		return papi_error_restore(&old);
	return err ?: switch_on(set);
}

/* Make the calling thread the set's owner. The set may be parked on its old owner. */
static int move_to_starter(struct eventset *set)
{
	int err;

	papi_handle_unpublish(set->handle);
	papi_set_switch_off(set);
	err = papi_set_move_to_caller(set);
	papi_handle_publish(set->handle, set);
	return err;
}

/* Check that the set can start, make way for it, and switch its counters on. */
static int prepare(struct eventset *set)
{
	int err = papi_set_check_bound(set);

	if (err)
		return err;
	if (READ_ONCE(set->run.state) == SET_RUNNING)
		return papi_fail(PAPI_EISRUN, "the event set is running already");
	if (!set->nr_members)
		return papi_fail(PAPI_EINVAL, "the event set is empty; add an event first");
	/* A start overwrites the base, and may replace the counters. */
	papi_set_await_grace(set);
	if (papi_set_follows_starter(set) && set->owner.pointer != thread_pointer())
		err = move_to_starter(set);
	err = err ?: papi_set_check_target(set);
	if (err)
		return err;
	if (active_set_link(set) && !switch_off_unless_running(*active_set_link(set)))
		return papi_fail(
			PAPI_EISRUN,
			"the thread is already running another event set of this component; stop that set, or put all the events in one set");
	/*
	 * The step above made way on the set's owner. If the set is attached or has another owner,
	 * the calling thread may also have a parked set, which could keep this one off the PMU.
	 */
	papi_switch_off_own_parked_set(set->component);

	err = set->counters ? switch_on(set) : PAPI_OK;
	if (!set->counters || err == PAPI_EPERM || err == PAPI_ECLOST)
		err = switch_on_new_counters(set, err);
	return err;
}

/*
 * The slow path of PAPI_start(): switch the counters on under the library lock. If the set is left
 * in SET_STARTING, PAPI_start() takes the base after the unlock. Otherwise the set is running.
 */
static out_of_line int start_slowly(int handle)
{
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	err = prepare(set);
	papi_unlock();
	return err;
}

/* Is @set, which may be NULL, owned by the calling thread and in @state? */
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

/*
 * The parking has expired, or the counters were lost before the base was taken. No measurement was
 * under way, so this is no error: switch the set off, and start it by the slow path.
 */
static out_of_line int start_anew(struct eventset *set)
{
	switch_off_locked(set);
	return PAPI_start(set->handle);
}

static out_of_line int start_any(struct eventset *set)
{
	return likely(!take_base_and_run(set, set->layout.read_own)) ? PAPI_OK : start_anew(set);
}

/* Take the base straight from the counter page. If the page cannot serve, ask the component. */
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

/*
 * The acquire on the parking word keeps the reads of the base after the exchange. Its partner is
 * the compare-and-swap with which kmod/parking.c expires a parking: either the module sees that the
 * set runs again, or this call sees PAPI_PARKING_EXPIRED.
 */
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

/* Read the counters, and save the members' values or the error in set->final. */
static void take_final_values(struct eventset *set, read_fn *read)
{
	int nr_readings = papi_nr_readings(set->counters);
	long long deltas[nr_readings];
	unsigned int floor_sequence = papi_floors_sequence(set);

	set->overflow.base_sequence_at_stop = READ_ONCE(set->run.base_sequence);
	set->final.error = papi_read_interval_end(set->counters, read, deltas, set->run.base);
	set->final.estimated = set->counters->timed;
	if (set->final.error)
		return;
	/*
	 * An armed set's counters have been stopped before this read. Profilers stop and start such
	 * a set in each handler, so spare the start its own read.
	 */
	set->overflow.knows_next_base = set->layout.has_triggers && set->counters->stand_still;
	for (int i = 0; set->overflow.knows_next_base && i < nr_readings; i++)
		set->run.next_base[i] = set->run.base[i] + deltas[i];
	set->final.loss = papi_set_find_loss(set, deltas);
	papi_set_evaluate(set, deltas, floor_sequence, set->final.values, set->final.coverage);
}

static force_inline int give_final_values(const struct eventset *set, long long *values)
{
	if (unlikely(set->final.error))
		return set->final.error;
	if (unlikely(set->final.estimated && set->final.loss))
		return papi_set_fail_loss(set, set->final.loss);
	for (int i = 0; values && i < set->nr_members; i++)
		values[i] = READ_ONCE(set->final.values[i]);
	return PAPI_OK;
}

/*
 * Stop an armed set's counters. The owner's overflow handler may be about to resume them after a
 * pause, so another thread first waits for that handler's reference.
 */
static void stop_armed_counters(struct eventset *set)
{
	bool is_owner = set->owner.pointer == thread_pointer();

	if (!is_owner)
		papi_handle_unpublish(set->handle);
	set->counters->ops->stop(set->counters);
	if (!is_owner)
		papi_handle_publish(set->handle, set);
}

/* Stop under the library lock, for any thread. The set never parks here. */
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
		/* Stop the counters first, so that no overflow comes after the final count. */
		if (set->layout.has_triggers)
			stop_armed_counters(set);
		take_final_values(set, set->counters->read);
		papi_set_switch_off(set);
		papi_set_begin_grace(set);
		err = give_final_values(set, values);
	}
	papi_unlock();
	return err;
}

/*
 * The owner's stop of an armed set. An overflow that comes under the lock is deferred until the
 * unlock, and is delivered only if the set is still running then. So stop the counters, unlock to
 * let the last overflow through, and only then stop the set.
 */
static out_of_line int stop_after_last_overflow(struct eventset *set, long long *values)
{
	int handle = set->handle;

	papi_lock();
	if (papi_handle_peek(handle) == set && set->run.state == SET_RUNNING)
		set->counters->ops->stop(set->counters);
	papi_unlock();
	return stop_slowly(handle, values);
}

/*
 * The last step of the owner's stop; the final values are saved. The release on the parking word
 * keeps the reads of those values before the exchange. Its partner is the compare-and-swap in
 * kmod/parking.c, after which the module may stop the counters.
 */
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
	/*
	 * Order the new sequence count before the next start's stores to the base. Pairs with
	 * order_loads() in read_one_run(): a reader that copied some of that base will retry.
	 */
	order_stores();
	return PAPI_OK;
}

/* The owner's stop of a set that is not unrolled, or whose counter page cannot serve just now. */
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
	/* The caller is not the owner, the set is not running, or the set has no fast path. */
	if (!is_own(set, SET_RUNNING))
		return stop_slowly(handle, values);
	return set->layout.has_triggers ? stop_after_last_overflow(set, values) :
					  stop_any(set, values);
}
