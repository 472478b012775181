/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The saver is a thread that appends new regions to the journal every few seconds. A begin or an
 * end could not do that: a program may spend hours in one region or hang, and a write would show
 * in the counts of the regions around it.
 *
 * The saver blocks all signals. It never takes the library lock, and calls malloc() only if the
 * journal has been removed or cannot be written. So a signal handler can wait for it, whatever code
 * the signal has interrupted.
 *
 * A process ends when its last thread does. So that the saver does not keep alive a program whose
 * main thread has called pthread_exit(), it runs only while a thread that records regions lives.
 */
#ifndef PAPI_API_HIGH_LEVEL_SAVER_H
#define PAPI_API_HIGH_LEVEL_SAVER_H

#include <stdbool.h>

/* Forget the parent's saver, in a forked child. Needs the library lock. */
void papi_saver_reset(void);

/* A thread begins to record regions; start the saver if need be. Needs the library lock. */
void papi_saver_get(void);

/* Such a thread exits. */
void papi_saver_put(void);

/* Make papi_saver_flush() do nothing from now on, because everything has been written. */
void papi_saver_retire(void);

/*
 * Wait until the saver has saved every region that has ended. If @fatal_signal is not 0, the
 * process is about to die of it, and the saver writes the report too. Gives up if that takes very
 * long. Returns false if there is no saver. Async-signal-safe.
 */
bool papi_saver_flush(int fatal_signal);

#endif
