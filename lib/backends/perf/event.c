// SPDX-License-Identifier: BSD-3-Clause
/* Opening, identifying and closing a single perf event, and the errors for a refused open. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"
#include "system/system.h"

int papi_perf_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

uint64_t papi_perf_id_of(int fd)
{
	uint64_t id = 0;

	return ioctl(fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

void papi_perf_close_event(int fd, uint64_t id)
{
	if (papi_perf_id_of(fd) == id)
		close(fd);
}

/*
 * Fail because the kernel does not let this user do @what, which needs a kernel.perf_event_paranoid
 * of at most @paranoia_allowed.
 */
int papi_perf_fail_denied(const char *what, int paranoia_allowed)
{
	char level[16];
	int err = papi_read_optional(level, sizeof(level), "/proc/sys/kernel/perf_event_paranoid");

	if (err)
		return err;
	if (strtol(level, NULL, 10) > paranoia_allowed)
		return papi_failf(
			PAPI_EPERM,
			"kernel.perf_event_paranoid is %s, so this user may not %s; set it to %d, or use the papi module",
			level, what, paranoia_allowed);
	return papi_failf(
		PAPI_EPERM,
		"perf_event_open does not let this user %s: the thread is another user's, or a seccomp filter or security module forbids it",
		what);
}

/* Turn the errno of perf_event_open() into an error, for causes that do not depend on the event. */
int papi_perf_fail_target(const struct set_options *options)
{
	switch (errno) {
	case EACCES:
	case EPERM:
		return options->cpu < 0 ? papi_perf_fail_denied("count that thread", 2) :
					  papi_perf_fail_denied("count a CPU", 0);
	case ESRCH:
		return papi_cpu_fail_no_thread(options->tid);
	case ENODEV:
		return papi_cpu_fail_no_cpu(options->cpu);
	default:
		return papi_fail_errno("perf_event_open");
	}
}
