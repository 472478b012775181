// SPDX-License-Identifier: BSD-3-Clause
/* The calls that register and list threads, and that store a pointer for each thread. */
#include <string.h>

#include "base/error.h"
#include "sets/fork.h"
#include "base/lock.h"
#include "base/thread.h"

int PAPI_thread_init(unsigned long (*function)(void))
{
	struct thread *thread;
	int err = papi_enter_sets();

	if (err)
		return err;
	thread = papi_thread_get();
	if (!thread) {
		err = PAPI_ENOMEM;
	} else if (function && !papi_thread_id_function()) {
		papi_thread_set_id_function(function);
		thread->id = function();
	}
	papi_unlock();
	return err;
}

unsigned long PAPI_thread_id(void)
{
	thread_id_fn *function = papi_thread_id_function();

	return function ? function() :
			  (unsigned long)papi_fail(PAPI_EMISC, "call PAPI_thread_init() first");
}

/* The calling thread's record if it is registered. Needs no lock. */
static struct thread *own_registered_thread(void)
{
	struct thread *thread = papi_thread_peek();

	return thread && thread->registered ? thread : NULL;
}

int PAPI_register_thread(void)
{
	int err;

	if (own_registered_thread())
		return PAPI_OK;
	err = papi_enter_sets();
	if (err)
		return err;
	err = papi_thread_get() ? PAPI_OK : PAPI_ENOMEM;
	papi_unlock();
	return err;
}

/* The thread's record is not freed, because the thread's event sets still work and need it. */
int PAPI_unregister_thread(void)
{
	struct thread *thread;
	int err = papi_enter_sets();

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

/*
 * Store the id and the pointer @tag of at most @room registered threads, and return how many.
 * Either array may be NULL. If both are, count all registered threads.
 */
static int collect(int room, unsigned long *ids, void **data, int tag)
{
	int count = 0;

	for (const struct thread *thread = papi_threads_first(); thread; thread = thread->next) {
		if (!thread->registered)
			continue;
		if ((ids || data) && count >= room)
			break;
		if (ids)
			ids[count] = thread->id;
		if (data)
			data[count] = load_acquire(thread->data[tag]);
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
		return papi_fail(PAPI_EINVAL, "the size of the array of threads must be positive");
	err = papi_enter_sets();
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
	struct thread *thread = own_registered_thread();
	int err;

	tag &= ~PAPI_TLS_ALL_THREADS;
	err = pointer ? check_tag(tag) : papi_fail_null();
	if (err)
		return err;
	/* Take no lock in the usual case, because profilers call this from signal handlers. */
	if (!all_threads && thread) {
		*pointer = thread->data[tag];
		return PAPI_OK;
	}

	err = papi_enter_sets();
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
	struct thread *thread = own_registered_thread();
	int err = check_tag(tag);

	if (err)
		return err;
	/*
	 * The release pairs with the acquire in collect(), which hands the pointer to other
	 * threads.
	 */
	if (thread) {
		store_release(thread->data[tag], pointer);
		return PAPI_OK;
	}
	err = papi_enter_sets();
	if (err)
		return err;
	thread = papi_thread_get();
	if (thread)
		thread->data[tag] = pointer;
	papi_unlock();
	return thread ? PAPI_OK : PAPI_ENOMEM;
}
