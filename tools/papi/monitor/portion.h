/* SPDX-License-Identifier: BSD-3-Clause */
/* A portion is what one or more counters saw, with the times that tell how much they have missed. */
#ifndef PAPI_TOOL_MONITOR_PORTION_H
#define PAPI_TOOL_MONITOR_PORTION_H

#include <stdbool.h>

/* The times are sums over the counters. */
struct portion {
	double count; /* never scaled up. For a level, the reading at the end */
	long long wanted_nsec, counted_nsec;
	/* For the counters of CPUs: the CPUs' time in user mode, and the part that may be uncounted. */
	long long busy_nsec, missed_busy_nsec;
};

/* Give the portion of one counter its CPU's busy time. @takes_turns says that it is multiplexed. */
void weigh_portion(struct portion *portion, long long busy_nsec, bool takes_turns);
/* The same times, all of them missed. */
struct portion as_missed(const struct portion *portion);
void add_portion_times(struct portion *sum, const struct portion *portion);
double coverage_of_portion(const struct portion *portion);

#endif
