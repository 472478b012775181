// SPDX-License-Identifier: BSD-3-Clause
/* Keeping threads apart, also across fork(). */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

/* Shared among the events, so that fork() has a fixed number to take. */
#define NR_DATA_LOCKS 16

int _sde_be_verbose, _sde_debug;

static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
	pthread_mutex_t mutex __attribute__((aligned(CACHE_LINE)));
} data_locks[NR_DATA_LOCKS];

static per_thread int depth;
static per_thread volatile sig_atomic_t holds_data;
static per_thread struct visit *innermost;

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

/* Sequentially consistent, as is the mirror image: the store of KIND_LEAVING, then the drain. */
bool papi_sde_visit(struct visit *visit, struct event *event)
{
	if (!is_registered(event))
		return false;
	__atomic_add_fetch(&event->nr_visitors, 1, __ATOMIC_SEQ_CST);
	*visit = (struct visit){ event, innermost };
	innermost = visit;
	if (is_registered(event))
		return true;
	papi_sde_leave(visit);
	return false;
}

void papi_sde_leave(struct visit *visit)
{
	innermost = visit->outer;
	__atomic_sub_fetch(&visit->event->nr_visitors, 1, __ATOMIC_RELEASE);
}

/* A callback may unregister the very event that it is reading. */
static unsigned int nr_own_visits(const struct event *event)
{
	unsigned int count = 0;

	for (const struct visit *visit = innermost; visit; visit = visit->outer)
		count += visit->event == event;
	return count;
}

void papi_sde_drain(struct event *event)
{
	while (__atomic_load_n(&event->nr_visitors, __ATOMIC_SEQ_CST) > nr_own_visits(event))
		sched_yield();
	/* Whoever takes the data lock after this sees that it is leaving. */
	if (!papi_sde_lock_data(event, KIND_LEAVING))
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

static void after_fork_in_child(void)
{
	struct event *event;

	for (uint32_t id = 0; (event = papi_sde_event_at(id)); id++)
		WRITE_ONCE(event->nr_visitors, nr_own_visits(event));
	after_fork();
}

/*
 * libpapi refers to sde_ti_interface() only weakly, and a weak reference pulls nothing out of an
 * archive. Every user of libsde.a links this file, so this reference brings the function along.
 */
static __typeof__(sde_ti_interface) *const linked_interface __attribute__((used)) =
	sde_ti_interface;

/* With the first priority, because in a static program other constructors may use libsde. */
static void __attribute__((constructor(101))) set_up(void)
{
	const char *debug = getenv("PAPI_DEBUG");

	_sde_be_verbose = getenv("PAPI_VERBOSE") != NULL;
	_sde_debug = debug && strstr(debug, "SDE");
	for (int i = 0; i < NR_DATA_LOCKS; i++)
		pthread_mutex_init(&data_locks[i].mutex, NULL);
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
