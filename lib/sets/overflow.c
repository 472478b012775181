// SPDX-License-Identifier: BSD-3-Clause
/*
 * A signal only says that there may be work. The samples wait in the counters'
 * queue, so signals that merge, or come late, lose nothing.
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

/* More than this in one go means that the handler itself overflows the counter. */
#define BACKLOG 8

static PAPI_itimer_option_t emulation_timer = DEFAULT_TIMER;

/* A call of the program's handler, which is made with the set left, since it may change it. */
struct call {
	PAPI_overflow_handler_t handler;
	void *address;
	long long vector;
};

static long long vector_bit(const struct member *member)
{
	return (long long)(1ULL << member->counters[0]);
}

/* Visit the calling thread's running set of @component, if that has triggers. */
static struct eventset *get_active_set(int component)
{
	const struct thread *thread = papi_thread_peek();
	const struct eventset *active_set =
		thread ? READ_ONCE(thread->active_set[component]) : NULL;
	struct eventset *set;

	if (!active_set || !active_set->layout.has_triggers ||
	    papi_handle_peek(active_set->handle) != active_set)
		return NULL;
	set = papi_handle_get(active_set->handle);
	if (set && READ_ONCE(set->run.state) != SET_RUNNING) {
		papi_handle_put(set->handle);
		return NULL;
	}
	return set;
}

/* Put one waiting sample in its profile, or else in @call. False if there is none. */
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

	for (int nr_calls = 0; more && (set = get_active_set(component)); nr_calls++) {
		struct counters *counters = set->counters;
		struct call call = { 0 };
		int handle = set->handle;

		more = !papi_set_has_trigger(set, TRIGGER_SAMPLE) && take_overflow(set, &call);
		/* Or the program would never get on. Only the handler goes uncounted. */
		if (more && nr_calls == BACKLOG) {
			counters->ops->pause(counters, true);
			paused = counters;
		} else if (!more && paused && paused == counters) {
			counters->ops->pause(counters, false);
		}
		papi_handle_put(handle);
		if (call.handler)
			call.handler(handle, call.address, call.vector, context);
	}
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

/* Counts from the start, so that a reset does not put the next overflow off. */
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

/* A POSIX timer is the thread's own, and survives neither fork nor exec. */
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
	return papi_set_has_trigger(set, TRIGGER_SAMPLE) ?
		       PAPI_OK :
		       papi_signal_take(OVERFLOW_SIGNAL, on_overflow);
}

bool papi_triggers_update_profiles(struct eventset *set)
{
	if (!set->counters->ops->take_hits)
		return true;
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
	if (set->owner.thread && !papi_set_has_trigger(set, TRIGGER_SAMPLE))
		papi_signals_make_exec_safe(set->owner.thread->tid);
	if (!papi_set_has_trigger(set, TRIGGER_PROFILE))
		return;

	while (take_overflow(set, &too_late))
		;
	/* The program may free its buffers after the stop, so wait for a reader that fills them. */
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

/* Several members may read the counter that overflowed; then the armed one is meant. */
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
		return papi_fail(PAPI_EINVAL, "the overflow vector is 0, or the array has no room");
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
