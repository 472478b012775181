// SPDX-License-Identifier: GPL-2.0-only
/*
 * PAPI_IOC_HOLDERS: lists who has hardware events enabled on a thread or a CPU, so that an error
 * about lost counters can name the cause.
 */
#include <linux/cred.h>
#include <linux/sched/signal.h>

#include "context.h"
#include "counter.h"
#include "holders.h"
#include "overflow.h"
#include "parking.h"
#include "perf_internals.h"
#include "rights.h"
#include "set.h"
#include "target.h"

struct listing {
	struct papi_holder *holders;
	int nr_holders;
	const struct papi_set *except;
	int cpu;
	bool sees_all;
};

/* The caller is told the names of the same sets as in PAPI_CMD_GET_SETS. */
static void describe_set(const struct listing *listing, const struct papi_set *set,
			 struct papi_holder *holder)
{
	if (!listing->sees_all &&
	    (papi_set_is_for_kernel(set) || !uid_eq(set->cred->euid, current_euid()))) {
		holder->kind =
			papi_set_is_for_kernel(set) ? PAPI_HOLDER_KERNEL : PAPI_HOLDER_HIDDEN;
		return;
	}
	holder->kind = papi_set_is_for_kernel(set) ? PAPI_HOLDER_MODULE : PAPI_HOLDER_SET;
	holder->pid = pid_vnr(set->creator);
	strscpy_pad(holder->name, set->name, sizeof(holder->name));
	/* Pairs with the cmpxchg() in papi_set_add_parking(). */
	if (papi_parking_is_parked(smp_load_acquire(&set->parking)))
		holder->flags |= PAPI_HOLDER_PARKED;
}

/* For an event made by perf_event_open(). @owner is the thread that opened the event. */
static void describe_owner(const struct listing *listing, struct task_struct *owner,
			   struct papi_holder *holder)
{
	if (!owner) {
		/* That thread has exited, and another thread still has the event's descriptor. */
		holder->kind = PAPI_HOLDER_PERF;
	} else if (!listing->sees_all && !uid_eq(__task_cred(owner)->euid, current_euid())) {
		holder->kind = PAPI_HOLDER_HIDDEN;
	} else {
		holder->kind = PAPI_HOLDER_PERF;
		holder->pid = task_tgid_vnr(owner);
		/*
		 * The name is copied without task_lock(), which may not be taken under the
		 * context's lock. At worst the copy is a mix of two names.
		 */
		strscpy_pad(holder->name, owner->comm, sizeof(holder->name));
	}
}

static bool is_same_holder(const struct papi_holder *a, const struct papi_holder *b)
{
	return a->kind == b->kind && a->flags == b->flags && a->pid == b->pid &&
	       !strncmp(a->name, b->name, sizeof(a->name));
}

/* Counts one event of @holder. A new holder is dropped if the array is full. */
static void tally(struct listing *listing, const struct papi_holder *holder)
{
	int i = 0;

	while (i < listing->nr_holders && !is_same_holder(&listing->holders[i], holder))
		i++;
	if (i == PAPI_MAX_HOLDERS)
		return;
	if (i == listing->nr_holders)
		listing->holders[listing->nr_holders++] = *holder;
	listing->holders[i].nr_events++;
}

static bool gives_way(const struct papi_counter *counter)
{
	return (counter->set->flags & PAPI_SET_BACKGROUND) && !counter->background.is_reserved;
}

/*
 * The caller holds the context's lock, which keeps @event on the context's list. So if the event is
 * the module's, its counter and its set are alive: both are freed only after the event and all its
 * inherited copies have been released.
 */
static void list_event(struct listing *listing, const struct perf_event *event, u32 flags)
{
	struct papi_holder holder = { .flags = flags };
	const struct papi_counter *counter;

	if (papi_event_is_pinned(event))
		holder.flags |= PAPI_HOLDER_PINNED;
	if (papi_event_has_handler(event, papi_overflow_handler)) {
		counter = papi_event_handler_data(event);
		if (counter->set == listing->except || gives_way(counter))
			return;
		if (counter->background.is_reserved)
			holder.kind = PAPI_HOLDER_RESERVED;
		else
			describe_set(listing, counter->set, &holder);
	} else if (papi_event_is_kernel_counter(event)) {
		holder.kind = PAPI_HOLDER_KERNEL;
	} else {
		/* The caller's RCU lock keeps an exiting thread from being freed. */
		describe_owner(listing, papi_event_opener(event), &holder);
	}
	tally(listing, &holder);
}

/* Lists the events of @task, or if @task is NULL, the CPU-wide events of the listing's CPU. */
static int list_context(struct listing *listing, struct task_struct *task)
{
	struct perf_event *entry = papi_context_enter(task ? -1 : listing->cpu, task, false);
	struct perf_event *event;

	/* Any other error means that there is no PMU or that the CPU is offline: no holders. */
	if (IS_ERR(entry))
		return PTR_ERR(entry) == -ENOMEM || PTR_ERR(entry) == -ESRCH ? PTR_ERR(entry) : 0;

	rcu_read_lock();
	papi_context_lock(papi_event_context(entry));
	papi_for_each_event(event, papi_event_context(entry)) {
		if (papi_event_competes_on(event, listing->cpu))
			list_event(listing, event, task ? 0 : PAPI_HOLDER_CPU_WIDE);
	}
	papi_context_unlock(papi_event_context(entry));
	rcu_read_unlock();

	perf_event_release_kernel(entry);
	return 0;
}

static int list_cpu(struct listing *listing, u32 cpu)
{
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -ENODEV;
	if (!(papi_caller_rights() & PAPI_RIGHT_CPU))
		return -EACCES;
	listing->cpu = cpu;
	return list_context(listing, NULL);
}

static int list_thread(struct listing *listing, u32 tid)
{
	struct task_struct *task;
	int err;

	if (!(papi_caller_rights() & PAPI_RIGHT_SELF))
		return -EACCES;
	task = papi_target_find(tid);
	if (IS_ERR(task))
		return PTR_ERR(task);
	err = papi_target_hold(task);
	if (!err) {
		listing->cpu = task_cpu(task);
		err = list_context(listing, NULL) ?: list_context(listing, task);
		papi_target_release(task);
	}
	put_task_struct(task);
	return err;
}

int papi_holders_list(const struct papi_ioc_holders *request, const struct papi_set *except,
		      struct papi_holder *holders)
{
	struct listing listing = {
		.holders = holders,
		.except = except,
		.sees_all = papi_caller_is_privileged(),
	};
	int err = request->flags & PAPI_HOLDERS_OF_CPU ? list_cpu(&listing, request->target) :
							 list_thread(&listing, request->target);

	return err ?: listing.nr_holders;
}
