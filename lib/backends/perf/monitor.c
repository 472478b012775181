// SPDX-License-Identifier: BSD-3-Clause
/*
 * Makes the papi module's background sets, such as those of "papi monitor", give way to a set of
 * this back end from its first instant. They give way to any flexible perf event, even a disabled
 * one, but only once the module has had occasion to look.
 */
#include <fcntl.h>
#include <linux/papi.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

/*
 * The module looks at a thread's events when the kernel reschedules the CPU's own events. The kernel
 * does that for one PMU when the running thread gets a pinned event on that PMU; and for all PMUs
 * whenever a thread gets the CPU that has a pinned event, even a disabled one. So open a pinned event
 * for each type of core, and keep the first of them, the "rescheduler".
 */
static int reschedule(struct perf_counters *perf, const struct cpu_part *like)
{
	const struct set_options *options = &perf->cpu.options;
	struct perf_event_attr attr = {
		.type = like->type,
		.config = like->config[0],
		.config1 = like->config[1],
		.pinned = true,
		.inherit = options->inherit,
		.exclude_kernel = true,
		.exclude_hv = true,
		.exclude_guest = true,
	};
	int fd;

	if (perf->rescheduled_pmus & 1U << like->core_pmu ||
	    access("/sys/bus/event_source/devices/papi_gate", F_OK))
		return PAPI_OK;
	fd = papi_perf_event_open(&attr, options->tid, -1, -1);
	if (fd < 0)
		return papi_fail_if_transient(errno);
	perf->rescheduled_pmus |= 1U << like->core_pmu;
	if (perf->rescheduler_fd >= 0) {
		close(fd);
		return PAPI_OK;
	}
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	perf->rescheduler_fd = fd;
	perf->rescheduler_id = papi_perf_id_of(fd);
	return PAPI_OK;
}

static int announce_event_on(int cpu)
{
	struct papi_ioc_make_way request = { .size = sizeof(request), .cpu = cpu };
	int fd = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return papi_fail_if_transient(errno);
	ioctl(fd, PAPI_IOC_MAKE_WAY, &request);
	close(fd);
	return PAPI_OK;
}

/* A lasting failure is no error: the set still counts, and its times show any loss. */
int papi_perf_displace_monitor(struct perf_counters *perf, const struct cpu_request *request)
{
	const struct set_options *options = &perf->cpu.options;

	if (request->kind == KIND_SOFTWARE || papi_perf_is_pinned(options) || options->probe)
		return PAPI_OK;
	return options->cpu >= 0 ? announce_event_on(options->cpu) :
				   reschedule(perf, &request->part);
}
