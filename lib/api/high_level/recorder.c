// SPDX-License-Identifier: BSD-3-Clause
/* Creating a recorder for each thread, and keeping it valid across thread exit, shutdown and fork. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/state.h"
#include "base/thread_exit.h"
#include "output.h"
#include "process_exit.h"
#include "recorder_list.h"
#include "saver.h"
#include "sets/fork.h"
#include "shared.h"

per_thread struct recorder *papi_own_recorder;

static void close_sets(struct recorder *recorder, const char *cause)
{
	papi_log_lose(&recorder->log, recorder->sets.running, cause);
	recorder->fast_path = false;
	papi_thread_sets_close(&recorder->sets);
}

/* Keep the recorder: the program's own thread destructors may run later, and begin regions. */
static void thread_exits(void)
{
	struct recorder *recorder = papi_own_recorder;

	close_sets(recorder, "the thread exited while the region was open");
	if (recorder->is_registered && recorder->process == getpid() && papi_plan.journal)
		papi_saver_put();
	recorder->is_registered = false;
}

static int make_plan(void)
{
	return papi_plan.directory	 ? PAPI_OK :
	       papi_watch_process_exit() ?:
					   papi_plan_make(&papi_plan);
}

static int recorder_create(void)
{
	size_t row_size = papi_plan.nr_columns * sizeof(long long);
	struct recorder *recorder = calloc(1, sizeof(*recorder) + row_size);

	if (!recorder)
		return papi_fail_nomem();
	papi_thread_sets_init(&recorder->sets, &papi_plan);
	papi_log_init(&recorder->log,
		      row_size + (papi_plan.totals ? papi_total_size(&papi_plan) : 0),
		      &(papi_recorder_next(NULL) ?: recorder)->log);
	recorder->process = getpid();
	recorder->tid = (pid_t)syscall(SYS_gettid);
	papi_recorders_add(recorder);
	papi_own_recorder = recorder;
	return PAPI_OK;
}

/*
 * In a forked child, give the thread a new recorder. Count the regions that were open at the fork,
 * so that the child can end them without an error.
 */
static int replace_inherited(const struct recorder *inherited)
{
	int err = recorder_create();

	if (err)
		return err;
	papi_own_recorder->nr_inherited = inherited->nr_inherited;
	for (const struct region *open = inherited->log.innermost; open; open = open->parent)
		papi_own_recorder->nr_inherited++;
	return PAPI_OK;
}

int papi_recorder_refresh(void)
{
	struct recorder *recorder = papi_own_recorder;
	int err = PAPI_OK;

	papi_lock_sets();
	papi_recorders_leave_parent();
	if (recorder && recorder->process != getpid()) {
		err = replace_inherited(recorder);
	} else if (recorder && recorder->sets.generation != papi_generation()) {
		close_sets(recorder, "the library was shut down while the region was open");
	}
	papi_unlock();
	return err;
}

/* See to it that the thread's regions reach a file, however the thread or the process ends. */
static int register_thread(struct recorder *recorder)
{
	if (!papi_at_thread_exit(EXIT_REGIONS, thread_exits))
		return papi_fail_nomem();
	if (!papi_output_has_begun()) {
		papi_saver_reset();
		papi_output_begin();
	}
	if (papi_plan.journal)
		papi_saver_get();
	recorder->is_registered = true;
	return PAPI_OK;
}

int papi_recorder_prepare(void)
{
	int err;

	papi_forbid_unloading();
	papi_lock_sets();
	err = papi_init_with_threads() ?: make_plan() ?: papi_recorder_refresh();
	if (!err && !papi_own_recorder)
		err = recorder_create();
	if (!err && !papi_own_recorder->is_registered)
		err = register_thread(papi_own_recorder);
	papi_unlock();
	return err;
}
