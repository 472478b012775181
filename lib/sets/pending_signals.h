/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Overflow signals that are still pending: too many of them, or after their set has stopped.
 *
 * OVERFLOW_SIGNAL is a real-time signal, so the kernel queues one for each overflow. The overflows
 * themselves wait in the sets' rings, so one signal can stand for any number of others.
 */
#ifndef PAPI_SETS_PENDING_SIGNALS_H
#define PAPI_SETS_PENDING_SIGNALS_H

#include <sys/types.h>

/*
 * Replace the calling thread's pending overflow signals, if it has any, by a single one.
 * Async-signal-safe.
 */
void papi_signals_merge(void);

/*
 * Once a user has as many signals queued as RLIMIT_SIGPENDING allows, perf sends SIGIO in place of
 * the overflow signal, and by default that kills the process. Install a handler that turns such a
 * SIGIO back into an overflow signal, unless the program has set an action for SIGIO. The caller
 * holds the library lock.
 */
int papi_signals_catch_full_queue(void);

/*
 * An exec keeps the pending signals that the perf back end or libsde have caused, but removes the
 * library's handlers, so those signals would kill the new program. Replace the overflow signals that
 * are pending for the thread @tid by one from papi_signal_send(), which an exec discards. No
 * running set loses an overflow. The caller holds the library lock.
 */
void papi_signals_make_exec_safe(pid_t tid);

#endif
