// SPDX-License-Identifier: BSD-3-Clause
/* The list of recorders, which only grows, so that the output can be written without a lock. */
#include <unistd.h>

#include "recorder_list.h"

static struct recorder *first, **last_link = &first;
static unsigned long nr_recorders;
static pid_t owning_process;

void papi_recorders_add(struct recorder *recorder)
{
	recorder->number = nr_recorders++;
	/* Pairs with the acquires in papi_recorder_next(). */
	store_release(*last_link, recorder);
	last_link = &recorder->next;
}

/*
 * The parent's recorders are kept reachable but not freed: their threads may have been changing
 * them at the fork, and freeing would also make the kernel copy their pages.
 */
void papi_recorders_leave_parent(void)
{
	static struct recorder *ancestors;

	if (owning_process == getpid())
		return;
	*last_link = ancestors;
	ancestors = first;
	first = NULL;
	last_link = &first;
	nr_recorders = 0;
	owning_process = getpid();
}

struct recorder *papi_recorder_next(const struct recorder *recorder)
{
	return recorder ? load_acquire(recorder->next) : load_acquire(first);
}
