// SPDX-License-Identifier: BSD-3-Clause
/*
 * The grace period of grace.h. Announcing each call would slow the fast path down, so the waiting
 * thread watches the owner from outside. A call on the fast path is short and never sleeps
 * interruptibly: sets whose reads can block, such as a GPU's, have no fast path (see
 * layout.needs_reference). The call is therefore over once /proc shows the owner asleep, or the
 * owner has used far more CPU time than any such call takes.
 *
 * A signal handler of the program defeats both tests, if it interrupts the call and then sleeps or
 * runs for long.
 */
#include "base/clock.h"
#include "base/thread.h"
#include "grace.h"
#include "system/system.h"

#define GRACE_CPU_NS 10000000LL
#define POLL_NS 200000
/*
 * An owner that a debugger has stopped must not hold the library lock up for ever. The limit is in
 * polls and not in time, which also passes while the whole process is suspended.
 */
#define MOST_POLLS 25000

static bool has_other_owner(const struct eventset *set)
{
	return set->owner.thread && set->owner.pointer != thread_pointer();
}

static long long cpu_time_of(const struct thread *thread)
{
	clockid_t clock;

	return pthread_getcpuclockid(thread->pthread, &clock) ? 0 : papi_clock_nsec(clock);
}

static bool is_asleep(const struct thread *thread)
{
	char state;

	return !papi_thread_state(thread->tid, &state) && state == 'S';
}

void papi_set_begin_grace(struct eventset *set)
{
	if (has_other_owner(set) && !set->layout.needs_reference)
		set->owner.grace_end = cpu_time_of(set->owner.thread) + GRACE_CPU_NS;
}

void papi_set_await_grace(struct eventset *set)
{
	const struct timespec pause = { .tv_nsec = POLL_NS };
	long long grace_end = set->owner.grace_end;

	set->owner.grace_end = 0;
	if (!grace_end || !has_other_owner(set))
		return;
	for (int polls = 0; polls < MOST_POLLS; polls++) {
		if (cpu_time_of(set->owner.thread) >= grace_end || is_asleep(set->owner.thread))
			break;
		nanosleep(&pause, NULL);
	}
}
