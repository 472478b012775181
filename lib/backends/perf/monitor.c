// SPDX-License-Identifier: BSD-3-Clause
/*
 * Makes the papi module's background sets, such as those of "papi monitor", give way to a set of
 * this back end from its first instant. They give way to any flexible perf event, even a disabled
 * one, but only once the module has had occasion to look.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/papi.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"
#include "system/system.h"

/*
 * Marks protection_fd, so that a stop does not close a file that has reused its number.
 * No program asks for this signal with F_SETSIG, and without O_ASYNC it is never sent.
 */
#define PROTECTION_TAG SIGSTOP

/*
 * The module looks at a thread's events when the kernel reschedules the CPU's own events. The kernel
 * does that for one PMU when the running thread gets a pinned event on that PMU; and for all PMUs
 * whenever a thread gets the CPU that has a pinned event, even a disabled one. So open a pinned event
 * for each type of core, and keep the first of them, the "rescheduler". It has the costs that
 * kmod/rescheduler.c describes, so it is only for a node that expects a monitor.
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
	char is_expected[4];
	int fd, err;

	if (perf->rescheduled_pmus & 1U << like->core_pmu)
		return PAPI_OK;
	err = papi_read_optional(is_expected, sizeof(is_expected),
				 "/sys/module/papi/parameters/expect_monitor");
	if (err || is_expected[0] != 'Y')
		return err;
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

/* Returns what PAPI_IOC_MAKE_WAY does, or -1 with errno set. */
static int announce_event_on(int cpu, uint32_t flags)
{
	struct papi_ioc_make_way request = { .size = sizeof(request), .flags = flags, .cpu = cpu };
	int result, cause, fd;

	/* At the limit of descriptors, open() would fail with EMFILE even without the module. */
	if (access(PAPI_DEVICE_PATH, F_OK))
		return -1;
	fd = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -1;
	result = ioctl(fd, PAPI_IOC_MAKE_WAY, &request);
	cause = errno;
	close(fd);
	errno = cause;
	return result;
}

/* A lasting failure is no error: the set still counts, and its times show any loss. */
int papi_perf_displace_monitor(struct perf_counters *perf, const struct cpu_request *request)
{
	const struct set_options *options = &perf->cpu.options;

	if (request->kind == KIND_SOFTWARE || papi_perf_is_pinned(options) || options->probe)
		return PAPI_OK;
	if (options->cpu < 0)
		return reschedule(perf, &request->part);
	return announce_event_on(options->cpu, 0) ? papi_fail_if_transient(errno) : PAPI_OK;
}

int papi_perf_protect_uncore(struct perf_counters *perf)
{
	int fd;

	if (!perf->nr_parts || perf->parts[0].kind != KIND_UNCORE || perf->cpu.options.is_energy ||
	    perf->protection_fd >= 0)
		return PAPI_OK;
	/* The protection covers all CPUs. Name one that is online, which the set's may not be. */
	fd = announce_event_on(sched_getcpu(), PAPI_MAKE_WAY_UNCORE);
	if (fd < 0)
		return papi_fail_if_transient(errno);
	if (fcntl(fd, F_SETSIG, PROTECTION_TAG)) {
		close(fd);
		return papi_fail_nomem();
	}
	perf->protection_fd = fd;
	return PAPI_OK;
}

void papi_perf_end_protection(struct perf_counters *perf)
{
	if (perf->protection_fd >= 0 && fcntl(perf->protection_fd, F_GETSIG) == PROTECTION_TAG)
		close(perf->protection_fd);
	perf->protection_fd = -1;
}
