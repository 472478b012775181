// SPDX-License-Identifier: BSD-3-Clause
/* The locks and event refcounts of libsde, its fork handlers, and its constructor. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

/* The events share the data locks, so that before_fork() has a fixed number of locks to take. */
#define NR_DATA_LOCKS 16

int _sde_be_verbose, _sde_debug;

static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
	pthread_mutex_t mutex __attribute__((aligned(CACHE_LINE)));
} data_locks[NR_DATA_LOCKS];

static per_thread int depth; /* of this thread's recursion on the registry lock */
static per_thread volatile sig_atomic_t holds_data; /* this thread holds or awaits a data lock */
static per_thread struct event_ref *innermost_ref; /* head of this thread's references */

void papi_sde_lock(void)
{
	if (!depth++)
		pthread_mutex_lock(&registry_mutex);
}

void papi_sde_unlock(void)
{
	if (!--depth)
		pthread_mutex_unlock(&registry_mutex);
}

static pthread_mutex_t *data_mutex(const struct event *event)
{
	return &data_locks[event->id % NR_DATA_LOCKS].mutex;
}

int papi_sde_lock_data(const struct event *event, enum kind kind)
{
	if (holds_data)
		return SDE_EMISC;
	holds_data = true;
	pthread_mutex_lock(data_mutex(event));
	if (kind_of(event) == kind)
		return SDE_OK;
	papi_sde_unlock_data(event);
	return SDE_EINVAL;
}

void papi_sde_unlock_data(const struct event *event)
{
	pthread_mutex_unlock(data_mutex(event));
	holds_data = false;
}

/*
 * Increments @refcount and then loads @kind. This pairs with unregister() in registry.c, which
 * stores KIND_UNREGISTERING and then loads @refcount in papi_sde_wait_for_users(). All four
 * accesses are sequentially consistent, so either this call fails or the unregistering waits.
 */
bool papi_sde_event_get(struct event_ref *ref, struct event *event)
{
	if (!is_registered(event))
		return false;
	__atomic_add_fetch(&event->refcount, 1, __ATOMIC_SEQ_CST);
	*ref = (struct event_ref){ event, innermost_ref };
	innermost_ref = ref;
	if (is_registered(event))
		return true;
	papi_sde_event_put(ref);
	return false;
}

void papi_sde_event_put(struct event_ref *ref)
{
	innermost_ref = ref->outer;
	/* Pairs with the load of @refcount in papi_sde_wait_for_users(). */
	__atomic_sub_fetch(&ref->event->refcount, 1, __ATOMIC_RELEASE);
}

/*
 * The number of references that the calling thread holds to @event. A callback may unregister the
 * event that is being read through it, and must not then wait for its own thread.
 */
static unsigned int nr_own_refs(const struct event *event)
{
	unsigned int count = 0;

	for (const struct event_ref *ref = innermost_ref; ref; ref = ref->outer)
		count += ref->event == event;
	return count;
}

void papi_sde_wait_for_users(struct event *event)
{
	while (__atomic_load_n(&event->refcount, __ATOMIC_SEQ_CST) > nr_own_refs(event))
		sched_yield();
	/* Wait for the data lock's holder. Later holders see KIND_UNREGISTERING, and back off. */
	if (!papi_sde_lock_data(event, KIND_UNREGISTERING))
		papi_sde_unlock_data(event);
}

static void before_fork(void)
{
	papi_sde_lock();
	for (int i = 0; i < NR_DATA_LOCKS; i++)
		pthread_mutex_lock(&data_locks[i].mutex);
}

static void after_fork(void)
{
	for (int i = 0; i < NR_DATA_LOCKS; i++)
		pthread_mutex_unlock(&data_locks[i].mutex);
	papi_sde_unlock();
}

/* The other threads do not exist in the child, so drop the references that they held. */
static void after_fork_in_child(void)
{
	struct event *event;

	for (uint32_t id = 0; (event = papi_sde_event_at(id)); id++)
		WRITE_ONCE(event->refcount, nr_own_refs(event));
	after_fork();
}

/*
 * libpapi refers to sde_ti_interface() only weakly, and a weak reference pulls nothing out of an
 * archive. Every user of libsde.a links this file, so this reference brings the function along.
 */
static __typeof__(sde_ti_interface) *const linked_interface __attribute__((used)) =
	sde_ti_interface;

/* Has the earliest priority, because other constructors of a static program may use libsde. */
static void __attribute__((constructor(101))) set_up(void)
{
	const char *debug = getenv("PAPI_DEBUG");

	_sde_be_verbose = getenv("PAPI_VERBOSE") != NULL;
	_sde_debug = debug && strstr(debug, "SDE");
	for (int i = 0; i < NR_DATA_LOCKS; i++)
		pthread_mutex_init(&data_locks[i].mutex, NULL);
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
