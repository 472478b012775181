// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI_overflow(), and the signal handlers that deliver overflows to the program.
 *
 * A hardware trigger queues a sample in the set's ring, and sends OVERFLOW_SIGNAL to the counted
 * thread. The signal carries no data: on_overflow() drains the ring, so no overflow is lost when
 * signals merge or come late. An emulated trigger has no interrupt. Instead a timer signals the
 * thread, and on_tick() compares the counts with the thresholds. A "polled" trigger is one that
 * on_tick() checks: an emulated trigger, or one that a component has passed to papi_trigger_poll().
 */
#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>

#include "base/error.h"
#include "overflow.h"
#include "pending_signals.h"
#include "profile.h"
#include "read.h"
#include "sample.h"
#include "base/signals.h"
#include "base/thread.h"
#include "base/clock.h"
#include "trigger.h"
#include "evaluate.h"

#define DEFAULT_TIMER                             \
	{                                         \
		ITIMER_PROF, SIGPROF, 10000000, 0 \
	}

/* After this many overflows in one signal, assume that the program's handler causes them. */
#define BACKLOG 8

static PAPI_itimer_option_t emulation_timer = DEFAULT_TIMER;

/*
 * A pending call of the program's overflow handler. The call is made after the reference on the set
 * is dropped, because the handler may change the set, and a change waits for all references.
 */
struct call {
	PAPI_overflow_handler_t handler;
	void *address;
	long long vector;
};

static long long vector_bit(const struct member *member)
{
	return (long long)(1ULL << member->counters[0]);
}

/*
 * Take a reference on the calling thread's active set of @component. Returns NULL unless that set
 * is running and has triggers.
 */
static struct eventset *get_active_set(int component)
{
	const struct thread *thread = papi_thread_peek();
	const struct eventset *active_set =
		thread ? READ_ONCE(thread->active_set[component]) : NULL;
	struct eventset *set;
	int handle;

	if (!active_set)
		return NULL;
	/* Another thread may stop and free the set at any moment, so the reference comes first. */
	handle = READ_ONCE(thread->active_handle[component]);
	set = papi_entry_get(&papi_handles[handle]);
	if (set != active_set || !set->layout.has_triggers ||
	    READ_ONCE(set->run.state) != SET_RUNNING || set->owner.thread != thread) {
		papi_handle_put(handle);
		return NULL;
	}
	return set;
}

/*
 * Take one sample from the ring. Count it in its profile, or describe in @call the handler call
 * that it needs. Returns false if there is no sample to take.
 */
static bool take_overflow(struct eventset *set, struct call *call)
{
	PAPIX_sample_t sample;
	struct member *member;

	if (!papi_set_take_sample(set, &sample))
		return false;
	member = &set->members[sample.event];
	if (member->trigger->kind == TRIGGER_PROFILE)
		papi_profile_hit(member->trigger, sample.address, 0);
	else
		*call = (struct call){ set->overflow.handler, (void *)(uintptr_t)sample.address,
				       vector_bit(member) };
	return true;
}

static void deliver_overflows(int component, void *context)
{
	const struct counters *paused = NULL;
	struct eventset *set;
	bool more = true;
	int nr_taken = 0;

	while (more && (set = get_active_set(component))) {
		struct counters *counters = set->counters;
		struct call call = { 0 };
		int handle = set->handle;

		more = !papi_set_has_trigger(set, TRIGGER_SAMPLE) && take_overflow(set, &call);
		/*
		 * If the program's handler itself overflows the counter, this loop would never end.
		 * So after BACKLOG calls, pause the counters until the ring is empty. Only the
		 * handler's own events go uncounted.
		 */
		if (more && nr_taken++ == BACKLOG) {
			counters->ops->pause(counters, true);
			paused = counters;
		} else if (!more && paused && paused == counters) {
			counters->ops->pause(counters, false);
		}
		papi_handle_put(handle);
		if (call.handler)
			call.handler(handle, call.address, call.vector, context);
	}
	/*
	 * Each further overflow has queued a signal of its own. Handling those signals one by one
	 * would cause more overflows, so that the queue could grow without end.
	 */
	if (nr_taken > 1)
		papi_signals_merge();
}

static void for_each_component(int number, void (*deliver)(int component, void *context),
			       void *context)
{
	int saved_errno = errno;

	if (papi_signal_is_deferred(number))
		return;
	for (int component = 0; component < papi_nr_components; component++)
		deliver(component, context);
	errno = saved_errno;
}

static void on_overflow(int number, siginfo_t *info maybe_unused, void *context)
{
	for_each_component(number, deliver_overflows, context);
}

/*
 * Find the polled triggers that have reached their thresholds. The counts are taken from the start
 * of the set and not from its base, so that a reset does not delay the next overflow.
 */
static void poll_triggers(struct eventset *set, struct call *call)
{
	long long deltas[papi_nr_readings(set->counters)], values[set->nr_members];

	if (set->layout.read_own(set->counters, deltas, papi_zero_base))
		return;
	for (int i = 0; i < papi_nr_readings(set->counters); i++)
		deltas[i] -= set->overflow.start_readings[i];
	papi_set_values(set, deltas, NO_FLOORS, values);

	for (int i = 0; i < set->nr_members; i++) {
		struct trigger *trigger = set->members[i].trigger;

		if (!trigger || !READ_ONCE(trigger->polled) || values[i] < trigger->next ||
		    papi_member_holds_double(set, &set->members[i]))
			continue;
		if (trigger->kind == TRIGGER_PROFILE)
			papi_profile_hit(trigger, (uintptr_t)call->address,
					 values[i] - trigger->next);
		else
			call->vector |= vector_bit(&set->members[i]);
		trigger->next = values[i] + trigger->period;
	}
}

static void deliver_tick(int component, void *context)
{
	struct call call = { .address = papi_signal_address(context) };
	struct eventset *set = get_active_set(component);
	int handle;

	if (!set)
		return;
	handle = set->handle;
	call.handler = set->overflow.handler;
	if (set->overflow.has_timer)
		poll_triggers(set, &call);
	papi_handle_put(handle);
	if (call.vector)
		call.handler(handle, call.address, call.vector, context);
}

static void on_tick(int number, siginfo_t *info maybe_unused, void *context)
{
	for_each_component(number, deliver_tick, context);
}

/* A POSIX timer, unlike setitimer(), can signal one thread, and survives neither fork nor exec. */
static int start_timer(struct eventset *set)
{
	const struct timespec tick = { emulation_timer.ns / NSEC_PER_SEC,
				       emulation_timer.ns % NSEC_PER_SEC };
	const struct itimerspec period = { tick, tick };
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = emulation_timer.itimer_sig,
		._sigev_un._tid = set->owner.thread->tid,
	};
	clockid_t clock = CLOCK_MONOTONIC;
	int err = papi_signal_take(event.sigev_signo, on_tick);

	if (err)
		return err;
	if (emulation_timer.itimer_num != ITIMER_REAL &&
	    (errno = pthread_getcpuclockid(set->owner.thread->pthread, &clock)))
		return papi_fail_errno("pthread_getcpuclockid");
	if (timer_create(clock, &event, &set->overflow.timer))
		return papi_fail_errno("timer_create");
	set->overflow.has_timer = true;
	return timer_settime(set->overflow.timer, 0, &period, NULL) ?
		       papi_fail_errno("timer_settime") :
		       PAPI_OK;
}

int papi_trigger_poll(struct trigger *trigger)
{
	WRITE_ONCE(trigger->polled, true);
	return trigger->set->overflow.has_timer ? PAPI_OK : start_timer(trigger->set);
}

int papi_triggers_begin(struct eventset *set)
{
	bool emulated = false;
	PAPIX_sample_t stale;

	for (int i = 0; i < set->nr_members; i++) {
		struct trigger *trigger = set->members[i].trigger;

		if (trigger) {
			trigger->next = trigger->period;
			trigger->polled = trigger->emulated;
			trigger->set = set;
			emulated = trigger->emulated;
		}
	}
	if (emulated)
		return start_timer(set);

	while (papi_set_take_sample(set, &stale))
		;
	if (papi_set_has_trigger(set, TRIGGER_SAMPLE))
		return PAPI_OK;
	return papi_signal_take(OVERFLOW_SIGNAL, on_overflow) ?:
		       (set->counters->may_send_sigio ? papi_signals_catch_full_queue() : PAPI_OK);
}

bool papi_triggers_update_profiles(struct eventset *set)
{
	if (!set->counters->ops->take_hits)
		return true;
	/* A try-lock, as a signal handler cannot wait. The acquire pairs with the clear below. */
	if (__atomic_test_and_set(&set->overflow.taking_hits, __ATOMIC_ACQUIRE))
		return false;
	set->counters->ops->take_hits(set->counters, papi_profile_add);
	__atomic_clear(&set->overflow.taking_hits, __ATOMIC_RELEASE);
	return true;
}

void papi_triggers_end(struct eventset *set)
{
	struct call too_late;

	if (set->overflow.has_timer)
		timer_delete(set->overflow.timer);
	set->overflow.has_timer = false;
	if (!set->counters->exec_discards_signals && set->owner.thread &&
	    !papi_set_has_trigger(set, TRIGGER_SAMPLE))
		papi_signals_make_exec_safe(set->owner.thread->tid);
	if (!papi_set_has_trigger(set, TRIGGER_PROFILE))
		return;

	while (take_overflow(set, &too_late))
		;
	/*
	 * The program may free its buffers after the stop, so wait for any PAPI_read() in another
	 * thread that is still adding to them.
	 */
	while (!papi_triggers_update_profiles(set))
		sched_yield();
}

void papi_overflow_get_timer(PAPI_itimer_option_t *timer)
{
	*timer = emulation_timer;
}

int papi_overflow_set_timer(const PAPI_itimer_option_t *timer)
{
	int signal = timer->itimer_sig;

	if (timer->itimer_num != ITIMER_REAL && timer->itimer_num != ITIMER_VIRTUAL &&
	    timer->itimer_num != ITIMER_PROF)
		return papi_fail(PAPI_EINVAL,
				 "the timer must be ITIMER_REAL, ITIMER_VIRTUAL or ITIMER_PROF");
	if (signal <= 0 || signal >= NSIG || signal == SIGKILL || signal == SIGSTOP ||
	    signal == OVERFLOW_SIGNAL)
		return papi_failf(PAPI_EINVAL, "the timer cannot use signal %d", signal);
	if (timer->ns <= 0)
		return papi_fail(PAPI_EINVAL, "the timer's interval must be positive");
	emulation_timer = *timer;
	return PAPI_OK;
}

void papi_overflow_shutdown(void)
{
	papi_signals_shutdown();
	emulation_timer = (PAPI_itimer_option_t)DEFAULT_TIMER;
}

int PAPI_overflow(int handle, int event_code, int threshold, int flags,
		  PAPI_overflow_handler_t handler)
{
	struct trigger *trigger;
	struct eventset *set;
	int err = papi_set_begin_change(handle, &set);

	if (err)
		return err;
	if (threshold > 0 && !handler && !papi_set_has_trigger(set, TRIGGER_HANDLER))
		return papi_set_end_change(set,
					   papi_set_check_bound(set) ?:
						   papi_fail(PAPI_EINVAL, "the handler is NULL"));
	trigger = malloc(sizeof(*trigger));
	if (!trigger)
		return papi_set_end_change(set, papi_fail_nomem());

	*trigger = (struct trigger){
		.kind = TRIGGER_HANDLER,
		.period = threshold,
		.emulated = flags & PAPI_OVERFLOW_FORCE_SW,
		.capacity = SIGNALLED_SAMPLES,
		.wakeup = 1,
	};
	err = papi_set_arm(set, event_code, trigger);
	if (!err && threshold && handler)
		set->overflow.handler = handler;
	return papi_set_end_change(set, err);
}

/*
 * The position of the member that a bit of an overflow vector stands for, or -1. Several members
 * can share the counter; the armed one is preferred.
 */
static int member_for_bit(const struct eventset *set, int bit)
{
	int found = -1;

	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].counters[0] != bit)
			continue;
		if (set->members[i].trigger)
			return i;
		if (found < 0 && !papi_event_is_derived(&set->members[i].event))
			found = i;
	}
	return found;
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *positions, int *number)
{
	struct eventset *set;
	int count = 0, err = PAPI_OK;

	if (!positions || !number)
		return papi_fail_null();
	if (!vector || *number < 1)
		return papi_fail(
			PAPI_EINVAL,
			"the overflow vector is 0, or the length of the array is less than 1");
	set = papi_handle_get(handle);
	if (!set)
		return PAPI_ENOEVST;

	for (unsigned long long bits = vector; bits && count < *number; bits &= bits - 1) {
		int position = member_for_bit(set, __builtin_ctzll(bits));

		if (position >= 0)
			positions[count++] = position;
	}
	if (set->nr_members)
		*number = count;
	else
		err = papi_fail(PAPI_EINVAL, "the event set is empty");
	papi_handle_put(handle);
	return err;
}
