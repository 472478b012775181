// SPDX-License-Identifier: GPL-2.0-only
/* The life of a counter set: creation, changes, start, stop, read and revocation. */
#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "background.h"
#include "connection.h"
#include "counter.h"
#include "fit.h"
#include "histogram.h"
#include "parking.h"
#include "perf_internals.h"
#include "quota.h"
#include "read.h"
#include "registry.h"
#include "rescheduler.h"
#include "rights.h"
#include "ring.h"
#include "set.h"
#include "target.h"

static int set_adopt_caller(struct papi_set *set)
{
	struct papi_quota *quota = papi_quota_get_set();

	if (IS_ERR(quota))
		return PTR_ERR(quota);
	set->quota = quota;
	set->cred = get_current_cred();
	set->creator = get_pid(task_tgid(current));
	set->privileged = papi_caller_is_privileged();
	get_task_comm(set->name, current);
	return 0;
}

/*
 * A user's page is read by the counted thread, which must therefore be of the creator's process. An
 * inherited set's count is spread over many threads, and an exec would unmap a from-exec set's
 * page.
 */
static bool set_can_have_page(const struct papi_set *set)
{
	return papi_set_is_for_kernel(set) ||
	       (!(set->flags & ~PAPI_SET_MULTIPLEX) && same_thread_group(set->task, current));
}

void papi_set_put(struct papi_set *set)
{
	if (!refcount_dec_and_test(&set->references))
		return;

	/* A software event's overflow handler may still be running; see papi_counter_destroy(). */
	if (set->had_software_actions)
		synchronize_rcu();
	papi_throttle_exit(set);
	papi_parking_destroy(set->parking);
	papi_connection_destroy(set->connection);
	papi_stream_put(set->stream);
	papi_ring_destroy(set->ring);
	papi_histogram_destroy(set->histogram);
	papi_page_exit(set);
	papi_quota_put_set(set->quota);
	put_pid(set->creator);
	put_cred(set->cred);
	if (set->task)
		put_task_struct(set->task);
	mutex_destroy(&set->mutex);
	kvfree(set);
}

struct papi_set *papi_set_create(u32 flags, struct task_struct *task, int cpu, u32 capacity,
				 const char *module)
{
	struct papi_set *set;
	int err = 0;

	set = kvzalloc(struct_size(set, counters, capacity), GFP_KERNEL_ACCOUNT);
	if (!set)
		return ERR_PTR(-ENOMEM);
	refcount_set(&set->references, 1);
	mutex_init(&set->mutex);
	papi_throttle_init(set);
	set->flags = flags;
	set->capacity = capacity;
	set->cpu = cpu;
	set->target_id = PID_MAX_LIMIT + cpu;
	if (task) {
		set->task = get_task_struct(task);
		set->target_id = task->pid;
		papi_target_remember(set);
	}

	if (module)
		strscpy(set->name, module, sizeof(set->name));
	else
		err = set_adopt_caller(set);
	if (!err && set_can_have_page(set))
		err = papi_page_init(set);
	if (!err)
		err = papi_registry_add(set);
	if (err) {
		papi_set_put(set);
		return ERR_PTR(err);
	}
	return set;
}

void papi_set_destroy(struct papi_set *set)
{
	/* A ban on reschedulers must find the set for as long as the set has one. */
	papi_set_clear(set);
	papi_registry_remove(set);
	papi_set_put(set);
}

/*
 * Whether the caller may change or start the set now. A descriptor can be passed to another user,
 * so every call that makes the kernel do more checks again who is calling.
 */
static int set_check_change(struct papi_set *set)
{
	lockdep_assert_held(&set->mutex);

	if (set->revoked)
		return -EKEYREVOKED;
	if (!papi_set_is_for_kernel(set) && !uid_eq(current_euid(), set->cred->euid))
		return -EPERM;
	return set->running ? -EBUSY : 0;
}

static u32 set_creator_rights(const struct papi_set *set)
{
	return set->privileged ? PAPI_ALL_RIGHTS : papi_rights_of(set->cred);
}

/*
 * The rights that both the creator and the caller have. A revoke checks only the creator's rights,
 * so a counter must not depend on a right that only the caller has.
 */
static u32 set_usable_rights(const struct papi_set *set)
{
	if (papi_set_is_for_kernel(set))
		return PAPI_ALL_RIGHTS;
	return set_creator_rights(set) & papi_caller_rights();
}

static const struct papi_counter *set_find_reporter(const struct papi_set *set)
{
	const struct papi_counter *counter;
	u32 i;

	for_each_counter(set, i, counter) {
		if (counter->action == PAPI_ACTION_STREAM)
			return set->connection->flags & PAPI_CONNECT_SIDE_BAND ? counter : NULL;
	}
	return NULL;
}

/* After an add or a remove: update each counter's index, the reporter, and whether the set is hybrid. */
static void set_renumber(struct papi_set *set)
{
	struct papi_counter *counter;
	struct pmu *core_pmu = NULL;
	u32 i;

	WRITE_ONCE(set->reporter, set_find_reporter(set));
	set->was_tried_beside_background = false;
	set->hybrid = false;
	for_each_counter(set, i, counter) {
		WRITE_ONCE(counter->index, i);
		if (counter->class != PAPI_PMU_CORE)
			continue;
		if (core_pmu && core_pmu != papi_event_pmu(counter->event))
			set->hybrid = true;
		core_pmu = papi_event_pmu(counter->event);
	}
}

static int set_append(struct papi_set *set, struct papi_ioc_add *request)
{
	struct papi_counter *counter;
	int err = set_check_change(set);

	if (err)
		return err;
	if (set->nr_counters == set->capacity)
		return -EOVERFLOW;

	counter = papi_counter_create(set, request, set_usable_rights(set));
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	/* An inherited counter is enabled already. */
	if (set->flags & PAPI_SET_INHERIT)
		papi_rescheduler_make_way(set);
	err = papi_fit_check(set, counter);
	if (err) {
		papi_counter_destroy(counter);
		return err;
	}

	request->index = set->nr_counters;
	request->precision = counter->precision;
	set->counters[set->nr_counters++] = counter;
	set_renumber(set);
	return 0;
}

int papi_set_add(struct papi_set *set, struct papi_ioc_add *request)
{
	int err = 0;

	if (set->task)
		err = papi_set_is_for_kernel(set) ? papi_target_hold_unchecked(set->task) :
						    papi_target_hold(set->task);
	if (err)
		return err;
	mutex_lock(&set->mutex);
	err = set_append(set, request);
	papi_rescheduler_forget_if_empty(set);
	mutex_unlock(&set->mutex);
	if (set->task)
		papi_target_release(set->task);
	return err;
}

/*
 * Before @leaving is removed. A later member of its group may depend on it: as a topdown metric
 * does, or any member that was added with PAPI_ADD_MEMBER. Otherwise the group is one that the
 * module has chosen, and is dissolved if @leaving is the leader.
 */
static int set_prepare_removal(struct papi_set *set, const struct papi_counter *leaving)
{
	struct papi_counter *counter;
	u32 i;

	for_each_counter(set, i, counter) {
		if (i > leaving->index && counter->leader == leaving->leader &&
		    (!counter->gathers || counter->is_read_by_driver))
			return -EINVAL;
	}
	for_each_counter(set, i, counter) {
		if (counter != leaving && counter->leader == leaving)
			papi_counter_leave_group(counter);
	}
	return 0;
}

int papi_set_remove(struct papi_set *set, u32 index)
{
	int err;

	mutex_lock(&set->mutex);
	err = set_check_change(set);
	if (!err && index >= set->nr_counters)
		err = -EINVAL;
	index = array_index_nospec(index, set->nr_counters);
	err = err ?: set_prepare_removal(set, set->counters[index]);
	if (!err) {
		papi_counter_destroy(set->counters[index]);
		for (set->nr_counters--; index < set->nr_counters; index++)
			set->counters[index] = set->counters[index + 1];
		set_renumber(set);
		papi_rescheduler_forget_if_empty(set);
	}
	mutex_unlock(&set->mutex);
	return err;
}

void papi_set_switch_off(struct papi_set *set)
{
	struct papi_counter *counter;
	u32 i;

	lockdep_assert_held(&set->mutex);

	for_each_counter(set, i, counter)
		papi_counter_stop(counter);
	WRITE_ONCE(set->running, false);
	papi_rescheduler_set_has_stopped(set);
	papi_page_clear(set);
	papi_parking_unwatch(set->parking);
}

static void set_release_counters(struct papi_set *set)
{
	/* Stop first, because the hook walks the counters of a running set. */
	if (set->running)
		papi_set_switch_off(set);
	/* From the end, so that each group's members go before its leader. */
	while (set->nr_counters)
		papi_counter_destroy(set->counters[--set->nr_counters]);
	WRITE_ONCE(set->reporter, NULL);
	papi_rescheduler_forget_if_empty(set);
}

void papi_set_clear(struct papi_set *set)
{
	mutex_lock(&set->mutex);
	set_release_counters(set);
	mutex_unlock(&set->mutex);
}

/*
 * Buffers are allocated without the set's mutex, because a memory cgroup can throttle an allocation
 * for an hour, and a revoke needs the mutex. This check comes before the allocation, to spare a
 * needless one. The check is made again, under the mutex, when the buffer is installed.
 */
static int set_precheck_change(struct papi_set *set)
{
	int err;

	mutex_lock(&set->mutex);
	err = set_check_change(set);
	mutex_unlock(&set->mutex);
	return err;
}

int papi_set_add_ring(struct papi_set *set, struct papi_ioc_ring *request)
{
	struct papi_ring *ring;
	int err;

	if (request->signal && (!set->task || (set->flags & PAPI_SET_INHERIT) ||
				!same_thread_group(set->task, current)))
		return -EINVAL;
	err = set_precheck_change(set) ?: READ_ONCE(set->ring) ? -EEXIST : 0;
	if (err)
		return err;
	ring = papi_ring_create(set->quota, request, set->task);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	request->map_size = ring->buffer.size;

	mutex_lock(&set->mutex);
	/* Pairs with the smp_load_acquire() in papi_mapping_create() and in device_poll(). */
	err = set_check_change(set) ?: cmpxchg(&set->ring, NULL, ring) ? -EEXIST : 0;
	mutex_unlock(&set->mutex);
	if (err)
		papi_ring_destroy(ring);
	return err;
}

int papi_set_add_histogram(struct papi_set *set, const struct papi_histogram_region *regions,
			   u32 nr_regions, bool with_summary, u32 *map_size)
{
	int err = set_precheck_change(set) ?: READ_ONCE(set->histogram) ? -EEXIST : 0;
	struct papi_histogram *histogram;

	if (err)
		return err;
	histogram = papi_histogram_create(set->quota, regions, nr_regions, with_summary);
	if (IS_ERR(histogram))
		return PTR_ERR(histogram);
	*map_size = histogram->buffer.size;

	mutex_lock(&set->mutex);
	/* Pairs with the smp_load_acquire() in papi_mapping_create(). */
	err = set_check_change(set) ?: cmpxchg(&set->histogram, NULL, histogram) ? -EEXIST : 0;
	mutex_unlock(&set->mutex);
	if (err)
		papi_histogram_destroy(histogram);
	return err;
}

int papi_set_add_parking(struct papi_set *set, u32 *map_size)
{
	struct papi_parking *parking;
	int err;

	if (set->flags & ~PAPI_SET_MULTIPLEX)
		return -EINVAL;
	err = set_precheck_change(set) ?: READ_ONCE(set->parking) ? -EEXIST : 0;
	if (err)
		return err;
	parking = papi_parking_create(set);
	if (IS_ERR(parking))
		return PTR_ERR(parking);
	*map_size = parking->buffer.size;

	mutex_lock(&set->mutex);
	/* Pairs with the smp_load_acquire() in papi_mapping_create() and in describe_set(). */
	err = set_check_change(set) ?: cmpxchg(&set->parking, NULL, parking) ? -EEXIST : 0;
	mutex_unlock(&set->mutex);
	if (err)
		papi_parking_destroy(parking);
	return err;
}

int papi_set_add_stream(struct papi_set *set, struct papi_ioc_stream *request)
{
	int err = set_precheck_change(set) ?: READ_ONCE(set->stream) ? -EEXIST : 0;
	struct papi_stream *stream;

	if (err)
		return err;
	stream = papi_stream_create(set->quota, request);
	if (IS_ERR(stream))
		return PTR_ERR(stream);
	request->map_size = stream->buffer.size;

	mutex_lock(&set->mutex);
	/* Pairs with each smp_load_acquire() of the stream: in mmap(), poll() and a connect. */
	err = set_check_change(set) ?: cmpxchg(&set->stream, NULL, stream) ? -EEXIST : 0;
	mutex_unlock(&set->mutex);
	if (err)
		papi_stream_put(stream);
	return err;
}

int papi_set_connect(struct papi_set *set, const struct papi_set *holder,
		     const struct papi_ioc_connect *request)
{
	int err = set_precheck_change(set) ?: READ_ONCE(set->connection) ? -EEXIST : 0;
	struct papi_connection *connection;

	if (err)
		return err;
	connection = papi_connection_create(set, holder, request);
	if (IS_ERR(connection))
		return PTR_ERR(connection);

	mutex_lock(&set->mutex);
	err = set_check_change(set) ?: cmpxchg(&set->connection, NULL, connection) ? -EEXIST : 0;
	mutex_unlock(&set->mutex);
	if (err)
		papi_connection_destroy(connection);
	return err;
}

int papi_set_get_losses(struct papi_set *set, struct papi_ioc_losses *losses)
{
	struct papi_counter *counter;
	int err;
	u32 i;

	losses->missed_samples = 0;
	mutex_lock(&set->mutex);
	err = set->revoked ? -EKEYREVOKED : 0;
	for_each_counter(set, i, counter)
		losses->missed_samples += counter->missed.samples;
	losses->side_band = set->connection ? papi_connection_side_band_losses(set->connection) : 0;
	mutex_unlock(&set->mutex);
	return err;
}

int papi_set_count_children(struct papi_set *set, u32 *nr_children)
{
	int err = 0;

	*nr_children = 0;
	mutex_lock(&set->mutex);
	if (set->revoked)
		err = -EKEYREVOKED;
	else if (set->nr_counters && (set->flags & PAPI_SET_INHERIT))
		*nr_children = papi_counter_count_children(set->counters[0]);
	mutex_unlock(&set->mutex);
	return err;
}

int papi_set_start(struct papi_set *set, bool resume)
{
	struct papi_counter *counter;
	bool has_ban;
	int err;
	u32 i;

	if (!(set->flags & PAPI_SET_BACKGROUND))
		papi_parking_make_way(set);
	mutex_lock(&set->mutex);
	has_ban = papi_rescheduler_needs_ban(set) && !set_check_change(set);
	if (has_ban) {
		/*
		 * This temporary ban releases all reschedulers before the counters start. It takes
		 * other sets' mutexes.
		 */
		mutex_unlock(&set->mutex);
		err = papi_rescheduler_ban();
		if (err)
			return err;
		mutex_lock(&set->mutex);
	}
	err = set_check_change(set) ?: papi_rescheduler_prepare_start(set);
	if (!err) {
		for_each_counter(set, i, counter) {
			if (!resume)
				papi_counter_begin_run(counter);
		}
		if (!resume && set->connection)
			atomic64_set(&set->connection->side_band_dropped, 0);
		papi_page_starting(set);
		WRITE_ONCE(set->running, true);
		papi_rescheduler_make_way(set);
		for_each_counter(set, i, counter)
			papi_counter_start(counter);
		papi_page_started(set);
		papi_parking_watch(set->parking);
	}
	mutex_unlock(&set->mutex);
	/* papi_rescheduler_prepare_start() has taken the ban that lasts until the stop. */
	if (has_ban)
		papi_rescheduler_lift_ban();
	return err;
}

int papi_set_stop(struct papi_set *set)
{
	int err = 0;

	mutex_lock(&set->mutex);
	if (set->revoked)
		err = -EKEYREVOKED;
	else if (!set->running)
		err = -EALREADY;
	else
		papi_set_switch_off(set);
	mutex_unlock(&set->mutex);
	return err;
}

int papi_set_read(struct papi_set *set, struct papi_value *values, u32 *nr_values)
{
	struct papi_counter *counter;
	int err = 0;
	u32 i;

	mutex_lock(&set->mutex);
	if (set->revoked) {
		err = -EKEYREVOKED;
	} else if (*nr_values < set->nr_counters) {
		err = -EMSGSIZE;
	} else {
		*nr_values = set->nr_counters;
		if (unlikely(set->flags & PAPI_SET_BACKGROUND))
			papi_background_read(set, values);
		else
			papi_read_counts(set, values);
		for_each_counter(set, i, counter) {
			papi_counter_read_status(counter, &values[i]);
			if (values[i].status)
				err = -ENODATA;
		}
	}
	mutex_unlock(&set->mutex);
	return err;
}

u32 papi_set_rights(struct papi_set *set)
{
	struct papi_counter *counter;
	/* Even an empty set on a thread needs a right, since mapping its page allows rdpmc. */
	u32 i, rights = set->task && !set->revoked ? PAPI_RIGHT_SELF : 0;

	lockdep_assert_held(&set->mutex);

	for_each_counter(set, i, counter)
		rights |= counter->rights;
	return rights;
}

void papi_set_enforce_rights(struct papi_set *set)
{
	if (!(papi_set_rights(set) & ~set_creator_rights(set)))
		return;

	set_release_counters(set);
	WRITE_ONCE(set->revoked, true);
	if (set->ring)
		wake_up_all(&set->ring->readers);
	if (set->stream)
		wake_up_all(&set->stream->readers);
}
