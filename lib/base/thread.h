/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A record for each thread that has used the library. The caller holds the library lock, unless a
 * function's comment says otherwise.
 */
#ifndef PAPI_BASE_THREAD_H
#define PAPI_BASE_THREAD_H

#include <stdbool.h>
#include <sys/types.h>

#include "compiler.h"

#define MAX_COMPONENTS 32

struct eventset;

struct thread {
	struct thread *next, **link; /* the list of all records; *link points to this one */
	const void *pointer; /* the thread's thread_pointer(); NULL once the thread has exited */
	pthread_t pthread;
	pid_t tid;
	bool registered; /* listed by PAPI_list_threads() */
	unsigned long id; /* from the function given to PAPI_thread_init(); without one, @tid */
	void *data[PAPI_NUM_TLS]; /* from PAPI_set_thr_specific() */
	struct eventset *sets; /* the list of the sets that the thread owns */
	/* The thread's running or parked set of each component, or NULL. Never an attached set. */
	struct eventset *active_set[MAX_COMPONENTS];
	/* Their handles, by which a signal handler takes a reference before it touches a set. */
	int active_handle[MAX_COMPONENTS];
};

/*
 * The calling thread's record, which is created and registered if need be. Returns NULL, with the
 * error recorded, if there is no memory.
 */
struct thread *papi_thread_get(void);

/* The calling thread's record, or NULL if it has none. Needs no lock, and is async-signal-safe. */
struct thread *papi_thread_peek(void);

/* The head of the list of all records. Follow @next for the rest. */
const struct thread *papi_threads_first(void);

/* The calling thread's kernel thread id. Needs no lock. */
pid_t papi_thread_tid(void);

/*
 * The kernel's id of the living thread that PAPI_thread_id() calls @id. Returns 0 if there is no
 * such thread, or if @id is small enough to be a kernel id itself.
 */
pid_t papi_thread_tid_of(unsigned long id);

/* The function that the program gave to PAPI_thread_init(), or NULL. Reading needs no lock. */
typedef unsigned long thread_id_fn(void);
thread_id_fn *papi_thread_id_function(void);
void papi_thread_set_id_function(thread_id_fn *function);

/* Free all records. The caller has begun a new generation, so no thread still finds its own. */
void papi_threads_shutdown(void);

/*
 * In a forked child: free the records of the parent's other threads. The calling thread keeps its
 * record, if it had one in @parents_generation.
 */
void papi_threads_forget_others(unsigned int parents_generation);

#endif
