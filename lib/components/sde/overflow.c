// SPDX-License-Identifier: BSD-3-Clause
/*
 * Overflow of sde events. libsde reports each increment of an armed created counter or R:CNT, and
 * the increment that reaches the threshold sends a signal to the event set's thread. Variables,
 * callbacks and groups change without a call to libsde, so a timer polls them.
 */
#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"
#include "sets/overflow.h"
#include "sde.h"
#include "base/signals.h"

/*
 * Changing @armed_sets needs the library lock and then @mutex; either lock is enough to walk the
 * list. An increment takes only @mutex, because the library lock can be held for as long as an
 * instrumented library's callback runs.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct sde_counters *armed_sets;

static void lock_armed(void)
{
	papi_signals_defer();
	pthread_mutex_lock(&mutex);
}

static void unlock_armed(void)
{
	pthread_mutex_unlock(&mutex);
	papi_signals_resume();
}

/* The first count above @count that is the counter's origin plus a multiple of the period. */
static long long next_overflow_after(const struct sde_counter *counter, long long count)
{
	unsigned long long passed = (unsigned long long)count - counter->origin;
	long long period = counter->trigger->period, due;

	if (count < counter->origin)
		return counter->origin + period;
	return __builtin_add_overflow(count, period - passed % period, &due) ? LLONG_MAX : due;
}

static void check_counter(struct sde_counters *set, struct sde_counter *counter, long long latest)
{
	if (latest < counter->due || READ_ONCE(counter->trigger->polled))
		return;
	if (READ_ONCE(set->paused) && syscall(SYS_gettid) == set->tid)
		return;
	counter->due = next_overflow_after(counter, latest);
	WRITE_ONCE(counter->site, papi_libsde->increment_site());
	/*
	 * Signal only for the first pending overflow, because the handler takes them all. The
	 * increment publishes @site, and pairs with the acquire load in papi_sde_take_sample().
	 */
	if (!__atomic_fetch_add(&counter->nr_pending, 1, __ATOMIC_ACQ_REL))
		papi_signal_send(set->tid, OVERFLOW_SIGNAL);
}

void papi_sde_check_overflow_status(uint32_t id, long long latest)
{
	int saved_errno = errno;

	lock_armed();
	for (struct sde_counters *set = armed_sets; set; set = set->next_armed) {
		for (int i = 0; i < set->counters.nr_counters; i++) {
			if (set->each[i].id == id && set->each[i].trigger)
				check_counter(set, &set->each[i], latest);
		}
	}
	unlock_armed();
	errno = saved_errno;
}

/* Have the timer poll those armed events of @set whose changes libsde does not report. */
static int poll_unincremented(struct sde_counters *set)
{
	struct sde_facts facts;
	int err = PAPI_OK;

	for (int i = 0; !err && i < set->counters.nr_counters; i++) {
		if (!set->each[i].trigger)
			continue;
		papi_libsde->get_facts(set->each[i].id, &facts);
		if (facts.shape == SDE_INTEGER)
			err = papi_trigger_poll(set->each[i].trigger);
	}
	return err;
}

int papi_sde_set_timer_for_overflow(void)
{
	int err = PAPI_OK;

	papi_lock();
	for (struct sde_counters *set = armed_sets; set && !err; set = set->next_armed)
		err = poll_unincremented(set);
	if (err)
		papi_warn("an sde event will not overflow: %s", papi_last_message());
	papi_unlock();
	return err;
}

int papi_sde_check_trigger(const struct sde_counter *counter)
{
	struct sde_facts facts;

	if (!counter->trigger)
		return PAPI_OK;
	if (counter->trigger->kind == TRIGGER_SAMPLE)
		return papi_fail(PAPI_ECMP, "the sde component cannot sample; use PAPI_overflow()");
	papi_libsde->get_facts(counter->id, &facts);
	if (facts.shape == SDE_REAL || facts.shape == SDE_POINTER)
		return papi_failf(PAPI_EINVAL, "%s is not an integer, so it cannot overflow",
				  papi_libsde->name(counter->id));
	return PAPI_OK;
}

static void arm_counter(struct sde_counter *counter)
{
	long long count = papi_libsde->arm(counter->id);
	struct sde_facts facts;

	papi_libsde->get_facts(counter->id, &facts);
	counter->origin = facts.instant ? 0 : count;
	counter->due = next_overflow_after(counter, count);
	WRITE_ONCE(counter->nr_pending, 0);
}

int papi_sde_arm(struct sde_counters *set)
{
	bool has_triggers = false;

	for (int i = 0; i < set->counters.nr_counters; i++) {
		int err = papi_sde_check_trigger(&set->each[i]);

		if (err)
			return err;
		has_triggers = has_triggers || set->each[i].trigger;
	}
	if (!has_triggers)
		return PAPI_OK;

	lock_armed();
	for (int i = 0; i < set->counters.nr_counters; i++) {
		if (set->each[i].trigger)
			arm_counter(&set->each[i]);
	}
	WRITE_ONCE(set->paused, false);
	set->armed = true;
	set->next_armed = armed_sets;
	armed_sets = set;
	unlock_armed();
	return poll_unincremented(set);
}

/* Does not take @mutex: the caller holds it, or is the only thread of a forked child. */
void papi_sde_disarm_in_child(struct sde_counters *set)
{
	struct sde_counters **link = &armed_sets;

	if (!set->armed)
		return;
	while (*link != set)
		link = &(*link)->next_armed;
	*link = set->next_armed;
	set->armed = false;
	for (int i = 0; i < set->counters.nr_counters; i++) {
		if (set->each[i].trigger)
			papi_libsde->disarm(set->each[i].id);
	}
}

void papi_sde_disarm(struct sde_counters *set)
{
	if (!set->armed)
		return;
	lock_armed();
	papi_sde_disarm_in_child(set);
	unlock_armed();
}

bool papi_sde_take_sample(struct counters *counters, PAPIX_sample_t *sample)
{
	struct sde_counters *set = sde_counters_of(counters);

	for (int i = 0; i < counters->nr_counters; i++) {
		struct sde_counter *counter = &set->each[i];

		/* Pairs with the increment in check_counter(). */
		if (!load_acquire(counter->nr_pending))
			continue;
		*sample = (PAPIX_sample_t){ .event = i,
					    .address = (uintptr_t)READ_ONCE(counter->site) };
		__atomic_fetch_sub(&counter->nr_pending, 1, __ATOMIC_ACQ_REL);
		return true;
	}
	return false;
}

void papi_sde_pause(struct counters *counters, bool paused)
{
	WRITE_ONCE(sde_counters_of(counters)->paused, paused);
}

static void after_fork_in_child(void)
{
	pthread_mutex_init(&mutex, NULL);
	papi_unlock();
}

int papi_sde_overflow_init(void)
{
	static const struct sde_hooks hooks = {
		.check_overflow = papi_sde_check_overflow_status,
		.set_timer = papi_sde_set_timer_for_overflow,
	};

	/*
	 * fork() runs the prepare handlers in reverse order of registration. libsde has registered
	 * its own already, so fork() takes the library lock before libsde's locks, as all other
	 * code does.
	 */
	errno = pthread_atfork(papi_lock, papi_unlock, after_fork_in_child);
	if (errno)
		return papi_fail_errno("pthread_atfork");
	papi_libsde->attach(&hooks);
	return PAPI_OK;
}
