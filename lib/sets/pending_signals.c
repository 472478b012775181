// SPDX-License-Identifier: BSD-3-Clause
/* Replacing pending overflow signals by ones that an exec discards; see pending_signals.h. */
#include <stdlib.h>
#include <string.h>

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
	while (sigtimedwait(&only, NULL, &no_wait) == number)
		was_pending = true;
	return was_pending;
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

/* The overflows wait in the sets' rings, so one new signal can stand for any number of old ones. */
void papi_signals_make_exec_safe(pid_t tid)
{
	struct sigaction ours;

	if (!papi_signal_is_ours(OVERFLOW_SIGNAL, &ours))
		return;
	if (tid == papi_thread_tid()) {
		if (discard_own(OVERFLOW_SIGNAL))
			papi_signal_send(tid, OVERFLOW_SIGNAL);
		return;
	}

	/*
	 * No system call removes a signal from just one other thread. So discard the signal in all
	 * threads, and send a new one to each thread that may have lost one.
	 */
	if (!may_be_pending(tid, OVERFLOW_SIGNAL))
		return;
	papi_signal_discard_everywhere(OVERFLOW_SIGNAL, &ours);
	for (const struct thread *thread = papi_threads_first(); thread; thread = thread->next) {
		if (awaits_overflows(thread))
			papi_signal_send(thread->tid, OVERFLOW_SIGNAL);
	}
}
