// SPDX-License-Identifier: BSD-3-Clause
/* The library lock. lock.h says what it guards. */
#include "compiler.h"
#include "lock.h"
#include "signals.h"

/*
 * Recursion is counted in @depth. A recursive pthread mutex records its owner's thread id, which
 * changes at a fork, so the child could not unlock it.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static per_thread int depth;
static int holders_cancel_state; /* the holder's state before it took the lock */

void papi_lock(void)
{
	papi_signals_defer();
	if (!depth) {
		pthread_mutex_lock(&mutex);
		/* A thread that was cancelled in open() or close() would never unlock. */
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holders_cancel_state);
	}
	depth++;
}

void papi_unlock(void)
{
	if (!--depth) {
		pthread_setcancelstate(holders_cancel_state, NULL);
		pthread_mutex_unlock(&mutex);
	}
	papi_signals_resume();
}
