/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: threads, their storage and the program's locks. */
#ifndef KPAPI_THREADS_H
#define KPAPI_THREADS_H

#define PAPI_USR1_TLS 0x0
#define PAPI_USR2_TLS 0x1
#define PAPI_TLS_HIGH_LEVEL 0x2
#define PAPI_NUM_TLS 0x3
#define PAPI_TLS_ALL_THREADS 0x10
#define PAPI_TLS_USR1 PAPI_USR1_TLS
#define PAPI_TLS_USR2 PAPI_USR2_TLS
#define PAPI_TLS_NUM PAPI_NUM_TLS
#define PAPI_HIGH_LEVEL_TLS PAPI_TLS_HIGH_LEVEL

#define PAPI_USR1_LOCK 0x0
#define PAPI_USR2_LOCK 0x1
#define PAPI_NUM_LOCK 0x2
#define PAPI_LOCK_USR1 PAPI_USR1_LOCK
#define PAPI_LOCK_USR2 PAPI_USR2_LOCK
#define PAPI_LOCK_NUM PAPI_NUM_LOCK

typedef unsigned long PAPI_thread_id_t;

typedef struct _papi_all_thr_spec {
	int num; /* in, the length of both arrays; out, the number of threads stored */
	PAPI_thread_id_t *id;
	void **data;
} PAPI_all_thr_spec_t;

/* Name the function that identifies a thread, such as pthread_self. */
int PAPI_thread_init(unsigned long (*id_fn)(void));
/* Returns the calling thread's id from @id_fn; without @id_fn, (unsigned long)PAPI_EMISC. */
unsigned long PAPI_thread_id(void);

/* A thread is also registered by its first use of the library. */
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
/*
 * *@number is the length of @ids on entry, and the number stored on return. If @ids is NULL,
 * *@number gets the number of registered threads.
 */
int PAPI_list_threads(unsigned long *ids, int *number);

/* With PAPI_TLS_ALL_THREADS in @tag, @pointer is really a PAPI_all_thr_spec_t *. */
int PAPI_get_thr_specific(int tag, void **pointer);
int PAPI_set_thr_specific(int tag, void *pointer);

/* @lock is PAPI_USR1_LOCK or PAPI_USR2_LOCK. */
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

#endif
