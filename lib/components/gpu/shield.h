/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * For a thread that lacks the library lock, and holds something that the lock's holder may wait
 * for. The shield defers the library's signals, whose handlers could wait for the library lock, and
 * disables cancellation. Shields nest. Each call that returns a state needs the one that takes it.
 */
#ifndef PAPI_GPU_SHIELD_H
#define PAPI_GPU_SHIELD_H

#include <pthread.h>

#include "base/signals.h"

static inline int papi_shield(void)
{
	int state;

	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void papi_unshield(int state)
{
	pthread_setcancelstate(state, NULL);
	papi_signals_resume();
}

static inline int papi_lock_shielded(pthread_mutex_t *mutex)
{
	int state = papi_shield();

	pthread_mutex_lock(mutex);
	return state;
}

static inline void papi_unlock_shielded(pthread_mutex_t *mutex, int state)
{
	pthread_mutex_unlock(mutex);
	papi_unshield(state);
}

#endif
