// SPDX-License-Identifier: BSD-3-Clause
/* Initialising on demand, for all the high-level calls. */
#include <pthread.h>

#include "sets/fork.h"
#include "base/error.h"
#include "api/init.h"
#include "base/lock.h"
#include "shared.h"

static unsigned long own_thread_id(void)
{
	return (unsigned long)pthread_self();
}

int papi_init_with_threads(void)
{
	int err;

	papi_lock_sets();
	/*
	 * Never repeat a low-level init: with PAPI_ALLOW_STOLEN set, that would shut the library
	 * down and destroy the program's sets.
	 */
	err = papi_init(PAPI_is_initialized() ? PAPI_HIGH_LEVEL_INITED : PAPI_LOW_LEVEL_INITED);
	err = err ?: PAPI_thread_init(own_thread_id);
	papi_unlock();
	return err;
}
