// SPDX-License-Identifier: BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "eventset.h"
#include "pending_signals.h"
#include "base/signals.h"
#include "system/system.h"
#include "base/thread.h"

/* Returns whether the signal was pending for the calling thread. */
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

static bool awaits_overflows(const struct thread *thread)
{
	for (int i = 0; thread->pointer && i < ARRAY_SIZE(thread->active_set); i++) {
		if (thread->active_set[i] && thread->active_set[i]->layout.has_triggers)
			return true;
	}
	return false;
}

/* The overflows wait in the sets' queues, so one signal for each thread makes up for any number. */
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

	/* No call takes one signal from another thread's queue, so this affects all threads. */
	if (!may_be_pending(tid, OVERFLOW_SIGNAL))
		return;
	papi_signal_discard_everywhere(OVERFLOW_SIGNAL, &ours);
	for (const struct thread *thread = papi_threads_first(); thread; thread = thread->next) {
		if (awaits_overflows(thread))
			papi_signal_send(thread->tid, OVERFLOW_SIGNAL);
	}
}
