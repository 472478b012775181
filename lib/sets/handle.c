// SPDX-License-Identifier: BSD-3-Clause
/* Allocating handles, taking references, and publishing sets. handle.h explains the protocol. */
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/state.h"
#include "base/error.h"
#include "handle.h"

#define WORD_BITS 64

/*
 * A getter waits at most 10 s for a change to end. The getter may be a signal handler that has
 * interrupted something that the change needs, such as malloc(), and would then wait for ever.
 */
#define CHANGE_WAIT_STEP_NS 100000
#define CHANGE_WAIT_STEPS 100000

struct handle papi_handles[MAX_HANDLES] WHOLE_PAGES;

static uint64_t taken[MAX_HANDLES / WORD_BITS]; /* a bit for each handle in use */
static int nr_ever_taken; /* entries from this index on have never been written */

static struct eventset *no_such_set(void)
{
	papi_fail(
		PAPI_ENOEVST,
		"there is no such event set: it was never created, has been destroyed, or belongs to the parent process");
	return NULL;
}

static struct eventset *try_get(int handle)
{
	struct eventset *set;

	if (!papi_handle_peek(handle))
		return NULL;
	set = papi_entry_get(&papi_handles[handle]);
	if (!set)
		papi_handle_put(handle);
	return set;
}

static out_of_line struct eventset *get_after_change(int handle)
{
	const struct timespec step = { .tv_nsec = CHANGE_WAIT_STEP_NS };
	const struct handle *entry = &papi_handles[handle];

	for (int waited = 0;; waited++) {
		struct eventset *set = try_get(handle);

		if (set)
			return set;
		if (!READ_ONCE(entry->in_use))
			return no_such_set();
		/* The change may be waiting for a lock or reference that this thread holds. */
		if (papi_deferral.depth || waited == CHANGE_WAIT_STEPS)
			break;
		/* Unlike nanosleep(), the raw system call is not a cancellation point. */
		syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &step, NULL);
	}
	papi_fail(PAPI_ENOEVST, "the event set is being changed, and this signal handler "
				"cannot wait for that; try again later");
	return NULL;
}

struct eventset *papi_handle_get(int handle)
{
	if ((unsigned int)handle >= MAX_HANDLES)
		return no_such_set();
	return try_get(handle) ?: get_after_change(handle);
}

struct eventset *papi_handle_lookup(int handle)
{
	return papi_handle_peek(handle) ?: no_such_set();
}

int papi_handle_allocate(void)
{
	for (int word = 0; word < ARRAY_SIZE(taken); word++) {
		int handle;

		if (!~taken[word])
			continue;
		handle = word * WORD_BITS + __builtin_ctzll(~taken[word]);
		taken[word] |= 1ULL << handle % WORD_BITS;
		if (handle >= nr_ever_taken)
			nr_ever_taken = handle + 1;
		WRITE_ONCE(papi_handles[handle].in_use, true);
		return handle;
	}
	return papi_failf(PAPI_ENOMEM, "a process can have at most %d event sets; destroy some",
			  MAX_HANDLES);
}

void papi_handle_free(int handle)
{
	WRITE_ONCE(papi_handles[handle].in_use, false);
	taken[handle / WORD_BITS] &= ~(1ULL << handle % WORD_BITS);
}

void papi_handle_publish(int handle, struct eventset *set)
{
	/* Pairs with the load in papi_entry_get(), so that a getter sees the whole change. */
	store_release(papi_handles[handle].set, set);
}

void papi_handle_unpublish(int handle)
{
	papi_handle_close_fast_paths(&papi_handles[handle]);
	/* This store and the load below pair with the two accesses in papi_entry_get(). */
	__atomic_store_n(&papi_handles[handle].set, NULL, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&papi_handles[handle].refcount, __ATOMIC_SEQ_CST))
		sched_yield();
}

void papi_handles_reset(bool was_wiped)
{
	if (!was_wiped)
		memset(papi_handles, 0, nr_ever_taken * sizeof(papi_handles[0]));
	memset(taken, 0, (nr_ever_taken + WORD_BITS - 1) / WORD_BITS * sizeof(taken[0]));
	nr_ever_taken = 0;
}
