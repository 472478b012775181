// SPDX-License-Identifier: BSD-3-Clause
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "handle.h"

/* The largest page size, so that these arrays share no page with anything else. */
#define WHOLE_PAGES __attribute__((aligned(65536)))
#define WORD_BITS 64

/* A signal handler that waits for a change may have interrupted something that the change needs. */
#define CHANGE_WAIT_STEP_NS 100000
#define CHANGE_WAIT_STEPS 100000

struct handle papi_handles[MAX_HANDLES] WHOLE_PAGES;

static struct {
	unsigned int generation; /* 0 once wiped */
	uint64_t taken[MAX_HANDLES / WORD_BITS];
} WHOLE_PAGES ledger;

static int nr_ever_taken;
static unsigned int generation = 1;

static struct eventset *no_such_set(void)
{
	papi_fail(
		PAPI_ENOEVST,
		"there is no such event set: it was never created, or is destroyed, or is the parent process's");
	return NULL;
}

static struct eventset *try_visit(int handle)
{
	struct eventset *set;

	if (!papi_handle_peek(handle))
		return NULL;
	set = papi_handle_enter(&papi_handles[handle]);
	if (!set)
		papi_handle_leave(handle);
	return set;
}

static out_of_line struct eventset *visit_after_change(int handle)
{
	const struct timespec step = { .tv_nsec = CHANGE_WAIT_STEP_NS };
	const struct handle *entry = &papi_handles[handle];

	for (int waited = 0;; waited++) {
		/* In this order, since papi_handle_show() stores the set first. */
		bool is_changing = load_acquire(entry->is_changing);
		struct eventset *set = try_visit(handle);

		if (set)
			return set;
		if (!is_changing && !load_acquire(entry->is_changing) && !papi_handle_peek(handle))
			return no_such_set();
		/* Within the library, this thread may be the one that the change waits for. */
		if (papi_deferral.depth || waited == CHANGE_WAIT_STEPS)
			break;
		/* Unlike nanosleep(), this is no cancellation point. */
		syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &step, NULL);
	}
	papi_fail(PAPI_ENOEVST, "the event set is being changed, and this signal handler "
				"cannot wait for that; try again later");
	return NULL;
}

struct eventset *papi_handle_visit(int handle)
{
	if ((unsigned int)handle >= MAX_HANDLES)
		return no_such_set();
	return try_visit(handle) ?: visit_after_change(handle);
}

struct eventset *papi_handle_lookup(int handle)
{
	return papi_handle_peek(handle) ?: no_such_set();
}

int papi_handle_allocate(void)
{
	for (int word = 0; word < ARRAY_SIZE(ledger.taken); word++) {
		int handle;

		if (!~ledger.taken[word])
			continue;
		handle = word * WORD_BITS + __builtin_ctzll(~ledger.taken[word]);
		ledger.taken[word] |= 1ULL << handle % WORD_BITS;
		if (handle >= nr_ever_taken)
			nr_ever_taken = handle + 1;
		return handle;
	}
	return papi_failf(PAPI_ENOMEM, "a process can have %d event sets; destroy some",
			  MAX_HANDLES);
}

void papi_handle_free(int handle)
{
	store_release(papi_handles[handle].is_changing, false);
	ledger.taken[handle / WORD_BITS] &= ~(1ULL << handle % WORD_BITS);
}

void papi_handle_show(int handle, struct eventset *set)
{
	store_release(papi_handles[handle].set, set);
	store_release(papi_handles[handle].is_changing, false);
}

void papi_handle_hide(int handle)
{
	papi_handle_close_fast_paths(&papi_handles[handle]);
	WRITE_ONCE(papi_handles[handle].is_changing, true);
	__atomic_store_n(&papi_handles[handle].set, NULL, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&papi_handles[handle].visitors, __ATOMIC_SEQ_CST))
		sched_yield();
}

/* Where the advice is refused, as by some emulators, the fork handler still does the job. */
void papi_handles_init(void)
{
	madvise(papi_handles, sizeof(papi_handles), MADV_WIPEONFORK);
	madvise(&ledger, sizeof(ledger), MADV_WIPEONFORK);
	WRITE_ONCE(ledger.generation, generation);
}

bool papi_handles_were_wiped(void)
{
	return !papi_handles_generation();
}

unsigned int papi_handles_generation(void)
{
	return READ_ONCE(ledger.generation);
}

void papi_handles_reset(void)
{
	if (ledger.generation) {
		memset(papi_handles, 0, nr_ever_taken * sizeof(papi_handles[0]));
		memset(ledger.taken, 0, sizeof(ledger.taken));
	}
	nr_ever_taken = 0;
	WRITE_ONCE(ledger.generation, ++generation);
}
