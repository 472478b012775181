// SPDX-License-Identifier: BSD-3-Clause
/* The real and virtual timers, such as PAPI_get_real_nsec(). They all work before init. */
#include <papi.h>
#include <time.h>
#include <unistd.h>

#include "base/state.h"
#include "base/clock.h"
#include "eventset.h"
#include "system/system.h"
#include "timers.h"

#define NSEC_PER_USEC 1000

static per_thread struct {
	int handle; /* the set given to papi_timer_follow(); it may have stopped since */
	long long latest; /* the highest CPU time that was returned to this thread */
	/* The generation and process of @latest. In a forked child, CPU time restarts at 0. */
	unsigned int generation;
	pid_t process;
} own;

static long long cycles_at_full_speed(long long nsec)
{
	long long mhz = papi_cpu_max_mhz_or_estimate();

	return nsec / NSEC_PER_USEC * mhz + nsec % NSEC_PER_USEC * mhz / NSEC_PER_USEC;
}

/* Monotonic, so that setting the date cannot make an interval negative. */
long long PAPI_get_real_nsec(void)
{
	return papi_clock_nsec(CLOCK_MONOTONIC);
}

long long PAPI_get_real_usec(void)
{
	return papi_clock_nsec(CLOCK_MONOTONIC) / NSEC_PER_USEC;
}

long long PAPI_get_real_cyc(void)
{
#if defined(__x86_64__) || defined(__i386__)
	return (long long)__builtin_ia32_rdtsc();
#else
	return cycles_at_full_speed(papi_clock_nsec(CLOCK_MONOTONIC));
#endif
}

/*
 * An unchanged generation proves that there was no fork, without a system call. A changed one may
 * only mean a shutdown, so then the pid decides.
 */
static bool latest_is_of_this_process(void)
{
	return own.process && (own.generation == papi_generation() || own.process == getpid());
}

void papi_timer_follow(int handle)
{
	if (!latest_is_of_this_process()) {
		own.latest = 0;
		own.process = getpid();
	}
	own.generation = papi_generation();
	own.handle = handle;
}

/*
 * A time that was extrapolated from the counter page can be a little ahead of the kernel's clock.
 * Never return less than before, so that no interval is negative.
 */
static force_inline long long never_backwards(long long time)
{
	if (likely(time >= own.latest))
		return own.latest = time;
	return latest_is_of_this_process() ? own.latest : time;
}

static out_of_line long long ask_for_thread_time(void)
{
	return never_backwards(papi_clock_nsec(CLOCK_THREAD_CPUTIME_ID));
}

/*
 * Unlike a fast read, this takes a reference. The program does not know that the timer uses the
 * set, so another thread may rightly stop and destroy the set at this moment.
 */
static out_of_line long long extrapolate_thread_time(struct handle *entry)
{
	struct eventset *set = papi_entry_get(entry);
	long long time = 0;

	if (likely(set && papi_handle_is_run_by_caller(entry) && set->counters->ops->thread_time))
		time = set->counters->ops->thread_time(set->counters);
	papi_entry_put(entry);
	return likely(time) ? never_backwards(time) : ask_for_thread_time();
}

long long PAPI_get_virt_nsec(void)
{
	struct handle *entry = papi_handle_running(own.handle);

	/*
	 * thread_time() updates a cache, so it is not reentrant. A nonzero depth means that this
	 * may be a signal handler that has interrupted it.
	 */
	return entry && !papi_deferral.depth ? extrapolate_thread_time(entry) :
					       ask_for_thread_time();
}

long long PAPI_get_virt_usec(void)
{
	return PAPI_get_virt_nsec() / NSEC_PER_USEC;
}

long long PAPI_get_virt_cyc(void)
{
	return cycles_at_full_speed(PAPI_get_virt_nsec());
}
