// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "error.h"
#include "eventset.h"
#include "lock.h"
#include "thread.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_KERNEL_TID (4UL << 20)

static struct thread *threads;
static unsigned long (*id_function)(void);

/* A shutdown frees every record, but can reach only its own thread's pointer. */
static unsigned int era;
static per_thread unsigned int own_era;
static per_thread struct thread *own;

static pthread_key_t exit_key;
static bool have_exit_key;

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {
	PTHREAD_MUTEX_INITIALIZER,
	PTHREAD_MUTEX_INITIALIZER,
};

struct thread *papi_thread_peek(void)
{
	return own_era == READ_ONCE(era) ? own : NULL;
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

static void thread_exits(void *value maybe_unused)
{
	struct thread *thread;

	papi_lock();
	thread = papi_thread_peek();
	if (thread) {
		/* The next thread may get the same thread pointer. */
		papi_sets_orphan(thread);
		thread->pointer = NULL;
		own = NULL;
		/* Programs collect their threads' data after joining them. */
		if (!has_data(thread))
			thread_free(thread);
	}
	papi_unlock();
}

static struct thread *thread_create(void)
{
	struct thread *thread;

	if (!have_exit_key) {
		errno = pthread_key_create(&exit_key, thread_exits);
		if (errno) {
			papi_fail(PAPI_ENOMEM, "the process has no thread-specific key left");
			return NULL;
		}
		have_exit_key = true;
	}
	thread = calloc(1, sizeof(*thread));
	if (!thread || pthread_setspecific(exit_key, thread)) {
		free(thread);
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
	own_era = era;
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

bool papi_threads_have_ids(void)
{
	return READ_ONCE(id_function);
}

void papi_threads_shutdown(void)
{
	WRITE_ONCE(era, era + 1);
	WRITE_ONCE(id_function, NULL);
	for (struct thread *thread = threads, *next; thread; thread = next) {
		next = thread->next;
		free(thread);
	}
	threads = NULL;
}

void papi_threads_forget_others(void)
{
	struct thread *self = papi_thread_peek(), *next;

	for (struct thread *thread = threads; thread; thread = next) {
		next = thread->next;
		if (thread != self)
			thread_free(thread);
	}
	if (self) {
		self->tid = papi_thread_tid();
		self->registered = false;
	}
	/* Their holders are not in this process. */
	for (int i = 0; i < PAPI_NUM_LOCK; i++)
		pthread_mutex_init(&user_locks[i], NULL);
}

int PAPI_thread_init(unsigned long (*function)(void))
{
	struct thread *thread;
	int err = papi_enter();

	if (err)
		return err;
	thread = papi_thread_get();
	if (!thread) {
		err = PAPI_ENOMEM;
	} else if (function && !id_function) {
		WRITE_ONCE(id_function, function);
		thread->id = function();
	}
	papi_unlock();
	return err;
}

unsigned long PAPI_thread_id(void)
{
	unsigned long (*function)(void) = READ_ONCE(id_function);

	return function ? function() :
			  (unsigned long)papi_fail(PAPI_EMISC, "call PAPI_thread_init() first");
}

int PAPI_register_thread(void)
{
	int err = papi_enter();

	if (err)
		return err;
	err = papi_thread_get() ? PAPI_OK : PAPI_ENOMEM;
	papi_unlock();
	return err;
}

/* The record stays for the sake of the thread's sets, which go on working. */
int PAPI_unregister_thread(void)
{
	struct thread *thread;
	int err = papi_enter();

	if (err)
		return err;
	thread = papi_thread_peek();
	if (thread && thread->registered) {
		thread->registered = false;
		memset(thread->data, 0, sizeof(thread->data));
	} else {
		err = papi_fail(PAPI_EMISC, "this thread is not registered");
	}
	papi_unlock();
	return err;
}

/* With neither array, count them all; else fill in at most @room. */
static int collect(int room, unsigned long *ids, void **data, int tag)
{
	int count = 0;

	for (struct thread *thread = threads; thread; thread = thread->next) {
		if (!thread->registered)
			continue;
		if ((ids || data) && count >= room)
			break;
		if (ids)
			ids[count] = thread->id;
		if (data)
			data[count] = thread->data[tag];
		count++;
	}
	return count;
}

int PAPI_list_threads(unsigned long *ids, int *number)
{
	int err;

	if (!number)
		return papi_fail_null();
	if (ids && *number <= 0)
		return papi_fail(PAPI_EINVAL, "the array of threads has no room");
	err = papi_enter();
	if (err)
		return err;
	*number = collect(*number, ids, NULL, 0);
	papi_unlock();
	return PAPI_OK;
}

static int check_tag(int tag)
{
	if (tag >= 0 && tag < PAPI_NUM_TLS)
		return PAPI_OK;
	return papi_fail(PAPI_EINVAL, "the tag must be below PAPI_NUM_TLS, such as PAPI_USR1_TLS");
}

int PAPI_get_thr_specific(int tag, void **pointer)
{
	bool all_threads = tag & PAPI_TLS_ALL_THREADS;
	PAPI_all_thr_spec_t *all = (PAPI_all_thr_spec_t *)pointer;
	struct thread *thread = papi_thread_peek();
	int err;

	tag &= ~PAPI_TLS_ALL_THREADS;
	err = pointer ? check_tag(tag) : papi_fail_null();
	if (err)
		return err;
	/* Profilers call this from their handlers. */
	if (!all_threads && thread && thread->registered) {
		*pointer = thread->data[tag];
		return PAPI_OK;
	}

	err = papi_enter();
	if (err)
		return err;
	if (all_threads)
		all->num = collect(all->num, all->id, all->data, tag);
	else if ((thread = papi_thread_get()))
		*pointer = thread->data[tag];
	else
		err = PAPI_ENOMEM;
	papi_unlock();
	return err;
}

int PAPI_set_thr_specific(int tag, void *pointer)
{
	struct thread *thread;
	int err = check_tag(tag) ?: papi_enter();

	if (err)
		return err;
	thread = papi_thread_get();
	if (thread)
		thread->data[tag] = pointer;
	papi_unlock();
	return thread ? PAPI_OK : PAPI_ENOMEM;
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
