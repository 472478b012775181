// SPDX-License-Identifier: BSD-3-Clause
/*
 * The sentinel: a dummy event on a set's target thread, which counts nothing and is not inherited.
 *
 * If all of a thread's events are inherited, the kernel treats the child's copies as a clone,
 * and swaps the two at a context switch. The original events then move to the child, and
 * perf_children.c could not add a sibling to them. One event that is not inherited prevents that.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "error.h"
#include "perf.h"

bool papi_perf_is_own_thread(pid_t tid)
{
	return !syscall(SYS_tgkill, getpid(), tid, 0);
}

int papi_perf_sentinel_open(struct perf_sentinel *sentinel, const struct set_options *options)
{
	struct perf_event_attr attr = papi_perf_dummy_attr();

	*sentinel = (struct perf_sentinel){ .fd = -1 };
	if (!options->inherit || options->cpu >= 0 || options->probe)
		return PAPI_OK;
	attr.disabled = true;
	sentinel->fd = papi_perf_event_open(&attr, options->tid, -1, -1);
	if (sentinel->fd < 0)
		return papi_perf_fail_target(options);
	sentinel->id = papi_perf_id_of(sentinel->fd);
	return PAPI_OK;
}
