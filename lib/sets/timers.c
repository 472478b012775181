// SPDX-License-Identifier: BSD-3-Clause
/* None of these needs the library to be initialised. */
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
	int handle; /* of the set that may know the time */
	long long latest; /* the highest CPU time that the thread has been given */
	/* When and where @latest was taken. A child's CPU time starts anew. */
	unsigned int generation;
	pid_t process;
} own;

static long long cycles_at_full_speed(long long nsec)
{
	long long mhz = papi_cpu_max_mhz();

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

/* The generation spares a system call, but it also changes at a shutdown. */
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

/* A set's cpu_time may have been a little ahead of the kernel's. */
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

/* A visit, because another thread may stop and destroy the set without a thought for this. */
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
