// SPDX-License-Identifier: GPL-2.0-only
/*
 * The expiry of parkings. A parked set is one that its program has stopped without a system call,
 * so that its counters still occupy the PMU. One worker polls the parking words of the sets that
 * were started recently. It marks each word with PAPI_PARKING_SEEN, which the program's next stop
 * or start removes. A word that still has the mark at the next poll expires:
 *
 * - If the set is parked, the module stops the set.
 * - If the set is running, the module only ceases to poll it, and its next stop is a real one.
 *
 * So the worker runs only while some program starts and stops in quick succession, and never
 * interrupts the CPU of a running set.
 */
#include <linux/papi_maps.h>
#include <linux/slab.h>
#include <linux/tick.h>

#include "parking.h"
#include "set.h"
#include "workqueue.h"

/*
 * A parking ends after at most two polls, and the timer adds up to a tick to each: within 16 ms at
 * HZ=250, and 10 ms at HZ=1000.
 */
#define POLL_INTERVAL_MS 4

static void poll_words(struct work_struct *work);

/* Guards both lists. A set on either list is running, as far as the kernel is concerned. */
static DEFINE_SPINLOCK(watched_lock);
static LIST_HEAD(watched);
static LIST_HEAD(stopping); /* expired parkings whose sets have not been stopped yet */
static DECLARE_DELAYED_WORK(poller, poll_words);

static u32 *word_of(const struct papi_parking *parking)
{
	return parking->buffer.memory;
}

/*
 * Mark the word as expired and cease to poll it, unless the program has changed the word from @seen
 * meanwhile. If the set is parked, queue its stop. There is no retry loop, because user space could
 * keep such a loop spinning.
 */
static void expire(struct papi_parking *parking, u32 seen)
{
	lockdep_assert_held(&watched_lock);

	if (cmpxchg(word_of(parking), seen, seen | PAPI_PARKING_EXPIRED) != seen)
		return;
	list_del_init(&parking->node);
	if (!(seen & PAPI_PARKING_PARKED))
		return;
	WRITE_ONCE(parking->expired, true);
	list_add_tail(&parking->node, &stopping);
	/* A stop can sleep, and one set must not delay the others. */
	queue_work(papi_workqueue, &parking->stop);
}

static void poll_words(struct work_struct *work)
{
	struct papi_parking *parking, *next;
	u32 word;

	spin_lock(&watched_lock);
	list_for_each_entry_safe(parking, next, &watched, node) {
		word = READ_ONCE(*word_of(parking));
		if (!(word & PAPI_PARKING_SEEN))
			cmpxchg(word_of(parking), word, word | PAPI_PARKING_SEEN);
		else
			expire(parking, word);
	}
	if (!list_empty(&watched))
		queue_delayed_work(papi_workqueue, &poller, msecs_to_jiffies(POLL_INTERVAL_MS));
	spin_unlock(&watched_lock);
}

/*
 * The caller holds the set's mutex. The program may have stopped the set itself since the expiry,
 * and even restarted it; any stop clears @expired, so that the new run is left alone.
 */
static void stop_if_expired(struct papi_parking *parking)
{
	if (READ_ONCE(parking->expired))
		papi_set_switch_off(parking->set);
}

static void stop_work(struct work_struct *work)
{
	struct papi_parking *parking = container_of(work, struct papi_parking, stop);

	mutex_lock(&parking->set->mutex);
	stop_if_expired(parking);
	mutex_unlock(&parking->set->mutex);
}

void papi_parking_watch(struct papi_parking *parking)
{
	if (!parking)
		return;
	lockdep_assert_held(&parking->set->mutex);

	spin_lock(&watched_lock);
	WRITE_ONCE(*word_of(parking), 0);
	list_add_tail(&parking->node, &watched);
	/*
	 * A delay arms a timer on this CPU, which is far cheaper than waking the worker. But a CPU
	 * that may run without its tick must get no timer, so there the worker arms it.
	 */
	queue_delayed_work(papi_workqueue, &poller,
			   tick_nohz_full_enabled() ? 0 : msecs_to_jiffies(POLL_INTERVAL_MS));
	spin_unlock(&watched_lock);
}

void papi_parking_unwatch(struct papi_parking *parking)
{
	if (!parking)
		return;
	lockdep_assert_held(&parking->set->mutex);

	spin_lock(&watched_lock);
	list_del_init(&parking->node);
	WRITE_ONCE(parking->expired, false);
	spin_unlock(&watched_lock);
}

bool papi_parking_is_parked(const struct papi_parking *parking)
{
	return parking && (READ_ONCE(*word_of(parking)) & PAPI_PARKING_PARKED);
}

static bool is_in_the_way(const struct papi_parking *parking, const struct papi_set *set)
{
	return parking->set != set && (!set->task || parking->set->task == set->task);
}

/*
 * Expires every parking that could keep @set off the PMU. Returns one such parking whose set is
 * still to be stopped, with a reference on that set; or NULL.
 */
static struct papi_parking *get_one_in_the_way(const struct papi_set *set)
{
	struct papi_parking *parking, *next, *found = NULL;
	u32 word;

	spin_lock(&watched_lock);
	list_for_each_entry_safe(parking, next, &watched, node) {
		if (!is_in_the_way(parking, set))
			continue;
		word = READ_ONCE(*word_of(parking));
		if (word & PAPI_PARKING_PARKED)
			expire(parking, word);
	}
	list_for_each_entry(parking, &stopping, node) {
		if (is_in_the_way(parking, set)) {
			/* A listed set is running, so its creator's reference is still held. */
			refcount_inc(&parking->set->references);
			found = parking;
			break;
		}
	}
	spin_unlock(&watched_lock);
	return found;
}

void papi_parking_make_way(const struct papi_set *set)
{
	/* The deadline keeps programs that park again at once from holding the caller for ever. */
	unsigned long deadline = jiffies + HZ / 10;
	struct papi_parking *parking;
	bool killed = false;

	while (!killed && time_before(jiffies, deadline) && (parking = get_one_in_the_way(set))) {
		/* If the caller is killed, the queued work does the stop. */
		killed = mutex_lock_killable(&parking->set->mutex);
		if (!killed) {
			stop_if_expired(parking);
			mutex_unlock(&parking->set->mutex);
		}
		papi_set_put(parking->set);
	}
}

struct papi_parking *papi_parking_create(struct papi_set *set)
{
	struct papi_parking *parking = kzalloc(sizeof(*parking), GFP_KERNEL_ACCOUNT);
	int err;

	if (!parking)
		return ERR_PTR(-ENOMEM);
	err = papi_buffer_alloc(&parking->buffer, set->quota, sizeof(u32));
	if (err) {
		kfree(parking);
		return ERR_PTR(err);
	}
	parking->set = set;
	INIT_WORK(&parking->stop, stop_work);
	INIT_LIST_HEAD(&parking->node);
	return parking;
}

void papi_parking_destroy(struct papi_parking *parking)
{
	if (!parking)
		return;
	cancel_work_sync(&parking->stop);
	papi_buffer_free(&parking->buffer);
	kfree(parking);
}

void papi_parking_exit(void)
{
	cancel_delayed_work_sync(&poller);
}
