// SPDX-License-Identifier: BSD-3-Clause
/* Initialising the library and shutting it down, across all its layers. */
#include <stdlib.h>

#include "base/state.h"
#include "sets/fork.h"
#include "events/component.h"
#include "sets/start_stop.h"
#include "sets/stream.h"
#include "base/error.h"
#include "sets/eventset.h"
#include "init.h"
#include "base/lock.h"
#include "events/native.h"
#include "metrics/catalog.h"
#include "sets/overflow.h"
#include "events/preset.h"
#include "base/signals.h"
#include "system/system.h"
#include "base/thread.h"
#include "events/user_event.h"

/*
 * The generation at the last init. If the library is initialised but the generation has changed,
 * this process is a forked child of the one that initialised it.
 */
static unsigned int init_generation;

static void tear_down(void)
{
	papi_set_init_level(PAPI_NOT_INITED);
	papi_sets_shutdown();
	papi_streams_shutdown();
	papi_overflow_shutdown();
	papi_next_generation();
	papi_threads_shutdown();
	papi_metrics_shutdown();
	papi_user_events_shutdown();
	papi_presets_shutdown();
	papi_natives_shutdown();
	papi_components_shutdown();
	papi_system_shutdown();
	papi_errors_shutdown();
}

static int set_up(int level)
{
	int err;

	papi_errors_init();
	papi_counting_init();
	err = papi_watch_forks() ?: papi_components_init();
	if (err)
		return err;
	/* Register this thread: programs expect to find it listed, and to unregister it. */
	if (!papi_thread_get())
		return PAPI_ENOMEM;
	papi_set_init_level(level);

	err = papi_user_events_init();
	if (err)
		tear_down();
	return err;
}

int papi_init(int level)
{
	int err = PAPI_OK;

	papi_lock_sets();
	/*
	 * With PAPI_ALLOW_STOLEN, a second init lets a tool take the library over. The variable's
	 * new value tells the program that its sets are gone.
	 */
	if (papi_init_level() && level == PAPI_LOW_LEVEL_INITED && getenv("PAPI_ALLOW_STOLEN")) {
		tear_down();
		setenv("PAPI_ALLOW_STOLEN", "stolen", 1);
	}
	/*
	 * PAPI_library_init() in a forked child starts afresh. A high-level call only needs the
	 * library to be initialised, and must not destroy the sets that the child has made.
	 */
	if (papi_init_level() && init_generation != papi_generation() &&
	    level == PAPI_LOW_LEVEL_INITED)
		tear_down();
	if (!papi_init_level()) {
		err = set_up(level);
		if (err)
			papi_components_shutdown();
	}
	init_generation = papi_generation();
	papi_unlock();
	return err;
}

int PAPI_is_initialized(void)
{
	int level = papi_init_level();

	return level && papi_thread_id_function() ? level | PAPI_THREAD_LEVEL_INITED : level;
}

void PAPI_shutdown(void)
{
	papi_lock_sets();
	if (papi_init_level())
		tear_down();
	papi_unlock();
}
