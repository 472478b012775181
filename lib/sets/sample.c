// SPDX-License-Identifier: BSD-3-Clause
/* PAPIX_sample(), and the calls that fetch a set's samples and their totals. */
#include <stdlib.h>

#include "base/error.h"
#include "build_counters.h"
#include "base/lock.h"
#include "sample.h"
#include "sized_struct.h"
#include "trigger.h"

#define DEFAULT_CAPACITY 4096
#define KNOWN_FLAGS \
	(PAPIX_SAMPLING_REQUIRE_PRECISION | PAPIX_SAMPLING_SHARE_CAPACITY | PAPIX_SAMPLING_RATE)

/* The structs' sizes in the first release, which are the smallest that a caller may pass. */
#define FIRST_SAMPLING_SIZE SIZE_UP_TO(PAPIX_sampling_t, wakeup)
#define FIRST_SAMPLE_SIZE SIZE_UP_TO(PAPIX_sample_t, data_source)
#define FIRST_TOTALS_SIZE SIZE_UP_TO(PAPIX_sample_totals_t, throttles)

int papi_set_armed_member(const struct eventset *set, int counter)
{
	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].trigger && set->members[i].counters[0] == counter)
			return i;
	}
	return -1;
}

bool papi_set_take_sample(struct eventset *set, PAPIX_sample_t *sample)
{
	struct counters *counters = set->counters;
	bool taken = false;

	/* A try-lock, as a signal handler cannot wait. The acquire pairs with the clear below. */
	if (!counters || !counters->ops->take_sample ||
	    __atomic_test_and_set(&set->overflow.taking_samples, __ATOMIC_ACQUIRE))
		return false;
	while (!taken && counters->ops->take_sample(counters, sample)) {
		sample->event = papi_set_armed_member(set, sample->event);
		taken = sample->event >= 0;
	}
	__atomic_clear(&set->overflow.taking_samples, __ATOMIC_RELEASE);
	return taken;
}

static int check_sampling(const PAPIX_sampling_t *sampling, size_t size)
{
	int err = papi_check_input(sampling, size, FIRST_SAMPLING_SIZE, sizeof(*sampling));

	if (err)
		return err;
	if (sampling->flags & ~KNOWN_FLAGS)
		return papi_fail(PAPI_EINVAL, "unknown sampling flags");
	if (sampling->precision < PAPIX_PRECISION_NONE ||
	    sampling->precision > PAPIX_PRECISION_EXACT)
		return papi_fail(PAPI_EINVAL, "the precision must be one of PAPIX_PRECISION_*");
	if (sampling->capacity > MAX_SAMPLE_CAPACITY ||
	    sampling->wakeup > (sampling->capacity ?: DEFAULT_CAPACITY))
		return papi_failf(
			PAPI_EINVAL,
			"the capacity may be at most %u, and the wakeup at most the capacity",
			MAX_SAMPLE_CAPACITY);
	return PAPI_OK;
}

static int arm(struct eventset *set, int event_code, const PAPIX_sampling_t *sampling,
	       int precision)
{
	struct trigger *trigger = malloc(sizeof(*trigger));

	if (!trigger)
		return papi_fail_nomem();
	*trigger = (struct trigger){
		.kind = TRIGGER_SAMPLE,
		.period = sampling->period,
		.is_rate = sampling->flags & PAPIX_SAMPLING_RATE,
		.precision = precision,
		.precision_required = sampling->flags & PAPIX_SAMPLING_REQUIRE_PRECISION,
		.capacity = sampling->capacity ?: DEFAULT_CAPACITY,
		.wakeup = sampling->wakeup ?: 1,
		.shares_capacity = sampling->flags & PAPIX_SAMPLING_SHARE_CAPACITY,
	};
	return papi_set_arm(set, event_code, trigger);
}

/*
 * A precision may need hardware that another event of the set has: the highest needs counter 0 on
 * Sapphire Rapids, and a core has only one IBS sampler. A mere wish then settles for less.
 */
static int arm_precisely(struct eventset *set, int event_code, const PAPIX_sampling_t *sampling)
{
	bool is_wish = !(sampling->flags & PAPIX_SAMPLING_REQUIRE_PRECISION);
	int precision = sampling->precision, err;
	struct saved_error before;

	papi_error_save(&before);
	while ((err = arm(set, event_code, sampling, precision)) == PAPI_ECNFLCT && is_wish &&
	       precision--)
		papi_error_restore(&before);
	return err;
}

int PAPIX_sample(int handle, int event_code, PAPIX_sampling_t *sampling, size_t size)
{
	struct eventset *set;
	int err = check_sampling(sampling, size) ?: papi_set_begin_change(handle, &set);

	if (err)
		return err;
	err = arm_precisely(set, event_code, sampling);
	if (!err && sampling->period)
		sampling->precision =
			papi_set_find(set, event_code, PAPI_EBUG)->trigger->precision_obtained;
	return papi_set_end_change(set, err);
}

static int check_sampled(const struct eventset *set)
{
	if (papi_set_has_trigger(set, TRIGGER_SAMPLE))
		return PAPI_OK;
	return papi_fail(PAPI_EINVAL, "no event of the set is sampled; call PAPIX_sample() first");
}

static int check_own_queue(const struct eventset *set)
{
	if (set->options.stream)
		return papi_fail(
			PAPI_EINVAL,
			"the set's samples go to a stream; use PAPIX_stream_fd() and PAPIX_read_records()");
	return check_sampled(set);
}

int PAPIX_sample_fd(int handle)
{
	struct eventset *set;
	int result = papi_set_enter(handle, &set);

	if (result)
		return result;
	result = check_own_queue(set);
	if (!result && !set->counters) {
		papi_handle_unpublish(handle);
		result = papi_set_rebuild(set);
		papi_handle_publish(handle, set);
	}
	if (!result)
		result = set->counters->ops->sample_fd(set->counters);
	papi_unlock();
	return result;
}

int PAPIX_read_samples(int handle, PAPIX_sample_t *samples, size_t size, int max)
{
	int count = 0, err = papi_check_size(samples, size, FIRST_SAMPLE_SIZE);
	struct eventset *set;
	PAPIX_sample_t sample;

	if (err)
		return err;
	if (max < 1)
		return papi_fail(PAPI_EINVAL,
				 "the array of samples must have at least one element");
	set = papi_handle_get(handle);
	if (!set)
		return PAPI_ENOEVST;
	err = check_own_queue(set);
	while (!err && count < max && papi_set_take_sample(set, &sample))
		papi_copy_out((char *)samples + count++ * size, size, &sample, sizeof(sample));
	papi_handle_put(handle);
	return err ?: count;
}

int PAPIX_get_sample_totals(int handle, PAPIX_sample_totals_t *totals, size_t size)
{
	PAPIX_sample_totals_t ours = { 0 };
	struct eventset *set;
	int err = papi_check_size(totals, size, FIRST_TOTALS_SIZE) ?: papi_set_enter(handle, &set);

	if (err)
		return err;
	if (!set->layout.has_triggers)
		err = check_sampled(set);
	if (!err && set->counters && set->counters->ops->sample_totals)
		err = set->counters->ops->sample_totals(set->counters, &ours);
	if (!err)
		papi_copy_out(totals, size, &ours, sizeof(ours));
	papi_unlock();
	return err;
}
