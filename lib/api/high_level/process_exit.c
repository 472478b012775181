// SPDX-License-Identifier: BSD-3-Clause
/*
 * The report is written twice at the exit. An atexit() handler writes it first, because a later
 * handler may crash, hang or call _exit(). But the handlers that the program registered before its
 * first region run after that one, and so do destructors, and they may have regions too. So the
 * report is written again after the last destructor, if there are new regions.
 */
#include <dlfcn.h>
#include <papi_ext.h>
#include <stdlib.h>

#include "base/error.h"
#include "output.h"
#include "plan.h"
#include "process_exit.h"
#include "saver.h"
#include "termination.h"

static bool is_watching, is_destructed;

int PAPIX_hl_finish(void)
{
	int error;

	/* A forked child that has begun no region has only its parent's logs. */
	if (!papi_output_has_begun())
		return PAPI_OK;
	papi_termination_wait();
	error = papi_output_finish();
	papi_termination_wait();
	return papi_output_result(error);
}

static void write_report(void)
{
	PAPIX_hl_finish();
}

static void write_last_report(int status maybe_unused, void *unused maybe_unused)
{
	write_report();
	if (!papi_output_has_begun() || !papi_plan.print_report)
		return;
	papi_saver_retire();
	papi_output_print();
}

/*
 * glibc runs all destructors from one exit handler, so a handler that is registered meanwhile runs
 * after the last of them. That takes on_exit(): a handler from atexit() belongs to this library,
 * and would run with this library's destructors.
 */
static __attribute__((destructor)) void destruct(void)
{
	WRITE_ONCE(is_destructed, true);
	if (READ_ONCE(is_watching) && on_exit(write_last_report, NULL))
		write_last_report(0, NULL);
}

int papi_watch_process_exit(void)
{
	if (is_watching)
		return PAPI_OK;
	if (READ_ONCE(is_destructed) ? on_exit(write_last_report, NULL) : atexit(write_report))
		return papi_fail_nomem();
	WRITE_ONCE(is_watching, true);
	return PAPI_OK;
}

void papi_forbid_unloading(void)
{
	static bool is_done;
	Dl_info library;

	if (!__atomic_exchange_n(&is_done, true, __ATOMIC_RELAXED) && dladdr(&is_done, &library) &&
	    !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
		dlerror(); /* the code is in the program itself; drop the message about that */
}
