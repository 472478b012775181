// SPDX-License-Identifier: BSD-3-Clause
/* The fork handlers, and a child's cleanup. fork.h explains the design. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "eventset.h"
#include "fork.h"
#include "stream.h"
#include "base/lock.h"
#include "base/signals.h"
#include "base/state.h"
#include "base/thread.h"

static bool is_watching;
static pid_t forking_process; /* the parent's pid while fork() is under way; else 0 */

static void drop_parents_state_if_child(void)
{
	bool was_wiped = is_watching && !papi_generation();
	/* If no handler ran, the child may by now have reused the descriptors' numbers. */
	bool close_descriptors = forking_process;

	/*
	 * Where the kernel did not wipe the pages, a changed pid shows that this is the child. The
	 * test is here and not in after_fork(), because the program's own fork handler can call the
	 * library before after_fork() has run.
	 */
	if (!was_wiped && (!forking_process || forking_process == getpid()))
		return;
	forking_process = 0;
	papi_handles_reset(was_wiped);
	papi_sets_forget(close_descriptors);
	papi_streams_forget(close_descriptors);
	papi_threads_forget_others(papi_next_generation());
	papi_signals_forget();
}

void papi_lock_sets(void)
{
	papi_lock();
	drop_parents_state_if_child();
}

int papi_enter_sets(void)
{
	int err = papi_enter();

	if (!err)
		drop_parents_state_if_child();
	return err;
}

static void before_fork(void)
{
	papi_lock_sets();
	forking_process = getpid();
}

/* Runs in both the parent and the child. */
static void after_fork(void)
{
	drop_parents_state_if_child();
	forking_process = 0;
	papi_unlock();
}

int papi_watch_forks(void)
{
	if (is_watching)
		return PAPI_OK;
	errno = pthread_atfork(before_fork, after_fork, after_fork);
	if (errno)
		return papi_fail_errno("pthread_atfork");
	/* Some emulators refuse MADV_WIPEONFORK. The handlers then still cover fork() itself. */
	madvise(&papi_generation_page, sizeof(papi_generation_page), MADV_WIPEONFORK);
	madvise(papi_handles, sizeof(papi_handles), MADV_WIPEONFORK);
	papi_next_generation();
	is_watching = true;
	return PAPI_OK;
}
