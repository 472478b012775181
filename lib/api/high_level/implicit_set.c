// SPDX-License-Identifier: BSD-3-Clause
/* Creating, filling and freeing each thread's implicit set. */
#include <stdlib.h>
#include <string.h>

#include "base/state.h"
#include "base/thread_exit.h"
#include "sets/fork.h"
#include "base/compiler.h"
#include "base/error.h"
#include "implicit_set.h"
#include "base/lock.h"
#include "sets/discard.h"
#include "shared.h"

static per_thread struct implicit_set *own;

struct implicit_set *papi_implicit_set_peek(void)
{
	struct implicit_set *set = own;

	/* After a shutdown or a fork the handle is stale, and may name another set: forget it. */
	if (set && set->generation != papi_generation())
		*set = (struct implicit_set){ .handle = PAPI_NULL,
					      .generation = papi_generation() };
	return set;
}

static void thread_exits(void)
{
	papi_lock_sets();
	papi_discard_set(&papi_implicit_set_peek()->handle);
	papi_unlock();
	free(own);
	own = NULL;
}

struct implicit_set *papi_implicit_set_get(void)
{
	struct implicit_set *set = papi_implicit_set_peek();

	if (set)
		return set;
	set = malloc(sizeof(*set));
	if (!set || !papi_at_thread_exit(EXIT_HIGH_LEVEL_SET, thread_exits)) {
		free(set);
		papi_fail_nomem();
		return NULL;
	}
	*set = (struct implicit_set){ .handle = PAPI_NULL, .generation = papi_generation() };
	own = set;
	return set;
}

static bool holds(const struct implicit_set *set, const int *codes, int number)
{
	int held[set->nr_events + 1];

	return number == set->nr_events && !PAPI_list_events(set->handle, held, &number) &&
	       !memcmp(held, codes, number * sizeof(*codes));
}

int papi_implicit_set_fill(struct implicit_set *set, const int *codes, int number)
{
	int err;

	if (holds(set, codes, number))
		return PAPI_OK;
	papi_discard_set(&set->handle);
	err = PAPI_create_eventset(&set->handle);
	for (int i = 0; i < number && !err; i++)
		err = PAPI_add_event(set->handle, codes[i]);
	if (err)
		papi_discard_set(&set->handle);
	set->nr_events = err ? 0 : number;
	return err;
}

int papi_implicit_set_stop(struct implicit_set *set, long long *values)
{
	set->mode = MODE_IDLE;
	return PAPI_stop(set->handle, values);
}
