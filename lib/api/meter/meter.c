// SPDX-License-Identifier: BSD-3-Clause
/* The life of a meter: saying what it counts, and starting, reading and stopping it. */
#include "meter.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/lock.h"
#include "base/state.h"
#include "base/thread.h"
#include "events/component.h"
#include "groups.h"
#include "sets/discard.h"
#include "sets/fork.h"

int PAPIX_meter_create(PAPIX_meter_t **meter, unsigned int flags)
{
	int err = meter ? papi_enter_sets() : papi_fail_null();

	if (err)
		return err;
	*meter = NULL;
	if (flags & ~(PAPIX_METER_KERNEL | PAPIX_METER_PASSES | PAPIX_METER_BACKGROUND))
		err = papi_failf(PAPI_EINVAL, "the flags %#x are not all known", flags);
	else if (!(*meter = malloc(sizeof(**meter))))
		err = papi_fail_nomem();
	else
		**meter = (PAPIX_meter_t){ .plan.is_background = flags & PAPIX_METER_BACKGROUND,
					   .flags = flags,
					   .generation = papi_generation(),
					   .seconds = NAN };
	papi_unlock();
	return err;
}

static void clear_targets(PAPIX_meter_t *meter)
{
	while (meter->nr_parts)
		papi_part_release(meter, &meter->parts[--meter->nr_parts]);
	meter->has_target = meter->has_process = meter->is_running = meter->follows_starter = false;
	meter->seconds = NAN;
}

int PAPIX_meter_clear_targets(PAPIX_meter_t *meter)
{
	int err = papi_meter_check(meter);

	if (!err)
		clear_targets(meter);
	return err;
}

void PAPIX_meter_destroy(PAPIX_meter_t *meter)
{
	if (!meter)
		return;
	clear_targets(meter);
	papi_meter_plan_free(&meter->plan);
	free(meter->parts);
	free(meter);
}

/* Takes the library lock, unless it fails. */
static int begin_planning(const PAPIX_meter_t *meter, const char *name)
{
	int err = name ? papi_meter_check(meter) : papi_fail_null();

	if (!err && meter->plan.nr_passes)
		return papi_fail(
			PAPI_EISRUN,
			"add all events and metrics before the meter's first target or start");
	return err ?: papi_enter_sets();
}

/* Returns the event's position in the plan, or an error code. */
static int add_named_event(struct meter_plan *plan, const char *name)
{
	int code, result = PAPI_event_name_to_code(name, &code);

	result = result ?: papi_meter_plan_add_event(plan, name, code);
	if (result < 0 && !papi_is_transient(result))
		return papi_failf(result, "cannot count %s: %s", name, papi_last_message());
	return result;
}

static int add_group(struct meter_plan *plan, const char *group)
{
	char *members = NULL, *rest;
	int err = PAPIX_group_members(group, &members) ?: papi_groups_begin(plan, group);
	const char *name;

	for (rest = members; !err && (name = PAPIX_next_event_name(&rest));) {
		int position = add_named_event(plan, name);

		err = position < 0 ? position : papi_groups_join(plan, position);
	}
	free(members);
	return err;
}

int PAPIX_meter_add_event(PAPIX_meter_t *meter, const char *name)
{
	int result = begin_planning(meter, name);
	struct meter_plan before;

	if (result)
		return result;
	before = meter->plan;
	result = *name == '{' ? add_group(&meter->plan, name) : add_named_event(&meter->plan, name);
	if (result < 0)
		papi_meter_plan_roll_back(&meter->plan, &before);
	papi_unlock();
	return result < 0 ? result : PAPI_OK;
}

int PAPIX_meter_add_metric(PAPIX_meter_t *meter, const char *name)
{
	int err = begin_planning(meter, name);

	if (err)
		return err;
	err = papi_meter_plan_add_metrics(&meter->plan, name, NULL, NULL);
	papi_unlock();
	return err;
}

int PAPIX_meter_add_implied_metrics(PAPIX_meter_t *meter)
{
	int err = begin_planning(meter, "");

	if (err)
		return err;
	err = papi_meter_plan_add_implied_metrics(&meter->plan);
	papi_unlock();
	return err;
}

int PAPIX_meter_num_passes(PAPIX_meter_t *meter)
{
	return papi_meter_finish_plan(meter) ?: meter->plan.nr_passes;
}

int PAPIX_meter_select_pass(PAPIX_meter_t *meter, int pass)
{
	int err = papi_meter_finish_plan(meter);

	if (err)
		return err;
	if (pass < 0 || pass >= meter->plan.nr_passes)
		return papi_failf(PAPI_EINVAL, "the meter has no pass %d, only 0 to %d", pass,
				  meter->plan.nr_passes - 1);
	if (meter->has_target)
		return papi_fail(PAPI_EISRUN, "clear the meter's targets before you select a pass");
	meter->pass = pass;
	return PAPI_OK;
}

/* The counts have been taken, or are not wanted, so an error here loses nothing. */
static void stop_parts(PAPIX_meter_t *meter)
{
	struct saved_error saved;

	papi_error_save(&saved);
	for (int i = 0; i < meter->nr_parts; i++) {
		if (meter->parts[i].state == PART_OPEN)
			PAPI_stop(meter->parts[i].set, NULL);
	}
	meter->is_running = false;
	papi_error_restore(&saved);
}

static int check_process_events(const PAPIX_meter_t *meter)
{
	for (int i = 0; i < meter->plan.nr_events && !meter->has_process; i++) {
		const struct meter_event *event = &meter->plan.events[i];

		if (event->component != CPU_COMPONENT && event->scope != PAPIX_SCOPE_NODE)
			return papi_failf(
				PAPI_ECOMBO,
				"cannot count %s: it belongs to a process, and no target is one",
				event->key);
	}
	return PAPI_OK;
}

int PAPIX_meter_start(PAPIX_meter_t *meter)
{
	int err = papi_meter_check(meter);

	if (!err && meter->is_running)
		return papi_fail(PAPI_EISRUN, "the meter is running already");
	if (!err && !meter->has_target) {
		err = PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, 0, 0);
		meter->follows_starter = !err;
	}
	err = err ?: check_process_events(meter);
	if (err)
		return err;
	/*
	 * Read the clock before starting the sets, as a reading does before reading them, so that the
	 * time that many sets take cancels out.
	 */
	meter->start_nsec = papi_clock_nsec(CLOCK_MONOTONIC);
	meter->seconds = NAN;
	for (struct part *part = meter->parts; part < meter->parts + meter->nr_parts && !err;
	     part++) {
		if (meter->follows_starter && part->kind == PAPIX_TARGET_THREAD &&
		    !part->is_attached)
			part->id = papi_thread_tid();
		if (part->state == PART_OPEN)
			err = papi_part_start(part);
		else
			papi_part_release(meter, part);
	}
	meter->is_running = true;
	if (err)
		stop_parts(meter);
	return err;
}

static int check_running(const PAPIX_meter_t *meter)
{
	return papi_meter_check(meter)	 ?:
		       meter->is_running ? PAPI_OK :
					   papi_fail(PAPI_ENOTRUN, "the meter is not running");
}

/* Returns the first error of any part. */
static int take_reading(PAPIX_meter_t *meter, bool resets)
{
	long long now = papi_clock_nsec(CLOCK_MONOTONIC);
	const struct part *failed = NULL;

	for (struct part *part = meter->parts; part < meter->parts + meter->nr_parts; part++) {
		if (part->state == PART_OPEN)
			papi_part_read(meter, part, resets);
		else if (part->state == PART_REPORTED)
			papi_part_release(meter, part);
		else if (part->state == PART_ENDED && resets)
			part->state = PART_REPORTED;
		part->was_read = part->state != PART_GONE;
		failed = failed ?: part->error ? part : NULL;
	}
	meter->seconds = (double)(now - meter->start_nsec) / NSEC_PER_SEC;
	if (resets)
		meter->start_nsec = now;
	return failed ? papi_failf(failed->error, "%s",
				   failed->reason ?: PAPI_strerror(failed->error)) :
			PAPI_OK;
}

int PAPIX_meter_read(PAPIX_meter_t *meter, unsigned int flags)
{
	if (flags & ~PAPIX_METER_RESET)
		return papi_failf(PAPI_EINVAL, "the flags %#x are not all known", flags);
	return check_running(meter) ?: take_reading(meter, flags & PAPIX_METER_RESET);
}

int PAPIX_meter_stop(PAPIX_meter_t *meter)
{
	int err = check_running(meter);

	if (err)
		return err;
	err = take_reading(meter, false);
	stop_parts(meter);
	return err;
}

int PAPIX_meter_end_part(PAPIX_meter_t *meter, int index)
{
	int err = papi_meter_check(meter);
	struct part *part;

	if (err)
		return err;
	if (index < 0 || index >= meter->nr_parts || meter->parts[index].state != PART_OPEN)
		return papi_failf(PAPI_EINVAL, "the meter has no part %d, or that has ended",
				  index);
	part = &meter->parts[index];
	if (meter->is_running) {
		papi_part_read(meter, part, false);
		part->was_read = false;
	}
	papi_discard_set(&part->set);
	part->state = PART_ENDED;
	return PAPI_OK;
}
