// SPDX-License-Identifier: BSD-3-Clause
/*
 * The choice of back end for each set: the module if it can serve the set, and otherwise
 * perf_event_open(), if this user may call that. So every set that works without the module still
 * works once the module is loaded. PAPI_BACKEND forces one back end, with no fallback.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend.h"
#include "base/error.h"
#include "pmu.h"

/* Guarded by the library lock. @first is the preferred back end, or NULL before the choice. */
static const struct backend *first, *fallback;
static bool fallback_is_known;
static char first_reason[600];

static int use_first(const struct backend *candidate, const char *reason)
{
	int err = candidate->init();

	if (err)
		return err;
	first = candidate;
	snprintf(first_reason, sizeof(first_reason), "%s", reason);
	return PAPI_OK;
}

/* @name is the value of PAPI_BACKEND. */
static int use_only(const char *name)
{
	const struct backend *named = &papi_device_backend;
	int err;

	if (strcmp(name, named->name) != 0)
		named = &papi_perf_backend;
	if (strcmp(name, named->name) != 0)
		return papi_failf(PAPI_EINVAL, "PAPI_BACKEND is \"%s\", but must be device or perf",
				  name);
	err = use_first(named, "PAPI_BACKEND asks for it");
	if (!err || papi_is_transient(err))
		return err;
	return papi_failf(PAPI_ECMP, "PAPI_BACKEND is %s, but %s", name, papi_last_message());
}

int papi_cpu_backends_init(void)
{
	const char *forced = getenv("PAPI_BACKEND");
	struct saved_error before, device;
	int err;

	if (first)
		return PAPI_OK;
	fallback = NULL;
	fallback_is_known = true;
	if (forced && *forced)
		return use_only(forced);

	papi_error_save(&before);
	err = use_first(&papi_device_backend, "/dev/papi could be opened");
	if (!err)
		fallback_is_known = false;
	if (!err || papi_is_transient(err))
		return err;
	papi_error_save(&device);
	err = use_first(&papi_perf_backend, device.message);
	if (papi_is_transient(err))
		return err;
	if (err)
		return papi_failf(PAPI_EPERM, "%s; and %s", device.message, papi_last_message());
	papi_error_restore(&before);
	return PAPI_OK;
}

void papi_cpu_backends_shutdown(void)
{
	first = NULL;
	papi_perf_backend.shutdown();
	papi_cpu_pmus_forget();
}

/* The uncore or rapl component may be shut down alone, while the cpu component stays in use. */
void papi_cpu_put_backend(void)
{
	if (!papi_components[CPU_COMPONENT]->tried || papi_components[CPU_COMPONENT]->disabled)
		papi_cpu_backends_shutdown();
}

const struct backend *papi_cpu_first_backend(const char **why)
{
	if (why)
		*why = first_reason;
	return first;
}

/*
 * A seccomp filter may kill the caller of perf_event_open(), as systemd's do by default, and the
 * only way to find out is to make the call in a child. A bare clone() runs no fork handlers, and
 * its child sends no SIGCHLD and is invisible to the program's wait().
 */
static bool survives_perf_event_open(void)
{
	sigset_t all, before;
	int status = -1;
	long child;

	if (prctl(PR_GET_SECCOMP) <= 0)
		return true;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		syscall(SYS_perf_event_open, NULL, 0L, -1L, -1L, 0L);
		syscall(SYS_exit_group, 0L);
	}
	if (child > 0)
		waitpid((pid_t)child, &status, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !status;
}

/*
 * The perf back end is probed only when a set first needs it, because most programs never do, and
 * the probe costs system calls.
 */
int papi_cpu_fallback_backend(const struct backend **backend)
{
	if (!fallback_is_known) {
		struct saved_error before;
		int err;

		papi_error_save(&before);
		err = survives_perf_event_open() ? papi_perf_backend.init() : PAPI_EPERM;
		if (papi_is_transient(err))
			return err;
		papi_error_restore(&before);
		fallback = err ? NULL : &papi_perf_backend;
		fallback_is_known = true;
	}
	*backend = fallback;
	return PAPI_OK;
}

int papi_cpu_open_on_any(open_on_fn *open_on, const struct open_request *request,
			 struct counters **opened)
{
	struct saved_error before, refusal;
	const struct backend *second;
	int refused, err = papi_cpu_backends_init();

	if (err)
		return err;
	papi_error_save(&before);
	err = open_on(first, request, opened);
	if (!err)
		(*opened)->has_fallback = fallback || !fallback_is_known;
	/*
	 * Both back ends share the PMU's counters and the machine's memory, so perf would do no
	 * better after these two errors. The module's quota is QUOTA_REACHED, and does fall back.
	 */
	if (!err || err == PAPI_ECNFLCT || err == PAPI_ENOMEM)
		return err;

	papi_error_save(&refusal);
	refused = err == QUOTA_REACHED ? PAPI_ENOMEM : err;
	err = papi_cpu_fallback_backend(&second);
	if (err || !second)
		return err ?: refused;
	err = open_on(second, request, opened);
	if (!err) {
		papi_error_restore(&before);
		return PAPI_OK;
	}
	/*
	 * Both back ends refused. Report the module's error, unless the module only lacked
	 * permission and perf found another problem, which a grant would not solve.
	 */
	if (refused == PAPI_EPERM && err != PAPI_EPERM)
		return err;
	/* Report perf's transient error, because a retry might find that perf takes the set. */
	if (papi_is_transient(err) && !papi_is_transient(refused))
		return err;
	return papi_error_restore(&refusal);
}
