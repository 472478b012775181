// SPDX-License-Identifier: BSD-3-Clause
/* Starting, reading and freeing one event set of a meter, and the meter's checks of its state. */
#include <stdlib.h>
#include <string.h>

#include "base/state.h"
#include "base/thread.h"
#include "events/component.h"
#include "groups.h"
#include "meter.h"
#include "sets/discard.h"

int papi_meter_check(const PAPIX_meter_t *meter)
{
	if (!meter)
		return papi_fail_null();
	if (meter->generation != papi_generation())
		return papi_fail(
			PAPI_ENOEVST,
			"the meter was created before a shutdown or a fork; create another");
	return PAPI_OK;
}

int papi_meter_finish_plan(PAPIX_meter_t *meter)
{
	int err = papi_meter_check(meter);

	if (err || meter->plan.nr_passes)
		return err;
	if (!meter->plan.nr_events)
		return papi_fail(PAPI_EINVAL,
				 "the meter has nothing to count; add an event or a metric");
	return papi_groups_arrange(&meter->plan, meter->flags & PAPIX_METER_PASSES ?
							 TURNS_IN_PASSES :
							 TURNS_WITH_COPIES);
}

int papi_part_start(struct part *part)
{
	int err = PAPI_OK;

	if (part->kind == PAPIX_TARGET_THREAD && !part->is_attached &&
	    part->id != papi_thread_tid()) {
		err = PAPI_attach(part->set, part->id);
		part->is_attached = !err;
	}
	err = err ?: PAPI_start(part->set);
	part->was_read = false;
	if (!err && part->earlier)
		err = PAPIX_read_with_coverage(part->set, part->earlier, part->coverage);
	return err;
}

static void subtract_earlier(const struct meter_plan *plan, struct part *part, bool resets)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct meter_event *event = &plan->events[i];

		if (event->component != part->component || !event->is_total)
			continue;
		part->values[event->member] -= part->earlier[event->member];
		part->earlier[event->member] += resets ? part->values[event->member] : 0;
	}
}

void papi_part_read(const PAPIX_meter_t *meter, struct part *part, bool resets)
{
	memset(part->values, 0, part->nr_members * sizeof(*part->values));
	part->error = resets ? PAPIX_accum_with_coverage(part->set, part->values, part->coverage) :
			       PAPIX_read_with_coverage(part->set, part->values, part->coverage);
	free(part->reason);
	part->reason = part->error ? strdup(papi_last_message()) : NULL;
	if (!part->error && part->component == CPU_COMPONENT)
		papi_groups_align(&meter->plan, part->values, part->coverage);
	if (!part->error && part->earlier)
		subtract_earlier(&meter->plan, part, resets);
}

void papi_part_release(const PAPIX_meter_t *meter, struct part *part)
{
	if (meter->generation == papi_generation())
		papi_discard_set(&part->set);
	free(part->values);
	free(part->reason);
	*part = (struct part){ part->kind, part->id, .set = PAPI_NULL, .state = PART_GONE };
}
