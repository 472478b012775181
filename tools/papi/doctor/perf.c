// SPDX-License-Identifier: BSD-3-Clause
/* The check "perf": whether this user can count through perf_event_open. */
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "doctor.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define STRICTEST_USABLE_LEVEL 2
#define KILLED (-1)

/* Returns 0, an errno or KILLED. The call is made in a child, since seccomp may kill the caller. */
static int try_perf_event_open(unsigned long flags)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.exclude_kernel = true,
	};
	pid_t child;
	int status;

	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		_exit(syscall(SYS_perf_event_open, &attr, 0, -1, -1, flags) < 0 ? errno : 0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot try perf_event_open in a child");
	return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED;
}

/*
 * The kernel rejects unknown flags with EINVAL before any other check, so any other result comes
 * from a seccomp filter.
 */
static bool is_filtered(void)
{
	return prctl(PR_GET_SECCOMP) > 0 && try_perf_event_open(~0UL) != EINVAL;
}

static void add_perf_fix(struct diagnosis *diagnosis, const char *fix)
{
	/*
	 * Where the module works, do not advise opening perf_event_open: sites block it on purpose.
	 */
	if (!diagnosis->device_opens)
		add_fix(diagnosis, "%s", fix);
}

void diagnose_perf(struct diagnosis *diagnosis)
{
	enum verdict blocked = diagnosis->device_opens ? VERDICT_OK : VERDICT_BLOCKED;
	const char *need = diagnosis->device_opens ? "; the module does not need that call" : "";
	long level = read_number_setting(PARANOID, LONG_MIN);
	int cause = try_perf_event_open(0);

	diagnosis->perf_works = !cause;
	diagnosis->perf_kills = cause == KILLED;
	if (!cause) {
		add_finding(diagnosis, VERDICT_OK, "ok", "this user may call perf_event_open");
	} else if (cause == KILLED || is_filtered()) {
		add_finding(diagnosis, blocked, "seccomp", "a seccomp filter %s perf_event_open%s",
			    cause == KILLED ? "kills any process that calls" : "forbids", need);
		add_perf_fix(
			diagnosis,
			"Docker: --cap-add PERFMON, or a seccomp profile that allows the call");
		add_perf_fix(diagnosis, "a systemd unit: SystemCallFilter=perf_event_open");
	} else if (cause == ENOSYS) {
		add_finding(diagnosis, VERDICT_FAIL, "no-perf-events",
			    "this kernel has no perf events, which the module needs too");
		add_fix(diagnosis, "boot a kernel with CONFIG_PERF_EVENTS=y");
	} else if ((cause == EACCES || cause == EPERM) && level > STRICTEST_USABLE_LEVEL) {
		add_finding(diagnosis, blocked, "paranoid",
			    "kernel.perf_event_paranoid is %ld, which blocks perf_event_open%s",
			    level, need);
		add_perf_fix(diagnosis,
			     "use the module, or: sudo sysctl kernel.perf_event_paranoid=2");
	} else {
		add_finding(diagnosis, blocked, "perf-refused", "perf_event_open fails: %s%s",
			    strerror(cause), need);
		add_perf_fix(
			diagnosis,
			"look in the audit log for a denial by SELinux or another security module");
	}
}
