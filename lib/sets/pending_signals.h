/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Overflow signals that are still pending when their set has stopped. The caller holds the library
 * lock.
 */
#ifndef PAPI_SETS_PENDING_SIGNALS_H
#define PAPI_SETS_PENDING_SIGNALS_H

#include <sys/types.h>

/*
 * An exec keeps the pending signals that the perf back end or libsde have caused, but removes the
 * library's handler, so those signals would kill the new program. Replace the overflow signals that
 * are pending for the thread @tid by one from papi_signal_send(), which an exec discards. No
 * running set loses an overflow.
 */
void papi_signals_make_exec_safe(pid_t tid);

#endif
