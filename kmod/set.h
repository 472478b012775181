/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A counter set: the counters of one thread or CPU, switched and read together.
 *
 * Lock order:
 *   the target's exec_update_lock
 *     papi_set.mutex
 *       the locks of grants, quotas and parking; the perf core's, and under those mmap_lock
 *
 * So mmap() may not take the mutex. A revoke waits for it, and generic netlink
 * for the revoke, so it is not held over what a user can drag out: a copy to or
 * from user memory, or a buffer's allocation. The hook and the overflow handler
 * take no lock at all: what they use changes only while the set's events are
 * off or released.
 */
#ifndef PAPI_SET_H
#define PAPI_SET_H

#include <linux/mutex.h>
#include <linux/papi.h>
#include <linux/refcount.h>
#include <linux/sched.h>

#include "page.h"

#define PAPI_MAX_COUNTERS 1024

#define PAPI_SET_FLAGS \
	(PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC)

struct papi_set {
	refcount_t references; /* the creator's, and those of visitors from the registry */

	/* Constant once the set is published. */
	u32 id;
	u32 flags; /* PAPI_SET_* */
	u32 capacity;
	int cpu; /* -1 if the target is a task */
	struct task_struct *task;
	u32 target_id; /* tells targets apart, for the quota */
	u64 exec_id; /* these two are the target's at creation */
	kuid_t target_suid;
	kgid_t target_sgid;
	char name[TASK_COMM_LEN];
	/* The creator. All NULL or false if that is kernel code. */
	const struct cred *cred;
	struct pid *creator;
	struct papi_quota *quota;
	bool privileged;
	struct papi_counter_page page;

	/* Set once under the mutex, with release order, and kept until the set is freed. */
	struct papi_ring *ring;
	struct papi_histogram *histogram;
	struct papi_parking *parking;

	struct mutex mutex; /* guards what follows */
	bool running; /* the overflow handler reads it too */
	bool revoked;
	bool hybrid; /* its counters are on several core PMUs */
	bool had_software_actions;
	u32 nr_counters;
	struct papi_counter *counters[];
};

#define for_each_counter(set, i, counter) \
	for ((i) = 0; (i) < (set)->nr_counters && ((counter) = (set)->counters[i]); (i)++)

static inline bool papi_set_is_kernels(const struct papi_set *set)
{
	return !set->cred;
}

/* Children do not follow a disable, and an exec enables whenever it likes. */
static inline bool papi_set_is_free_running(const struct papi_set *set)
{
	return set->flags & (PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC);
}

static inline bool papi_set_is_pinned(const struct papi_set *set)
{
	return papi_set_is_kernels(set) || !set->flags;
}

/*
 * @task is NULL for a CPU-wide set. @module names the kernel code that the set
 * is for, which is trusted; without it the set is the calling user's.
 */
struct papi_set *papi_set_create(u32 flags, struct task_struct *task, int cpu, u32 capacity,
				 const char *module);

/* Release its counters now, and the rest once the last visitor has left. */
void papi_set_destroy(struct papi_set *set);
void papi_set_put(struct papi_set *set);

int papi_set_add(struct papi_set *set, struct papi_ioc_add *request);
int papi_set_remove(struct papi_set *set, u32 index);
void papi_set_clear(struct papi_set *set);
int papi_set_add_ring(struct papi_set *set, struct papi_ioc_ring *request);
int papi_set_add_histogram(struct papi_set *set, const struct papi_histogram_region *regions,
			   u32 nr_regions, bool with_summary, u32 *map_size);
int papi_set_add_parking(struct papi_set *set, u32 *map_size);
int papi_set_count_children(struct papi_set *set, u32 *nr_children);

int papi_set_start(struct papi_set *set, bool resume);
int papi_set_stop(struct papi_set *set);

/* Stop a running set. The caller holds the mutex. */
void papi_set_switch_off(struct papi_set *set);

/* @nr_values is the room in @values, then their number. -ENODATA fills them too. */
int papi_set_read(struct papi_set *set, struct papi_value *values, u32 *nr_values);

/* The rights that its counters need. The caller holds the mutex. */
u32 papi_set_rights(struct papi_set *set);

/* End the set if it needs a right that its creator no longer has. The caller holds the mutex. */
void papi_set_enforce_rights(struct papi_set *set);

#endif
