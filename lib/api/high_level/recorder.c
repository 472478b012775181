// SPDX-License-Identifier: BSD-3-Clause
/*
 * The list of recorders: creating one for each thread, keeping it valid across thread exit,
 * shutdown and fork, and writing the report when the process exits.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/state.h"
#include "sets/fork.h"
#include "base/thread_exit.h"
#include "base/error.h"
#include "base/lock.h"
#include "output.h"
#include "base/printable.h"
#include "recorder.h"
#include "report.h"
#include "shared.h"

struct plan papi_plan;
per_thread struct recorder *papi_own_recorder;

/* The library lock guards these variables. */
static struct recorder *recorders, **last_link = &recorders;
static pid_t recording_process;
static bool watching_exits;
/* Why no plan could be made; saved, so that later begins fail without trying again. */
static struct saved_error plan_error;

static bool has_regions(void)
{
	for (const struct recorder *recorder = recorders; recorder; recorder = recorder->next) {
		/* Pairs with the release in papi_log_open(). */
		if (load_acquire(recorder->log.nr_regions))
			return true;
	}
	return false;
}

static void write_report(void)
{
	struct output output;

	if (papi_output_open(&output, papi_plan.directory) ||
	    papi_output_finish(&output,
			       papi_report_write(output.file, recorders, output.launch.id)))
		papi_print_line(stderr, "PAPI-HL Error: no report was written in %s: %s",
				papi_plan.directory, papi_last_message());
	else
		papi_plan_say(&papi_plan, "Info: the report is %s/" OUTPUT_NAME "/%s",
			      papi_plan.directory, output.name);

	if (papi_plan.print_report) {
		fputs("\n\nPAPI-HL Output:\n", stdout);
		papi_report_write(stdout, recorders, output.launch.id);
	}
}

static void process_exits(void)
{
	/* A forked child that has not used regions has only its parent's logs. */
	if (READ_ONCE(recording_process) != getpid())
		return;
	papi_lock_sets();
	if (has_regions())
		write_report();
	papi_unlock();
}

static void close_meter(struct recorder *recorder, const char *cause)
{
	papi_log_lose(&recorder->log, recorder->meter.running, cause);
	recorder->fast_path = false;
	papi_meter_close(&recorder->meter);
}

/* Keep the recorder: the program's own thread destructors may run later, and begin regions. */
static void thread_exits(void)
{
	close_meter(papi_own_recorder, "the thread exited while the region was open");
}

static int watch_exits(void)
{
	if (watching_exits)
		return PAPI_OK;
	if (atexit(process_exits))
		return papi_fail_nomem();
	watching_exits = true;
	return PAPI_OK;
}

static int make_plan(void)
{
	int err;

	if (plan_error.code)
		return papi_error_restore(&plan_error);
	if (papi_plan.nr_events)
		return PAPI_OK;
	err = watch_exits() ?: papi_plan_make(&papi_plan);
	if (err == PAPI_EINVAL)
		papi_error_save(&plan_error);
	return err;
}

static int recorder_create(void)
{
	struct recorder *recorder =
		calloc(1, sizeof(*recorder) + papi_plan.nr_columns * sizeof(*recorder->now));

	if (!recorder)
		return papi_fail_nomem();
	papi_meter_init(&recorder->meter, &papi_plan);
	papi_log_init(&recorder->log, papi_plan.nr_columns);
	recorder->process = getpid();
	*last_link = recorder;
	last_link = &recorder->next;
	papi_own_recorder = recorder;
	return PAPI_OK;
}

/*
 * In a forked child, start an empty list of recorders. The parent's recorders are kept reachable
 * but not freed: their threads may have been changing them at the fork, and freeing would also make
 * the kernel copy their pages.
 */
static void leave_parent(void)
{
	static struct recorder *ancestors;

	if (recording_process == getpid())
		return;
	*last_link = ancestors;
	ancestors = recorders;
	recorders = NULL;
	last_link = &recorders;
	WRITE_ONCE(recording_process, getpid());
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
	leave_parent();
	if (recorder && recorder->process != recording_process) {
		err = replace_inherited(recorder);
	} else if (recorder && recorder->meter.generation != papi_generation()) {
		close_meter(recorder, "the library was shut down while the region was open");
	}
	papi_unlock();
	return err;
}

int papi_recorder_prepare(void)
{
	int err;

	papi_lock_sets();
	err = papi_init_with_threads() ?: make_plan() ?: papi_recorder_refresh();
	if (!err && !papi_own_recorder)
		err = recorder_create();
	if (!err && !papi_at_thread_exit(EXIT_REGIONS, thread_exits))
		err = papi_fail_nomem();
	papi_unlock();
	return err;
}
