/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The table of event sets. The kernel zeroes it in a child, so that no kind of
 * fork leaves a way to the parent's counters, or to a page that is not mapped.
 */
#ifndef PAPI_SETS_HANDLE_H
#define PAPI_SETS_HANDLE_H

#include <stdbool.h>

#include "base/compiler.h"
#include "base/signals.h"

#define MAX_HANDLES 65536

struct eventset;

/* A cache line each, since a start and a stop write to it. */
struct handle {
	PAPIX_reader_t reader; /* its page and base are those of @set */
	/* The counted thread, while the set runs and that thread needs no visit; else NULL. */
	const void *fast_path_thread;
	int (*read)(const struct handle *entry, long long *values); /* for @fast_path_thread */
	struct eventset *set; /* NULL if free, and while the set is being changed */
	unsigned int refcount;
	bool is_changing; /* @set is NULL only until the change is done */
} __attribute__((aligned(64)));

extern library_local struct handle papi_handles[MAX_HANDLES];

/* For the set's own thread, which cannot be using and changing it at once. */
static force_inline struct eventset *papi_handle_peek(int handle)
{
	return likely((unsigned int)handle < MAX_HANDLES) ? READ_ONCE(papi_handles[handle].set) :
							    NULL;
}

static force_inline bool papi_handle_is_run_by_caller(const struct handle *entry)
{
	return READ_ONCE(entry->fast_path_thread) == thread_pointer();
}

/* The entry of a set for which the caller may take the fast paths, or NULL. */
static force_inline struct handle *papi_handle_running(int handle)
{
	struct handle *entry;

	if (unlikely((unsigned int)handle >= MAX_HANDLES))
		return NULL;
	entry = (struct handle *)((char *)papi_handles + (unsigned int)(handle * sizeof(*entry)));
	/* Or the compiler works the address out anew for each field. */
	__asm__("" : "+r"(entry));
	assume(entry);
	return likely(papi_handle_is_run_by_caller(entry)) ? entry : NULL;
}

static force_inline void papi_handle_close_fast_paths(struct handle *entry)
{
	WRITE_ONCE(entry->fast_path_thread, NULL);
	WRITE_ONCE(entry->reader.ticket, 0);
}

/* papi_handle_get() without its checks. Exit also if it returns NULL. */
static force_inline struct eventset *papi_entry_get(struct handle *entry)
{
	papi_signals_defer();
	/* Sequentially consistent, as is the mirror image in papi_handle_unpublish(). */
	__atomic_add_fetch(&entry->refcount, 1, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&entry->set, __ATOMIC_SEQ_CST);
}

static force_inline void papi_entry_put(struct handle *entry)
{
	__atomic_sub_fetch(&entry->refcount, 1, __ATOMIC_RELEASE);
	papi_signals_resume();
}

/*
 * Any thread, also in a handler: the set is not changed or freed until the
 * leave. Waits for a change in another thread. Returns NULL,
 * having failed with PAPI_ENOEVST, if there is no such set.
 */
struct eventset *papi_handle_get(int handle);

static inline void papi_handle_put(int handle)
{
	papi_entry_put(&papi_handles[handle]);
}

/* The rest needs the lock. */
struct eventset *papi_handle_lookup(int handle);

/* The lowest free one, or an error code. It leads nowhere until it is shown. */
int papi_handle_allocate(void);
void papi_handle_free(int handle);
void papi_handle_publish(int handle, struct eventset *set);

/* Keep refcount out, and wait for those that are in. */
void papi_handle_unpublish(int handle);

/* In a child: empty the table. @was_wiped says that the kernel has zeroed its entries. */
void papi_handles_reset(bool was_wiped);

#endif
