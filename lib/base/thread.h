/* SPDX-License-Identifier: BSD-3-Clause */
/* The threads that have used the library. The lock is held unless a call says otherwise. */
#ifndef PAPI_BASE_THREAD_H
#define PAPI_BASE_THREAD_H

#include <stdbool.h>
#include <sys/types.h>

#include "compiler.h"

#define MAX_COMPONENTS 32

struct eventset;

struct thread {
	struct thread *next, **link;
	const void *pointer; /* thread_pointer(); NULL once it has exited */
	pthread_t pthread;
	pid_t tid;
	bool registered;
	unsigned long id; /* by the program's own function */
	void *data[PAPI_NUM_TLS];
	struct eventset *sets; /* those that it created */
	/* By component: its set that is running or parked. Attached ones are not here. */
	struct eventset *active_set[MAX_COMPONENTS];
};

/* The caller, registered now if need be; NULL, having failed, if there is no memory. */
struct thread *papi_thread_get(void);

/* The caller, or NULL if it is unknown. Needs no lock, and is safe in a handler. */
struct thread *papi_thread_peek(void);

/* The first of all threads, which are linked by @next. */
const struct thread *papi_threads_first(void);

/* The caller's id in the kernel. Needs no lock. */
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

void papi_threads_shutdown(void);

/* In a child: keep only the caller's record, if it had one in @parents_generation. */
void papi_threads_forget_others(unsigned int parents_generation);

#endif
