/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups of kernel counters: events that the perf core puts on the PMU together or not at all. */
#ifndef PAPI_GROUP_H
#define PAPI_GROUP_H

#include <linux/perf_event.h>

/* A group's leader, and the arguments with which the leader was created. */
struct papi_group {
	struct perf_event *leader;
	const struct perf_event_attr *attr;
	int cpu;
	struct task_struct *task;
};

/* Fails only without memory. If this kernel cannot group, papi_groups_work() is false. */
int papi_group_init(void);
void papi_group_exit(void);
bool papi_groups_work(void);

/*
 * perf_event_create_kernel_counter() for a member of @group. The member counts whenever the leader
 * does, so enable and disable only the leader. Release the member before the leader.
 *
 * The leader must be a core or a software event. Unless the group's task is the caller, the caller
 * holds that task's exec_update_lock. Fails with -EXDEV if the event is of another PMU than the
 * leader, if the leader no longer counts the target, or if a child has inherited the leader
 * already. A driver refuses a group that is too large with an errno of its own choice.
 */
struct perf_event *papi_group_create_member(const struct papi_group *group,
					    const struct perf_event_attr *attr,
					    perf_overflow_handler_t handler, void *data);

/*
 * The same for a member that is of a PMU from papi_pmu_register(), and takes no hardware counter.
 * The group must be CPU-wide.
 */
struct perf_event *papi_group_create_own_member(const struct papi_group *group,
						const struct perf_event_attr *attr,
						perf_overflow_handler_t handler);

#endif
