/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A counter set: the counters of one thread or CPU, which are started, stopped and read together.
 * Each open file of /dev/papi has one, and kernel_set.c makes them for kernel code.
 *
 * Lock order:
 *   the target's exec_update_lock
 *     papi_set.mutex
 *       the locks of grants, quotas and parking
 *       the mutex of a place in background.c
 *         the perf core's locks
 *           mmap_lock
 *
 * mmap() runs under mmap_lock, and so may not take a set's mutex.
 *
 * A revoke waits for the mutex, and generic netlink waits for the revoke. So the mutex is never
 * held over something that a user can drag out: a copy to or from user memory, or the allocation of
 * a buffer.
 *
 * The hooks and the overflow handler take no lock at all. The fields that they use change only while
 * the set's events are disabled or released. A software event's handler can outlast the release;
 * see papi_counter_destroy() and papi_page_software_count().
 */
#ifndef PAPI_SET_H
#define PAPI_SET_H

#include <linux/mutex.h>
#include <linux/papi.h>
#include <linux/refcount.h>
#include <linux/sched.h>

#include "page.h"
#include "rescheduler.h"
#include "throttle.h"

#define PAPI_MAX_COUNTERS 1024

#define PAPI_SET_FLAGS                                                                    \
	(PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC | \
	 PAPI_SET_BACKGROUND)

struct papi_set {
	/*
	 * One for the creator, and brief ones in papi_registry_for_each() and
	 * papi_parking_make_way().
	 */
	refcount_t references;

	/* Constant once the set is in the registry. */
	u32 id;
	u32 flags; /* PAPI_SET_* */
	u32 capacity;
	int cpu; /* -1 if the target is a task */
	struct task_struct *task;
	u32 target_id; /* a number for the thread or CPU, for the quota of counters on one target */
	/*
	 * The target's number of execs and its saved ids, at the set's creation; see
	 * papi_target_escaped().
	 */
	u64 exec_id;
	kuid_t target_suid;
	kgid_t target_sgid;
	char name[TASK_COMM_LEN];
	/* The creator. These four fields are NULL or false in a set of kernel code. */
	const struct cred *cred;
	struct pid *creator;
	struct papi_quota *quota;
	bool privileged;
	struct papi_counter_page page;
	struct papi_unthrottler unthrottler;

	/*
	 * Each is set once, by a cmpxchg() under the mutex, and kept until the set is freed.
	 * Readers without the mutex use smp_load_acquire().
	 */
	struct papi_ring *ring;
	struct papi_histogram *histogram;
	struct papi_parking *parking;
	struct papi_stream *stream; /* the stream that this set's file maps */
	/* The set's way into a stream, its own or another set's. It precedes the counters that use it. */
	struct papi_connection *connection;

	struct mutex mutex; /* guards the fields below */
	bool running; /* also read without the mutex, by the overflow handler, hooks, guard and gates */
	bool revoked;
	bool hybrid; /* the counters are of more than one type of core */
	/* A software counter has had an overflow action; see papi_counter_destroy(). */
	bool had_software_actions;
	/*
	 * The counter through whose event the side-band hooks find the set, so that they find it once
	 * in each thread: the first with PAPI_ACTION_STREAM. NULL if the set wants no such records.
	 * The hooks only compare this pointer.
	 */
	const struct papi_counter *reporter;
	struct papi_rescheduler rescheduler;
	bool was_tried_beside_background; /* see papi_counter.fits_beside */
	u32 nr_counters;
	struct papi_counter *counters[];
};

#define for_each_counter(set, i, counter) \
	for ((i) = 0; (i) < (set)->nr_counters && ((counter) = (set)->counters[i]); (i)++)

static inline bool papi_set_is_for_kernel(const struct papi_set *set)
{
	return !set->cred;
}

/*
 * Whether the set's events stay enabled while the set is stopped. Disabling an event does not
 * disable its inherited copies, and the kernel enables a from-exec event at the exec whatever the
 * set's state. The callers of such a set take differences of readings.
 */
static inline bool papi_set_is_free_running(const struct papi_set *set)
{
	return set->flags & (PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC);
}

static inline bool papi_set_is_pinned(const struct papi_set *set)
{
	return papi_set_is_for_kernel(set) || !set->flags;
}

/*
 * @task is NULL for a CPU-wide set. @module names the kernel code that the set is for; such code is
 * trusted. If @module is NULL, the set belongs to the calling user.
 */
struct papi_set *papi_set_create(u32 flags, struct task_struct *task, int cpu, u32 capacity,
				 const char *module);

/* Releases the set's counters now, and drops the creator's reference. */
void papi_set_destroy(struct papi_set *set);
void papi_set_put(struct papi_set *set);

int papi_set_add(struct papi_set *set, struct papi_ioc_add *request);
int papi_set_remove(struct papi_set *set, u32 index);
void papi_set_clear(struct papi_set *set);
int papi_set_add_ring(struct papi_set *set, struct papi_ioc_ring *request);
int papi_set_add_histogram(struct papi_set *set, const struct papi_histogram_region *regions,
			   u32 nr_regions, bool with_summary, u32 *map_size);
int papi_set_add_parking(struct papi_set *set, u32 *map_size);
int papi_set_add_stream(struct papi_set *set, struct papi_ioc_stream *request);
/* @holder has the stream. The caller keeps it alive during the call. */
int papi_set_connect(struct papi_set *set, const struct papi_set *holder,
		     const struct papi_ioc_connect *request);
int papi_set_get_losses(struct papi_set *set, struct papi_ioc_losses *losses);
int papi_set_count_children(struct papi_set *set, u32 *nr_children);

int papi_set_start(struct papi_set *set, bool resume);
int papi_set_stop(struct papi_set *set);

/* Stop a running set. The caller holds the mutex. */
void papi_set_switch_off(struct papi_set *set);

/*
 * @nr_values is the room in @values, and on return the number of values. The values are also filled
 * in when the result is -ENODATA.
 */
int papi_set_read(struct papi_set *set, struct papi_value *values, u32 *nr_values);

/* The rights that the set needs. The caller holds the mutex. */
u32 papi_set_rights(struct papi_set *set);

/*
 * If the set needs a right that its creator no longer has, release its counters and mark it as
 * revoked. The caller holds the mutex.
 */
void papi_set_enforce_rights(struct papi_set *set);

#endif
