// SPDX-License-Identifier: BSD-3-Clause
/* Building a meter's event sets for a thread, a process, a CPU and the node. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "events/component.h"
#include "groups.h"
#include "meter.h"
#include "sets/options.h"
#include "system/system.h"

#define MAX_PROCESS_ATTEMPTS 10
#define MAX_THREAD_ATTEMPTS 1000

struct target {
	int kind, id; /* an id of 0 is the caller's, for which the set is not attached */
	unsigned int flags;
};

static void drop_parts(PAPIX_meter_t *meter, int first)
{
	while (meter->nr_parts > first)
		papi_part_release(meter, &meter->parts[--meter->nr_parts]);
}

/* Is the target among the first @nr_parts parts, and still being counted? */
static bool has_part(const PAPIX_meter_t *meter, int nr_parts, int kind, int id)
{
	for (const struct part *part = meter->parts; part < meter->parts + nr_parts; part++) {
		if (part->kind == kind && part->id == id && part->state == PART_OPEN)
			return true;
	}
	return false;
}

static bool has_totals(const struct meter_plan *plan, int component)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].component == component && plan->events[i].is_total)
			return true;
	}
	return false;
}

static int real_id(const struct target *target)
{
	if (target->id || target->kind == PAPIX_TARGET_CPU || target->kind == PAPIX_TARGET_NODE)
		return target->id;
	return target->kind == PAPIX_TARGET_THREAD ? papi_thread_tid() : getpid();
}

/* Append a part that has room for its readings, but no set yet. */
static struct part *append_part(PAPIX_meter_t *meter, const struct target *target, int component,
				int nr_members)
{
	long long *values = calloc(nr_members, 2 * sizeof(long long) + sizeof(double));
	struct part *parts = meter->parts;

	if (values && meter->nr_parts == meter->room) {
		parts = reallocarray(parts, 2 * meter->room + 1, sizeof(*parts));
		meter->parts = parts ?: meter->parts;
		meter->room += parts ? meter->room + 1 : 0;
	}
	if (!values || !parts) {
		free(values);
		return NULL;
	}
	parts[meter->nr_parts] = (struct part){
		.kind = target->kind,
		.id = real_id(target),
		.component = component,
		.nr_members = nr_members,
		.set = PAPI_NULL,
		.is_attached = target->id,
		.values = values,
		.earlier = !target->id && has_totals(&meter->plan, component) ?
				   values + nr_members :
				   NULL,
		.coverage = (double *)(values + 2L * nr_members),
	};
	return &parts[meter->nr_parts++];
}

static int aim_set(int set, const struct target *target)
{
	PAPI_option_t cpu = { .cpu = { set, (unsigned int)target->id } };
	PAPI_option_t inherit = { .inherit = { set, PAPI_INHERIT_ALL } };
	int err;

	if (target->kind == PAPIX_TARGET_CPU) {
		err = PAPI_set_opt(PAPI_CPU_ATTACH, &cpu);
		return err == PAPI_EINVAL ? papi_failf(PAPI_ENOTRUN, "%s", papi_last_message()) :
					    err;
	}
	err = target->id ? PAPI_attach(set, target->id) : PAPI_OK;
	if (!err && target->flags & PAPIX_TARGET_INHERIT)
		err = PAPI_set_opt(PAPI_INHERIT, &inherit);
	if (!err && target->flags & PAPIX_TARGET_FROM_EXEC)
		err = PAPIX_set_start_on_exec(set, 1);
	return err;
}

/* A set of the cpu component is always multiplexed. If all events fit, all are still exact. */
static int configure_cpu_set(const PAPIX_meter_t *meter, int set, const char **what)
{
	PAPI_option_t domain = { .domain = { .eventset = set,
					     .domain = PAPI_DOM_USER | PAPI_DOM_KERNEL } };
	int err = meter->flags & PAPIX_METER_KERNEL ? PAPI_set_opt(PAPI_DOMAIN, &domain) : PAPI_OK;

	*what = err ? "kernel mode" : "with multiplexing";
	return err ?: PAPI_set_multiplex(set);
}

static const char *first_event_of(const struct meter_plan *plan, int component)
{
	int first = 0;

	while (plan->events[first].component != component)
		first++;
	return plan->events[first].key;
}

static const char *name_of(const struct target *target)
{
	if (target->kind == PAPIX_TARGET_CPU)
		return "whole CPUs";
	return target->flags & PAPIX_TARGET_FROM_EXEC ? "the command" : "the process";
}

/* Add a part for @target, if the present pass has events of @component. Preserves errno. */
static int add_part(PAPIX_meter_t *meter, const struct target *target, int component)
{
	const struct meter_plan *plan = &meter->plan;
	int nr_members = papi_groups_count_members(plan, component, meter->pass), err, error;
	struct part *part = nr_members ? append_part(meter, target, component, nr_members) : NULL;
	const char *what;

	if (!part)
		return nr_members ? papi_fail_nomem() : PAPI_OK;
	what = component == CPU_COMPONENT ? name_of(target) : first_event_of(plan, component);
	err = PAPI_create_eventset(&part->set) ?:
						 PAPI_assign_eventset_component(part->set, component);
	err = err ?: aim_set(part->set, target);
	if (err == PAPI_ECMP && component != CPU_COMPONENT) {
		drop_parts(meter, meter->nr_parts - 1);
		return papi_failf(
			err,
			"cannot count %s from outside a program; mark a region in it, and set PAPI_EVENTS",
			what);
	}
	if (!err && component == CPU_COMPONENT)
		err = configure_cpu_set(meter, part->set, &what);
	if (!err && plan->is_background)
		err = papi_set_make_background(part->set);
	err = err ?: papi_groups_fill_set(plan, component, meter->pass, part->set, &what);
	if (!err)
		return PAPI_OK;
	error = errno;
	drop_parts(meter, meter->nr_parts - 1);
	papi_failf(err, "cannot count %s: %s", what, papi_last_message());
	errno = error;
	return err;
}

/* Add a part for each other component than cpu whose events are the node's, or a process's. */
static int add_other_parts(PAPIX_meter_t *meter, int kind, int id)
{
	const struct target target = { kind, id, 0 };
	int err = PAPI_OK;

	for (int i = CPU_COMPONENT + 1; i < papi_nr_components && !err; i++) {
		if ((papi_components[i]->scope == PAPIX_SCOPE_NODE) == (kind == PAPIX_TARGET_NODE))
			err = add_part(meter, &target, i);
	}
	return err;
}

static bool has_exited(int tid)
{
	struct saved_error saved;
	char state;
	bool result;

	papi_error_save(&saved);
	result = !papi_thread_state(tid, &state) && (!state || state == 'Z' || state == 'X');
	papi_error_restore(&saved);
	return result;
}

/*
 * If a running thread starts a child between two adds, the child inherits only some of the
 * counters, and the next add fails with PAPI_ECLOST. Start again with a new set, which that child
 * does not inherit at all.
 */
static int add_thread(PAPIX_meter_t *meter, int tid, unsigned int flags)
{
	const struct target target = { PAPIX_TARGET_THREAD, tid, flags };

	for (int attempt = 1;; attempt++) {
		int err = add_part(meter, &target, CPU_COMPONENT);

		if (!err || (err == PAPI_ESYS && errno == EMFILE))
			return err;
		if (tid && has_exited(tid))
			return papi_failf(PAPI_ENOTRUN, "the thread %d has exited", tid);
		if (err != PAPI_ECLOST || attempt == MAX_THREAD_ATTEMPTS)
			return err;
	}
}

struct thread_list {
	struct dirent **entries;
	int count;
};

static int is_thread(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int compare_entries(const void *a, const void *b)
{
	return versionsort((const struct dirent **)a, (const struct dirent **)b);
}

/* The list is in ascending order, and empty if the process has exited. */
static int list_threads(int pid, struct thread_list *list)
{
	char path[32];
	int count;

	*list = (struct thread_list){ 0 };
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	count = scandir(path, &list->entries, is_thread, versionsort);
	list->count = count < 0 ? 0 : count;
	return count >= 0 || errno == ENOENT || errno == ESRCH ? PAPI_OK : papi_fail_errno(path);
}

static void free_thread_list(struct thread_list *list)
{
	while (list->count)
		free(list->entries[--list->count]);
	free(list->entries);
}

/* The first @index threads used up the limit; extrapolate to what all @nr_threads would need. */
static int fail_for_descriptors(int index, int nr_threads)
{
	struct rlimit limit = { 0 };
	unsigned long long soft;

	getrlimit(RLIMIT_NOFILE, &limit);
	soft = limit.rlim_cur;
	return papi_failf(
		PAPI_ESYS,
		"cannot count %d threads: that takes about %llu file descriptors, and the %s is %llu; raise ulimit %s, or count fewer events",
		nr_threads, soft * (nr_threads + 1) / (index ?: 1),
		soft == limit.rlim_max ? "hard limit" : "limit", soft,
		soft == limit.rlim_max ? "-Hn" : "-n");
}

/*
 * Add a part for each thread of the process. *@is_complete is false if new threads appeared
 * meanwhile, since there is no telling whether they have inherited a set.
 */
static int add_present_threads(PAPIX_meter_t *meter, int pid, unsigned int flags, bool *is_complete)
{
	struct thread_list before, after = { 0 };
	int err = list_threads(pid, &before);

	for (int i = 0; i < before.count && !err; i++) {
		err = add_thread(meter, (int)strtol(before.entries[i]->d_name, NULL, 10), flags);
		if (err == PAPI_ESYS && errno == EMFILE && before.count > 1)
			err = fail_for_descriptors(i, before.count);
		err = err == PAPI_ENOTRUN ? PAPI_OK : err;
	}
	err = err ?: list_threads(pid, &after);
	*is_complete = true;
	for (int i = 0; i < after.count; i++)
		*is_complete &=
			before.count && bsearch(&after.entries[i], before.entries, before.count,
						sizeof(struct dirent *), compare_entries);
	free_thread_list(&before);
	free_thread_list(&after);
	return err;
}

static int add_process(PAPIX_meter_t *meter, int pid, unsigned int flags)
{
	int first = meter->nr_parts, err = PAPI_OK;
	bool is_complete = !papi_groups_count_members(&meter->plan, CPU_COMPONENT, meter->pass);

	for (int attempt = 0; attempt < MAX_PROCESS_ATTEMPTS && !is_complete && !err; attempt++) {
		drop_parts(meter, first);
		err = add_present_threads(meter, pid ?: getpid(), flags, &is_complete);
		if (!err && meter->nr_parts == first)
			err = papi_failf(PAPI_ENOTRUN,
					 "the process has exited, or there is no process %d", pid);
	}
	for (int i = first; i < meter->nr_parts && !err; i++) {
		meter->parts[i].lacks_threads = !is_complete;
		if (has_part(meter, first, PAPIX_TARGET_THREAD, meter->parts[i].id))
			err = papi_failf(PAPI_ECNFLCT, "the meter counts the thread %d already",
					 meter->parts[i].id);
	}
	return err ?: add_other_parts(meter, PAPIX_TARGET_PROCESS, pid);
}

static int check_target(const PAPIX_meter_t *meter, const struct target *target)
{
	bool is_cpu = target->kind == PAPIX_TARGET_CPU;
	int id = real_id(target);

	if (target->kind < PAPIX_TARGET_THREAD || target->kind > PAPIX_TARGET_CPU || id < 0)
		return papi_fail(
			PAPI_EINVAL,
			"a target is a thread, a process or a CPU, with an id of 0 or more");
	if (target->flags & ~(is_cpu ? 0 : PAPIX_TARGET_INHERIT | PAPIX_TARGET_FROM_EXEC))
		return papi_failf(PAPI_EINVAL, "the flags %#x do not all suit this kind of target",
				  target->flags);
	/* A process's id is also that of its main thread. */
	if (has_part(meter, meter->nr_parts, is_cpu ? PAPIX_TARGET_CPU : PAPIX_TARGET_THREAD, id) ||
	    has_part(meter, meter->nr_parts, target->kind, id))
		return papi_failf(PAPI_ECNFLCT, "the meter counts the target %d already", id);
	return PAPI_OK;
}

static int add_parts(PAPIX_meter_t *meter, const struct target *target)
{
	int err;

	if (target->kind == PAPIX_TARGET_CPU)
		return add_part(meter, target, CPU_COMPONENT);
	if (target->kind == PAPIX_TARGET_PROCESS)
		return add_process(meter, target->id, target->flags);
	err = add_thread(meter, target->id, target->flags);
	if (err || target->id || has_part(meter, meter->nr_parts, PAPIX_TARGET_PROCESS, getpid()))
		return err;
	/* Events such as io's and sde's have no count for one thread, so take the whole process's. */
	return add_other_parts(meter, PAPIX_TARGET_PROCESS, 0);
}

int PAPIX_meter_add_target(PAPIX_meter_t *meter, int kind, int id, unsigned int flags)
{
	const struct target target = { kind, id, flags };
	int first, err = papi_meter_finish_plan(meter) ?: check_target(meter, &target);

	if (err)
		return err;
	first = meter->nr_parts;
	err = add_parts(meter, &target);
	if (!err && !meter->has_target)
		err = add_other_parts(meter, PAPIX_TARGET_NODE, 0);
	for (int i = first; meter->is_running && i < meter->nr_parts && !err; i++)
		err = papi_part_start(&meter->parts[i]);
	if (err) {
		drop_parts(meter, first);
		return err;
	}
	meter->has_target = true;
	meter->has_process |= kind == PAPIX_TARGET_PROCESS || (kind == PAPIX_TARGET_THREAD && !id);
	return PAPI_OK;
}
