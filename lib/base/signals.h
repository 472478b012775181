/* SPDX-License-Identifier: BSD-3-Clause */
/* The library's signal handlers. The lock is held unless a call says otherwise. */
#ifndef PAPI_BASE_SIGNALS_H
#define PAPI_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "compiler.h"

#define OVERFLOW_SIGNAL (SIGRTMIN + 2)

typedef void signal_fn(int number, siginfo_t *info, void *context);

/* Handle @number from now until shutdown. */
int papi_signal_take(int number, signal_fn *handler);

/*
 * Send @number to the thread @tid of this process, as a signal that an exec discards if it is
 * still pending then. Needs no lock, and is async-signal-safe.
 */
void papi_signal_send(pid_t tid, int number);

/* Is our handler still installed, or has the program replaced it? Also gives the @action. */
bool papi_signal_is_ours(int number, struct sigaction *action);

/* Discard the pending signals of this number in all threads, and then install @afterwards. */
void papi_signal_discard_everywhere(int number, const struct sigaction *afterwards);

/* Discard what is pending, and put back the program's dispositions. */
void papi_signals_shutdown(void);

struct deferral {
	sig_atomic_t depth, has_deferred;
};

extern library_local per_thread volatile struct deferral papi_deferral;

void papi_signals_raise_deferred(void);

/*
 * Programs stop, reset and re-arm sets from their handlers, which must not then
 * have interrupted the library. Between these two calls, which nest and need no
 * lock, our signals are put off; they are raised again at the end.
 */
static force_inline void papi_signals_defer(void)
{
	papi_deferral.depth++;
	barrier();
}

static force_inline void papi_signals_resume(void)
{
	barrier();
	if (!--papi_deferral.depth && unlikely(papi_deferral.has_deferred))
		papi_signals_raise_deferred();
}

/* In a child: what was put off is the parent's. */
void papi_signals_forget(void);

/* A handler's first call. If it returns true, the signal will come again later. */
bool papi_signal_is_deferred(int number);

/* Where a handler's thread was interrupted. Safe in a handler. */
void *papi_signal_address(const void *context);

#endif
