// SPDX-License-Identifier: BSD-3-Clause
/* The records of the threads that use the library, and the program's two locks. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "thread_exit.h"
#include "state.h"
#include "error.h"
#include "lock.h"
#include "thread.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_KERNEL_TID (4UL << 20)

static struct thread *threads;
static unsigned long (*id_function)(void);

/*
 * The calling thread's record. A shutdown frees all records but cannot clear the pointers in other
 * threads' storage, so @own is valid only while @own_generation is the present generation.
 */
static per_thread struct thread *own;
static per_thread unsigned int own_generation;

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {
	PTHREAD_MUTEX_INITIALIZER,
	PTHREAD_MUTEX_INITIALIZER,
};

struct thread *papi_thread_peek(void)
{
	return own_generation == papi_generation() ? own : NULL;
}

const struct thread *papi_threads_first(void)
{
	return threads;
}

pid_t papi_thread_tid(void)
{
	return (pid_t)syscall(SYS_gettid);
}

static void thread_free(struct thread *thread)
{
	*thread->link = thread->next;
	if (thread->next)
		thread->next->link = thread->link;
	free(thread);
}

static bool has_data(const struct thread *thread)
{
	for (int tag = 0; tag < PAPI_NUM_TLS; tag++) {
		if (thread->data[tag])
			return true;
	}
	return false;
}

static void thread_exits(void)
{
	struct thread *thread;

	papi_lock();
	thread = papi_thread_peek();
	if (thread) {
		/* A new thread may get the same thread pointer, and must not match this record. */
		thread->pointer = NULL;
		own = NULL;
		/* Programs collect PAPI_set_thr_specific() data after joining the threads. */
		if (!has_data(thread))
			thread_free(thread);
	}
	papi_unlock();
}

static struct thread *thread_create(void)
{
	struct thread *thread;

	if (!papi_at_thread_exit(EXIT_THREAD_RECORD, thread_exits)) {
		papi_fail(
			PAPI_ENOMEM,
			"cannot register the thread: the process is out of memory or of pthread keys");
		return NULL;
	}
	thread = calloc(1, sizeof(*thread));
	if (!thread) {
		papi_fail_nomem();
		return NULL;
	}
	thread->pointer = thread_pointer();
	thread->pthread = pthread_self();
	thread->tid = papi_thread_tid();

	thread->next = threads;
	thread->link = &threads;
	if (threads)
		threads->link = &thread->next;
	threads = thread;
	own = thread;
	own_generation = papi_generation();
	return thread;
}

struct thread *papi_thread_get(void)
{
	struct thread *thread = papi_thread_peek() ?: thread_create();

	if (thread && !thread->registered) {
		thread->registered = true;
		thread->id = id_function ? id_function() : (unsigned long)thread->tid;
	}
	return thread;
}

pid_t papi_thread_tid_of(unsigned long id)
{
	for (const struct thread *thread = threads; id > MAX_KERNEL_TID && thread;
	     thread = thread->next) {
		if (thread->registered && thread->pointer && thread->id == id)
			return thread->tid;
	}
	return 0;
}

thread_id_fn *papi_thread_id_function(void)
{
	return READ_ONCE(id_function);
}

void papi_thread_set_id_function(thread_id_fn *function)
{
	WRITE_ONCE(id_function, function);
}

void papi_threads_shutdown(void)
{
	WRITE_ONCE(id_function, NULL);
	for (struct thread *thread = threads, *next; thread; thread = next) {
		next = thread->next;
		free(thread);
	}
	threads = NULL;
}

void papi_threads_forget_others(unsigned int parents_generation)
{
	struct thread *self = own_generation == parents_generation ? own : NULL, *next;

	for (struct thread *thread = threads; thread; thread = next) {
		next = thread->next;
		if (thread != self)
			thread_free(thread);
	}
	if (self) {
		own_generation = papi_generation();
		self->tid = papi_thread_tid();
		self->registered = false;
	}
	/* A thread that held one of these locks at the fork does not exist in the child. */
	for (int i = 0; i < PAPI_NUM_LOCK; i++)
		pthread_mutex_init(&user_locks[i], NULL);
}

static int use_lock(int lock, int (*operation)(pthread_mutex_t *))
{
	if (lock < 0 || lock >= PAPI_NUM_LOCK)
		return papi_fail(PAPI_EINVAL, "the lock must be PAPI_USR1_LOCK or PAPI_USR2_LOCK");
	operation(&user_locks[lock]);
	return PAPI_OK;
}

int PAPI_lock(int lock)
{
	return use_lock(lock, pthread_mutex_lock);
}

int PAPI_unlock(int lock)
{
	return use_lock(lock, pthread_mutex_unlock);
}
