// SPDX-License-Identifier: BSD-3-Clause
/*
 * The counters of an event set of the sde component.
 *
 * An event's mode and type may be unknown until long after PAPI_start(), and a group needs a base
 * for each of its members. So libsde keeps the bases and subtracts them, and the event set code in
 * lib/sets/ treats every sde counter as a level.
 */
#include <stdlib.h>

#include "base/error.h"
#include "events/native.h"
#include "sde.h"
#include "sets/evaluate.h"

static int fail_reading(int err)
{
	if (err == PAPI_ENOMEM)
		return papi_fail_nomem();
	return papi_fail(
		err,
		"a signal handler that has interrupted libsde cannot read a recorder or a counting set");
}

static void save_reading(struct sde_reading *saved, const struct sde_reading *reading)
{
	WRITE_ONCE(saved->outcome, reading->outcome);
	WRITE_ONCE(saved->value, reading->value);
}

static int fail_lost(void)
{
	return papi_fail(
		PAPI_ECLOST,
		"an sde event lost counts: its variable or callback was unregistered, or its group changed; read it before its library shuts down");
}

/* Can the reading be used as the number that require_number() has asked for? */
static bool is_usable(const struct sde_counter *counter, const struct sde_reading *reading)
{
	bool wants_real = counter->number_flags & NUMBER_IS_DOUBLE;

	/* A zero is the same in both types. */
	return sde_has_number(reading->outcome) &&
	       (wants_real == (reading->outcome == SDE_HAS_REAL) || !reading->value);
}

static int fail_unusable(const struct sde_reading *reading)
{
	if (reading->outcome == SDE_COUNT_LOST)
		return fail_lost();
	if (reading->outcome == SDE_NO_VALUE)
		return papi_fail(
			PAPI_ENOEVNT,
			"an sde event that a derived event or a region needs is not registered");
	return papi_fail(
		PAPI_EINVAL,
		"an sde event is registered with a type that its derived event or region cannot use");
}

static int deliver_number(const struct sde_counter *counter, const struct sde_reading *reading,
			  long long *value)
{
	int err = is_usable(counter, reading) ? PAPI_OK : fail_unusable(reading);
	struct sde_reading fresh;

	if (!err)
		*value = reading->value;
	if (!err || !(counter->number_flags & NUMBER_IS_OPTIONAL))
		return err;
	*value = NO_NUMBER;
	/* A loss lasts until the next rebase. */
	if (err == PAPI_ECLOST && !papi_libsde->measure(counter->view, true, &fresh))
		papi_libsde->rebase(counter->view);
	return PAPI_OK;
}

/* Read a value that is returned to the program, as by PAPI_read() or PAPI_stop(). */
static int read_for_program(struct sde_counter *counter, long long *value)
{
	struct sde_reading reading;
	int err = papi_libsde->measure(counter->view, false, &reading);

	if (err)
		return fail_reading(err);
	save_reading(&counter->latest, &reading);
	WRITE_ONCE(counter->latest_is_peek, false);
	if (counter->needs_number)
		return deliver_number(counter, &reading, value);
	if (reading.outcome == SDE_HAS_POINTER)
		err = papi_libsde->read(counter->view, value);
	else
		*value = sde_value_or_marker(&reading);
	return err ? fail_reading(err) : PAPI_OK;
}

/*
 * Read for the library's own use: at a start, a reset, an accumulate or a tick of the overflow
 * timer. This is a peek, so libsde can rebase on the reading.
 *
 * The overflow timer compares the value with a threshold, so anything but an integer reads as 0.
 * PAPI_accum() gets the true value from sde_prepare_addend().
 */
static int read_for_library(struct sde_counter *counter, long long *value)
{
	struct sde_reading reading;
	int err = papi_libsde->measure(counter->view, true, &reading);

	if (err)
		return fail_reading(err);
	save_reading(&counter->peeked, &reading);
	save_reading(&counter->latest, &reading);
	WRITE_ONCE(counter->latest_is_peek, true);
	*value = reading.outcome == SDE_HAS_INTEGER ? reading.value : 0;
	return PAPI_OK;
}

static int sde_read(struct counters *counters, long long *out, const long long *base)
{
	struct sde_counters *set = sde_counters_of(counters);
	int err = PAPI_OK;

	for (int i = 0; !err && i < counters->nr_counters; i++)
		err = base == papi_zero_base ? read_for_library(&set->each[i], &out[i]) :
					       read_for_program(&set->each[i], &out[i]);
	return err;
}

/*
 * The reading that PAPI_accum() adds. For a running set that is @peeked, because a PAPI_read() in
 * another thread may replace @latest at any time.
 */
static struct sde_reading reading_to_add(const struct sde_counters *set, int index)
{
	const struct sde_counter *counter = &set->each[index];
	const struct sde_reading *saved =
		READ_ONCE(set->running) ? &counter->peeked : &counter->latest;

	return (struct sde_reading){ .outcome = READ_ONCE(saved->outcome),
				     .value = READ_ONCE(saved->value) };
}

static bool sde_is_double(struct counters *counters, int index)
{
	return reading_to_add(sde_counters_of(counters), index).outcome == SDE_HAS_REAL;
}

static int sde_prepare_addend(struct counters *counters, int index, long long *value)
{
	struct sde_counters *set = sde_counters_of(counters);
	const struct sde_reading reading = reading_to_add(set, index);
	struct sde_counter *counter = &set->each[index];
	enum sde_outcome summed_as = READ_ONCE(counter->summed_as);

	/*
	 * In a stopped set, *@value is already the final value, or 0 after a reset. Only -1 needs a
	 * closer look, because it may be the marker for "no value".
	 */
	if (!READ_ONCE(set->running) && !READ_ONCE(counter->latest_is_peek) && *value != -1)
		return PAPI_OK;
	if (counter->needs_number)
		return deliver_number(counter, &reading, value);
	if (reading.outcome == SDE_COUNT_LOST)
		return fail_lost();
	if (reading.value && summed_as != SDE_NO_VALUE && summed_as != reading.outcome)
		return papi_fail(
			PAPI_ECLOST,
			"an sde event changed between integer and floating point, so it has no sum; start the set again");
	if (reading.value)
		WRITE_ONCE(counter->summed_as, reading.outcome);
	*value = reading.value;
	return PAPI_OK;
}

/*
 * A derived event needs its terms as mandatory integers (@flags of 0). That is the strictest
 * requirement, so a later call for the same counter does not replace it.
 */
static void sde_require_number(struct counters *counters, int index, unsigned int flags)
{
	struct sde_counter *counter = &sde_counters_of(counters)->each[index];

	if (counter->needs_number && !counter->number_flags)
		return;
	counter->needs_number = true;
	counter->number_flags = flags;
}

static int sde_start(struct counters *counters)
{
	struct sde_counters *set = sde_counters_of(counters);
	long long value;

	WRITE_ONCE(set->running, true);
	for (int i = 0; i < counters->nr_counters; i++) {
		int err = read_for_library(&set->each[i], &value);

		if (err)
			return err;
		papi_libsde->rebase(set->each[i].view);
		WRITE_ONCE(set->each[i].summed_as, SDE_NO_VALUE);
	}
	return papi_sde_arm(set);
}

static void sde_stop(struct counters *counters)
{
	papi_sde_disarm(sde_counters_of(counters));
	WRITE_ONCE(sde_counters_of(counters)->running, false);
}

static void sde_reset(struct counters *counters)
{
	struct sde_counters *set = sde_counters_of(counters);

	for (int i = 0; i < counters->nr_counters; i++) {
		struct sde_counter *counter = &set->each[i];
		struct trigger *trigger = counter->trigger;
		bool was_integer = READ_ONCE(counter->peeked.outcome) == SDE_HAS_INTEGER;
		long long before = READ_ONCE(counter->peeked.value), now = before;

		papi_libsde->rebase(counter->view);
		/*
		 * The rebase lowers the polled value, so lower the next overflow point by as much.
		 * Otherwise each reset would delay the next overflow.
		 */
		if (trigger && READ_ONCE(trigger->polled) && was_integer &&
		    !read_for_library(counter, &now))
			trigger->next -= before - now;
	}
}

static int sde_write(struct counters *counters, const long long *values)
{
	const struct sde_counters *set = sde_counters_of(counters);
	struct sde_facts facts;

	for (int i = 0; i < counters->nr_counters; i++) {
		papi_libsde->get_facts(set->each[i].id, &facts);
		if (!facts.writable)
			return papi_fail(
				PAPI_EPERM,
				"PAPI_write() needs every event of the set to be a counter registered with PAPI_SDE_RW");
	}
	for (int i = 0; i < counters->nr_counters; i++) {
		if (papi_libsde->write(set->each[i].id, values[i]))
			return papi_fail(PAPI_ENOEVNT,
					 "an event was unregistered during the write");
	}
	return PAPI_OK;
}

static void sde_close(struct counters *counters)
{
	struct sde_counters *set = sde_counters_of(counters);

	papi_sde_disarm(set);
	for (int i = 0; i < counters->nr_counters; i++)
		papi_libsde->close(set->each[i].view);
	free(set);
}

static void sde_forget(struct counters *counters, bool close_descriptors maybe_unused)
{
	papi_sde_disarm_in_child(sde_counters_of(counters));
	sde_close(counters);
}

static const struct counters_ops sde_counters_ops = {
	.start = sde_start,
	.stop = sde_stop,
	.close = sde_close,
	.forget = sde_forget,
	.is_double = sde_is_double,
	.require_number = sde_require_number,
	.prepare_addend = sde_prepare_addend,
	.write = sde_write,
	.reset = sde_reset,
	.take_sample = papi_sde_take_sample,
	.pause = papi_sde_pause,
};

static int append(struct sde_counters *set, const struct native *native, struct trigger *trigger)
{
	struct sde_counter *counter = &set->each[set->counters.nr_counters];
	const uint32_t *id = native->encoding;
	struct sde_facts facts;

	*counter = (struct sde_counter){ .id = *id, .trigger = trigger };
	/*
	 * A stopped set whose counters are reopened keeps its final values. PAPI_accum() may add
	 * those before any new read, so sde_is_double() must know the type already.
	 */
	papi_libsde->get_facts(*id, &facts);
	counter->latest.outcome = facts.shape == SDE_REAL ? SDE_HAS_REAL : SDE_NO_VALUE;
	if (papi_libsde->open(*id, &counter->view))
		return papi_fail_nomem();
	set->is_level[set->counters.nr_counters++] = true;
	return papi_sde_check_trigger(counter);
}

int papi_sde_add(struct counters *counters, const struct native *native,
		 bool sibling_runs maybe_unused)
{
	return append(sde_counters_of(counters), native, NULL);
}

int papi_sde_open(const struct set_options *options, const struct counter_spec *specs, int nr_specs,
		  bool sibling_runs maybe_unused, struct counters **opened)
{
	struct sde_counters *set = calloc(1, sizeof(*set));
	int err = PAPI_OK;

	if (!set)
		return papi_fail_nomem();
	set->tid = options->tid;
	set->counters = (struct counters){
		.read_own = sde_read,
		.read = sde_read,
		.ops = &sde_counters_ops,
		.is_level = set->is_level,
	};
	for (int i = 0; !err && i < nr_specs; i++)
		err = append(set, specs[i].native, specs[i].trigger);
	if (err)
		sde_close(&set->counters);
	else
		*opened = &set->counters;
	return err;
}
