// SPDX-License-Identifier: BSD-3-Clause
/*
 * Lets the papi module's background sets, such as those of "papi monitor", give way to a set of this
 * back end. The module keeps them off the PMU while a thread has flexible events, but it is asked
 * only when the kernel reschedules the CPU's own events. The kernel does that when a thread gets a
 * pinned event, and from then on whenever the thread gets a CPU, even if that event is disabled.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

int papi_perf_open_rescheduler(struct perf_counters *perf, const struct perf_part *part)
{
	const struct set_options *options = &perf->cpu.options;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = true,
		.inherit = options->inherit,
		.exclude_kernel = true,
		.exclude_hv = true,
		.exclude_guest = true,
	};

	if (perf->rescheduler_fd >= 0 || part->kind != KIND_CORE || papi_cpu_is_plain(options) ||
	    options->cpu >= 0 || options->probe ||
	    access("/sys/bus/event_source/devices/papi_gate", F_OK))
		return PAPI_OK;
	perf->rescheduler_fd = papi_perf_event_open(&attr, options->tid, -1, -1);
	/* Without the event the set still counts, and its times show any loss. */
	if (perf->rescheduler_fd < 0)
		return papi_fail_if_transient(errno);
	perf->rescheduler_id = papi_perf_id_of(perf->rescheduler_fd);
	ioctl(perf->rescheduler_fd, PERF_EVENT_IOC_DISABLE, 0);
	return PAPI_OK;
}
