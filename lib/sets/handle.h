/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The handle table, which maps a program's handles to event sets. The table is static, so an entry
 * can always be read, even while its set is being freed. A fork zeroes it; see fork.h.
 *
 * A set is published while its entry points to it. There are three ways to use a published set:
 *
 *  1. Under the library lock, through papi_handle_lookup().
 *
 *  2. With a reference, between papi_handle_get() and papi_handle_put(). This takes no lock, so
 *     any thread and any signal handler may do it. Whoever changes or frees a set holds the lock
 *     and first calls papi_handle_unpublish(), which waits until no references are left:
 *
 *       papi_entry_get()       papi_handle_unpublish()
 *         refcount++             set = NULL
 *         load set               load refcount, until it is 0
 *
 *     All four accesses are sequentially consistent, so at least one side sees the other's store.
 *     Either the getter finds NULL and drops its reference, or the changer waits for the put.
 *     A getter that finds NULL during a change waits until the set is published again.
 *
 *     The changer waits with the lock held. So code that holds a reference must not take the
 *     lock or change the set, and the library's signals are deferred while it holds one.
 *
 *  3. On the fast path, with neither lock nor reference, through papi_handle_running(). This is
 *     only for the owner of a running set, whose thread pointer is then in the entry. A set must
 *     be stopped before it can be changed, so only a stop by another thread can endanger the
 *     owner's call. After such a stop, a change waits for a grace period, in which the owner's call
 *     ends; see grace.h.
 *
 *     The owner's start of a parked set also has neither lock nor reference. It finds the set with
 *     papi_handle_peek(), and relies on the program not to change the set at the same time.
 */
#ifndef PAPI_SETS_HANDLE_H
#define PAPI_SETS_HANDLE_H

#include <stdbool.h>

#include "base/compiler.h"
#include "base/signals.h"

#define MAX_HANDLES 65536

struct eventset;

/* An entry of the table. Each has its own cache line, since every start and stop writes to it. */
struct handle {
	PAPIX_reader_t reader; /* for PAPIX_read_inline(), and the library's unrolled calls */
	/* The owner's thread pointer while the set is running and has a fast path; else NULL. */
	const void *fast_path_thread;
	int (*read)(const struct handle *entry, long long *values); /* the owner's reader */
	struct eventset *set; /* NULL if the handle is free, or the set is unpublished */
	unsigned int refcount;
	bool in_use; /* the handle is allocated; if @set is NULL, a change is under way */
} __attribute__((aligned(64)));

extern library_local struct handle papi_handles[MAX_HANDLES];

/*
 * The published set of @handle, or NULL. This takes no reference, so nothing keeps the set from
 * changing. Without the lock, only PAPI_start() and PAPI_stop() dereference the result, since a
 * program must not call those while another of its threads changes the set.
 */
static force_inline struct eventset *papi_handle_peek(int handle)
{
	return likely((unsigned int)handle < MAX_HANDLES) ? READ_ONCE(papi_handles[handle].set) :
							    NULL;
}

/* Is the fast path of this entry open to the calling thread? */
static force_inline bool papi_handle_is_run_by_caller(const struct handle *entry)
{
	return READ_ONCE(entry->fast_path_thread) == thread_pointer();
}

/* &papi_handles[@handle], for a @handle below MAX_HANDLES, in the fewest instructions. */
static force_inline struct handle *papi_handle_entry(int handle)
{
	struct handle *entry =
		(struct handle *)((char *)papi_handles + (unsigned int)(handle * sizeof(*entry)));

	/* Keep the address in a register. Otherwise the compiler recomputes it for each field. */
	__asm__("" : "+r"(entry));
	assume(entry);
	return entry;
}

/* The entry of @handle if its fast path is open to the calling thread; else NULL. */
static force_inline struct handle *papi_handle_running(int handle)
{
	struct handle *entry;

	if (unlikely((unsigned int)handle >= MAX_HANDLES))
		return NULL;
	entry = papi_handle_entry(handle);
	return likely(papi_handle_is_run_by_caller(entry)) ? entry : NULL;
}

/* Send the owner's later calls, and its inline reads, to the slow path. */
static force_inline void papi_handle_close_fast_paths(struct handle *entry)
{
	WRITE_ONCE(entry->fast_path_thread, NULL);
	WRITE_ONCE(entry->reader.ticket, 0);
}

/*
 * papi_handle_get() without its checks and without waiting. This takes a reference even if it
 * returns NULL, so always call papi_entry_put() afterwards.
 */
static force_inline struct eventset *papi_entry_get(struct handle *entry)
{
	papi_signals_defer();
	/* These two pair with the store and the load in papi_handle_unpublish(). */
	__atomic_add_fetch(&entry->refcount, 1, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&entry->set, __ATOMIC_SEQ_CST);
}

static force_inline void papi_entry_put(struct handle *entry)
{
	/* Pairs with the load in papi_handle_unpublish(), so a change comes after this use. */
	__atomic_sub_fetch(&entry->refcount, 1, __ATOMIC_RELEASE);
	papi_signals_resume();
}

/*
 * Take a reference on the set of @handle, so that the set is not changed or freed until
 * papi_handle_put(). Waits if another thread is changing the set. Async-signal-safe.
 *
 * Returns NULL, with PAPI_ENOEVST recorded and no reference taken, if there is no such set, or if a
 * signal handler has interrupted something that the change needs.
 */
struct eventset *papi_handle_get(int handle);

static inline void papi_handle_put(int handle)
{
	papi_entry_put(&papi_handles[handle]);
}

/* The remaining functions need the library lock. */

/* The set of @handle; or NULL, with PAPI_ENOEVST recorded. */
struct eventset *papi_handle_lookup(int handle);

/* Reserve the lowest free handle, and return it or an error code. No set is published yet. */
int papi_handle_allocate(void);

/* Release a handle whose set is not published. */
void papi_handle_free(int handle);

/* Make @set reachable through @handle: when the set is new, and at the end of each change. */
void papi_handle_publish(int handle, struct eventset *set);

/* Close the fast path, refuse new references, and wait until the existing ones are dropped. */
void papi_handle_unpublish(int handle);

/* In a forked child: empty the table. @was_wiped says that the kernel has zeroed the entries. */
void papi_handles_reset(bool was_wiped);

#endif
