// SPDX-License-Identifier: BSD-3-Clause
/* The life of an event set: creation, changes of owner, cleanup and destruction. */
#include <stdlib.h>
#include <string.h>

#include "base/thread_exit.h"
#include "build_counters.h"
#include "fork.h"
#include "grace.h"
#include "start_stop.h"
#include "stream.h"
#include "base/error.h"
#include "eventset.h"
#include "base/lock.h"
#include "base/thread.h"
#include "trigger.h"

/*
 * Every set, indexed by handle. A fork zeroes the handle table, so a child needs this array to find
 * the parent's sets and free them.
 */
static struct eventset **all_sets;
static int room; /* the length of @all_sets */

/* The sets whose owners have exited. */
static struct eventset *orphans;

static void list_insert(struct eventset **list, struct eventset *set)
{
	set->owner.next = *list;
	set->owner.link = list;
	if (set->owner.next)
		set->owner.next->owner.link = &set->owner.next;
	*list = set;
}

static void list_remove(struct eventset *set)
{
	*set->owner.link = set->owner.next;
	if (set->owner.next)
		set->owner.next->owner.link = set->owner.link;
}

int papi_set_enter(int handle, struct eventset **set)
{
	papi_lock_sets();
	*set = papi_handle_lookup(handle);
	if (*set)
		return PAPI_OK;
	papi_unlock();
	return PAPI_ENOEVST;
}

int papi_set_begin_change(int handle, struct eventset **set)
{
	int err = papi_set_enter(handle, set);

	if (err)
		return err;
	if (READ_ONCE((*set)->run.state) == SET_RUNNING) {
		papi_unlock();
		return papi_fail(PAPI_EISRUN, "the event set is running; stop it first");
	}
	papi_set_await_grace(*set);
	papi_handle_unpublish(handle);
	papi_set_switch_off(*set);
	return PAPI_OK;
}

int papi_set_end_change(struct eventset *set, int result)
{
	papi_stream_discard_retired(set->options.stream, set->handle);
	papi_handle_publish(set->handle, set);
	papi_unlock();
	return result;
}

int papi_set_check_bound(const struct eventset *set)
{
	if (set->component)
		return PAPI_OK;
	return papi_fail(
		PAPI_ENOCMP,
		"the event set has no component yet; add an event, or call PAPI_assign_eventset_component()");
}

int papi_set_bind(struct eventset *set, struct component *component)
{
	int err = papi_component_use(component, PAPI_ECMP_DISABLED);

	if (err)
		return err;
	set->component = component;
	papi_component_default_options(component, set->owner.thread ? set->owner.thread->tid : 0,
				       &set->options);
	return PAPI_OK;
}

/* Return the set to its state at creation. The caller has closed or forgotten its counters. */
static void set_empty(struct eventset *set)
{
	for (int i = 0; i < set->nr_members; i++)
		papi_trigger_free(set->members[i].trigger);
	papi_stream_discard_retired(set->options.stream, set->handle);
	if (set->options.stream)
		set->options.stream->nr_sets--;
	free(set->members);
	free(set->final.values);
	free(set->final.coverage);
	free(set->layout.buffers);
	*set = (struct eventset){
		.handle = set->handle,
		.entry = set->entry,
		.owner = set->owner,
	};
}

static void set_free(struct eventset *set)
{
	set_empty(set);
	list_remove(set);
	all_sets[set->handle] = NULL;
	papi_handle_free(set->handle);
	free(set);
}

static int make_room_for(int handle)
{
	int new_room = 2 * handle + 16;
	struct eventset **grown;

	if (handle < room)
		return PAPI_OK;
	grown = reallocarray(all_sets, new_room, sizeof(struct eventset *));
	if (!grown)
		return papi_fail_nomem();
	memset(grown + room, 0, (new_room - room) * sizeof(struct eventset *));
	all_sets = grown;
	room = new_room;
	return PAPI_OK;
}

/* Runs when a thread exits. Its sets keep their counts, and other threads may go on using them. */
static void orphan_own_sets(void)
{
	struct thread *thread;

	papi_lock_sets();
	thread = papi_thread_peek();
	while (thread && thread->sets) {
		struct eventset *set = thread->sets;

		papi_set_lose_owner(set);
		set->owner.thread = NULL;
		list_remove(set);
		list_insert(&orphans, set);
	}
	papi_unlock();
}

/*
 * The calling thread's record, with orphan_own_sets() set to run at the thread's exit. Returns
 * NULL, with the error recorded, if there is no memory.
 */
static struct thread *get_owner(void)
{
	struct thread *thread = papi_thread_get();

	if (!thread || papi_at_thread_exit(EXIT_SETS, orphan_own_sets))
		return thread;
	papi_fail_nomem();
	return NULL;
}

static int set_create(void)
{
	struct thread *thread = get_owner();
	struct eventset *set;
	int handle;

	if (!thread)
		return PAPI_ENOMEM;
	handle = papi_handle_allocate();
	if (handle < 0)
		return handle;
	set = make_room_for(handle) ? NULL : calloc(1, sizeof(*set));
	if (!set) {
		papi_handle_free(handle);
		return papi_fail_nomem();
	}

	set->handle = handle;
	set->entry = &papi_handles[handle];
	set->owner.thread = thread;
	set->owner.pointer = thread->pointer;
	list_insert(&thread->sets, set);
	all_sets[handle] = set;
	papi_handle_publish(handle, set);
	return handle;
}

int papi_set_move_to_caller(struct eventset *set)
{
	struct thread *thread = get_owner();

	if (!thread)
		return PAPI_ENOMEM;
	list_remove(set);
	list_insert(&thread->sets, set);
	set->owner.thread = thread;
	WRITE_ONCE(set->owner.pointer, thread->pointer);
	set->options.tid = thread->tid;
	/* These counters count the old owner or signal it, so the next start opens new ones. */
	if (set->component->scope == PAPIX_SCOPE_THREAD || set->layout.has_triggers)
		papi_set_drop_counters(set);
	return PAPI_OK;
}

static void free_registry(void)
{
	free(all_sets);
	all_sets = NULL;
	room = 0;
}

void papi_sets_shutdown(void)
{
	for (int handle = 0; handle < room; handle++) {
		struct eventset *set = all_sets[handle];

		if (!set)
			continue;
		papi_handle_unpublish(handle);
		papi_set_switch_off(set);
		papi_set_drop_counters(set);
		set_free(set);
	}
	free_registry();
}

void papi_sets_forget(bool close_descriptors)
{
	for (int handle = 0; handle < room; handle++) {
		struct eventset *set = all_sets[handle];

		if (!set)
			continue;
		if (set->counters)
			set->counters->ops->forget(set->counters, close_descriptors);
		if (set->owner.thread && set->component)
			set->owner.thread->active_set[set->component->index] = NULL;
		set_free(set);
	}
	free_registry();
	papi_counting_forget();
}

int PAPI_create_eventset(int *handle)
{
	int result = papi_enter_sets();

	if (result)
		return result;
	if (!handle)
		result = papi_fail_null();
	else if (*handle != PAPI_NULL)
		result = papi_fail(PAPI_EINVAL,
				   "the handle must be PAPI_NULL before PAPI_create_eventset()");
	else
		result = set_create();
	papi_unlock();
	if (result < 0)
		return result;
	*handle = result;
	return PAPI_OK;
}

int PAPI_cleanup_eventset(int handle)
{
	struct eventset *set;
	int err = papi_set_begin_change(handle, &set);

	if (err)
		return err;
	papi_set_drop_counters(set);
	set_empty(set);
	return papi_set_end_change(set, PAPI_OK);
}

int PAPI_destroy_eventset(int *handle)
{
	struct eventset *set;
	int err;

	if (!handle)
		return papi_fail_null();
	err = papi_set_begin_change(*handle, &set);
	if (err)
		return err;
	if (set->nr_members)
		return papi_set_end_change(
			set,
			papi_fail(
				PAPI_EINVAL,
				"the event set is not empty; call PAPI_cleanup_eventset() first"));

	papi_set_drop_counters(set);
	set_free(set);
	papi_unlock();
	*handle = PAPI_NULL;
	return PAPI_OK;
}

int PAPI_assign_eventset_component(int handle, int index)
{
	struct component *component;
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	component = papi_component_at(index);
	if (!component)
		err = PAPI_ENOCMP;
	else if (set->component)
		err = papi_fail(PAPI_EINVAL, "the event set already has a component");
	else
		err = papi_set_bind(set, component);
	papi_unlock();
	return err;
}

int PAPI_get_eventset_component(int handle)
{
	struct eventset *set = papi_handle_get(handle);
	int result;

	if (!set)
		return PAPI_ENOEVST;
	result = papi_set_check_bound(set) ?: set->component->index;
	papi_handle_put(handle);
	return result;
}

int PAPI_state(int handle, int *status)
{
	struct eventset *set;

	if (!status)
		return papi_fail_null();
	set = papi_handle_get(handle);
	if (!set)
		return PAPI_ENOEVST;

	*status = READ_ONCE(set->run.state) == SET_RUNNING ? PAPI_RUNNING : PAPI_STOPPED;
	if (set->options.multiplex)
		*status |= PAPI_MULTIPLEXING;
	if (set->options.attached)
		*status |= set->options.cpu >= 0 ? PAPI_CPU_ATTACHED : PAPI_ATTACHED;
	for (int i = 0; i < set->nr_members; i++) {
		const struct trigger *trigger = set->members[i].trigger;

		if (trigger && trigger->kind != TRIGGER_SAMPLE)
			*status |= PAPI_OVERFLOWING;
		if (trigger && trigger->kind == TRIGGER_PROFILE)
			*status |= PAPI_PROFILING;
	}
	papi_handle_put(handle);
	return PAPI_OK;
}
