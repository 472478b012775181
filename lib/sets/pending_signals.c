// SPDX-License-Identifier: BSD-3-Clause
/* Merging pending overflow signals, and making them harmless; see pending_signals.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "eventset.h"
#include "pending_signals.h"
#include "base/signals.h"
#include "system/system.h"
#include "base/thread.h"

/* Discard the signals @number that are pending for the calling thread. False if there were none. */
static bool discard_own(int number)
{
	const struct timespec no_wait = { 0 };
	bool was_pending = false;
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	/* syscall(), because libc's sigtimedwait() is a cancellation point. */
	while (syscall(SYS_rt_sigtimedwait, &only, NULL, &no_wait, NSIG / 8) == number)
		was_pending = true;
	return was_pending;
}

void papi_signals_merge(void)
{
	if (discard_own(OVERFLOW_SIGNAL))
		papi_signal_raise(OVERFLOW_SIGNAL);
}

/* If the kernel could not queue even the details of a signal, it comes from "process 0". */
static bool is_from_kernel(const siginfo_t *info)
{
	return info->si_code == SI_KERNEL || (info->si_code == SI_USER && !info->si_pid);
}

/*
 * The program may have blocked the overflow signal, or may be in its overflow handler. So this
 * delivers no overflow, but only makes room in the queue and leaves one signal there.
 */
static void on_full_queue(int number, siginfo_t *info, void *context maybe_unused)
{
	int saved_errno = errno;
	struct sigaction now;

	/* A handler that the program has installed since may call this one, with any arguments. */
	if (!papi_signal_is_ours(number, &now))
		return;
	if (is_from_kernel(info)) {
		discard_own(OVERFLOW_SIGNAL);
		papi_signal_raise(OVERFLOW_SIGNAL);
	} else {
		/* A process has sent the signal, and expects the default action. */
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = saved_errno;
}

int papi_signals_catch_full_queue(void)
{
	struct sigaction now;

	if (sigaction(SIGIO, NULL, &now) || now.sa_handler != SIG_DFL)
		return PAPI_OK;
	return papi_signal_take(SIGIO, on_full_queue);
}

/* Is the signal pending for the thread @tid? If /proc does not tell, assume that it is. */
static bool may_be_pending(pid_t tid, int number)
{
	static const char label[] = "\nSigPnd:";
	char status[4096] = "";
	const char *mask;

	if (papi_read_optional(status, sizeof(status), "/proc/self/task/%d/status", tid))
		return true;
	mask = strstr(status, label);
	return !mask || (strtoull(mask + strlen(label), NULL, 16) >> (number - 1) & 1);
}

/* Is the thread running an armed set? */
static bool awaits_overflows(const struct thread *thread)
{
	for (int i = 0; thread->pointer && i < ARRAY_SIZE(thread->active_set); i++) {
		if (thread->active_set[i] && thread->active_set[i]->layout.has_triggers)
			return true;
	}
	return false;
}

/* Replace the signals @number that are pending for the thread @tid by one overflow signal. */
static void replace_pending(pid_t tid, int number)
{
	struct sigaction ours;

	if (!papi_signal_is_ours(number, &ours))
		return;
	if (tid == papi_thread_tid()) {
		if (discard_own(number))
			papi_signal_send(tid, OVERFLOW_SIGNAL);
		return;
	}

	/*
	 * No system call removes a signal from just one other thread. So discard the signal in all
	 * threads, and send a new one to each thread that may have lost one.
	 */
	if (!may_be_pending(tid, number))
		return;
	papi_signal_discard_everywhere(number, &ours);
	for (const struct thread *thread = papi_threads_first(); thread; thread = thread->next) {
		if (awaits_overflows(thread))
			papi_signal_send(thread->tid, OVERFLOW_SIGNAL);
	}
}

void papi_signals_make_exec_safe(pid_t tid)
{
	replace_pending(tid, OVERFLOW_SIGNAL);
	replace_pending(tid, SIGIO);
}
