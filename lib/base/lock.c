// SPDX-License-Identifier: BSD-3-Clause
#include "compiler.h"
#include "lock.h"
#include "signals.h"

/* Not a recursive mutex, whose owner would be the wrong thread id in a child. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static per_thread int depth;
static int holders_cancel_state;

void papi_lock(void)
{
	papi_signals_defer();
	if (!depth) {
		pthread_mutex_lock(&mutex);
		/* A thread that was cancelled in open() or close() would keep the lock. */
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
