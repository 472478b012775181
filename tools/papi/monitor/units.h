/* SPDX-License-Identifier: BSD-3-Clause */
/* Converting the units of events and metrics to the base units that Prometheus asks for. */
#ifndef PAPI_TOOL_MONITOR_UNITS_H
#define PAPI_TOOL_MONITOR_UNITS_H

#include <stdbool.h>

/* The series of one family have the same type and, except in FAMILY_VALUE, the same dimension. */
enum family {
	FAMILY_EVENTS,
	FAMILY_BYTES,
	FAMILY_JOULES,
	FAMILY_SECONDS,
	/* The families above are counters, and those below are gauges. */
	FAMILY_PER_SECOND,
	FAMILY_BYTES_PER_SECOND,
	FAMILY_WATTS,
	FAMILY_RATIO,
	FAMILY_VALUE,
	NR_FAMILIES
};

struct base_unit {
	enum family family;
	double factor; /* from the original unit */
	char symbol[32]; /* such as "B/s"; the original unit if that is not known; may be empty */
	bool is_implied; /* by the family */
};

struct base_unit to_base_unit(const char *unit, bool is_counter);

#endif
