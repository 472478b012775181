/* SPDX-License-Identifier: BSD-3-Clause */
/* What papi record is to sample, as its command line says, and the defaults for the rest. */
#ifndef PAPI_RECORD_SETTINGS_H
#define PAPI_RECORD_SETTINGS_H

#include "profile/format.h"
#include "tool.h"

/* A member that is 0 or NULL selects the default. */
struct settings {
	const char *events[MAX_EVENTS];
	int nr_events;
	int periods[MAX_EVENTS];
	int nr_periods; /* 0, 1 for all events, or one for each */
	int rate, buffer, stack_size;
	enum unwinding unwinding;
	bool samples_memory, with_kernel, avoids_precision;
};

/* Returns how to sample @event, which is at @position among the events. */
PAPIX_sampling_t choose_sampling(const struct settings *settings, const PAPI_event_info_t *event,
				 int position);
PAPIX_stream_options_t choose_stream_options(const struct settings *settings);

#endif
