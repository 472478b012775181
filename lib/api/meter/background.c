// SPDX-License-Identifier: BSD-3-Clause
/* Whether an event can be counted by a meter with PAPIX_METER_BACKGROUND. */
#include <sched.h>

#include "events/component.h"
#include "plan.h"
#include "sets/discard.h"
#include "sets/options.h"

/*
 * Only the back ends know which events take hardware counters, so try a real set. Any other refusal
 * than theirs is left for the meter's first target to report.
 */
int papi_meter_check_background(const struct meter_event *event)
{
	int set = PAPI_NULL, err = PAPI_create_eventset(&set);
	PAPI_option_t cpu = { .cpu = { set, (unsigned int)sched_getcpu() } };

	err = err ?: PAPI_assign_eventset_component(set, event->component);
	if (!err && event->component == CPU_COMPONENT)
		err = PAPI_set_opt(PAPI_CPU_ATTACH, &cpu) ?: PAPI_set_multiplex(set);
	err = err ?: papi_set_make_background(set) ?: PAPI_add_event(set, event->code);
	papi_discard_set(&set);
	return err == PAPI_ENOSUPP ? err : papi_transient_only(err);
}
