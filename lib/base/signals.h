/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The library's signals: OVERFLOW_SIGNAL, and the signal of the timer that polls triggers. SIGIO can
 * stand in for OVERFLOW_SIGNAL, but its handler only raises that; see sets/pending_signals.h.
 *
 * The library's handlers call the program's overflow handler, and programs stop, re-arm and start
 * sets from there. If the signal had interrupted the library itself, those calls would find
 * half-changed data under the recursive lock, or wait for ever for a reference that their own
 * thread holds. Blocking the signals would add two system calls to every call of the library, so
 * they are deferred in user space instead:
 *
 *  1. papi_lock() and papi_handle_get() call papi_signals_defer(), which increments a
 *     per-thread depth.
 *  2. Each handler first calls papi_signal_is_deferred(). If the depth is not 0, that notes the
 *     signal's number, and the handler returns at once.
 *  3. When papi_signals_resume() brings the depth back to 0, it raises the noted signals again.
 *
 * Several deferred signals of one number merge into one. No overflow is lost by that, because the
 * overflows wait in the set's ring and the signal carries no data.
 *
 * The caller holds the library lock, unless a function's comment says otherwise.
 */
#ifndef PAPI_BASE_SIGNALS_H
#define PAPI_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "compiler.h"

#define OVERFLOW_SIGNAL (SIGRTMIN + 2)

typedef void signal_fn(int number, siginfo_t *info, void *context);

/* Install @handler for the signal @number, until shutdown. */
int papi_signal_take(int number, signal_fn *handler);

/*
 * Send @number to the thread @tid of this process, as a signal that an exec discards if it is
 * still pending then. Needs no lock, and is async-signal-safe.
 */
void papi_signal_send(pid_t tid, int number);

/*
 * Send @number to the calling thread, even if the user's queue of signals is full. Does nothing
 * unless the library has taken that signal. Needs no lock, and is async-signal-safe.
 */
void papi_signal_raise(int number);

/*
 * Is the library's handler installed for @number? If so, @action gets the installed action. The
 * program may have replaced the handler. Needs no lock, and is async-signal-safe.
 */
bool papi_signal_is_ours(int number, struct sigaction *action);

/* Discard the pending signals of this number in all threads, and then install @afterwards. */
void papi_signal_discard_everywhere(int number, const struct sigaction *afterwards);

/* Discard the library's pending signals, and restore the program's actions for them. */
void papi_signals_shutdown(void);

struct deferral {
	sig_atomic_t depth; /* the thread's open papi_signals_defer() calls */
	sig_atomic_t has_deferred; /* a signal came while @depth was not 0 */
};

extern library_local per_thread volatile struct deferral papi_deferral;

/* The slow path of papi_signals_resume(). */
void papi_signals_raise_deferred(void);

/*
 * Defer the library's signals until papi_signals_resume(). The calls nest, and need no lock.
 *
 * The barrier() here and the one in papi_signals_resume() keep the compiler from moving the
 * protected code outside the pair. Their partner is a signal handler on the same thread, which
 * reads the depth in papi_signal_is_deferred(), so no CPU fence is needed.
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

/* In a forked child: drop the deferred signals, which were meant for the parent. */
void papi_signals_forget(void);

/*
 * Every handler of the library calls this first, and returns at once if the result is true. The
 * signal is then raised again by papi_signals_resume(). Needs no lock, and is async-signal-safe.
 */
bool papi_signal_is_deferred(int number);

/* The program counter in a signal handler's @context. Needs no lock, and is async-signal-safe. */
void *papi_signal_address(const void *context);

#endif
