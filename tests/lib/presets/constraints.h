/* SPDX-License-Identifier: BSD-3-Clause */
/* Which of a CPU's counters can take which event, and whether a set of events fits them. */
#ifndef PAPI_TESTS_PRESETS_CONSTRAINTS_H
#define PAPI_TESTS_PRESETS_CONSTRAINTS_H

#include "terms.h"

struct constraints;

/*
 * @folder is that of vendor_lists() in inputs.sh; the other arguments are columns of the file
 * "cpus". Exits on failure. The result is valid until the next call.
 */
const struct constraints *read_constraints(const char *folder, const char *vendor_list,
					   const char *driver_table, int nr_counters);

bool events_fit(const struct constraints *constraints, const struct term *events, int nr_events);

#endif
