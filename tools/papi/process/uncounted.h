/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding work that no counter saw. The kernel removes a task's counters when the task runs a
 * program that is setuid, setgid or unreadable, or has file capabilities, and does not tell the
 * counters' owner. The kernel goes on charging the task for CPU time and page faults. So papi
 * counts the same two quantities with software events, the reference events, and the loss shows as
 * a gap between what was charged and what was counted.
 */
#ifndef PAPI_TOOL_UNCOUNTED_H
#define PAPI_TOOL_UNCOUNTED_H

#include "cpu_usage.h"

/* ":period=0" changes nothing, but lets a set hold these beside the user's own copies. */
#define REFERENCE_CLOCK "perf::TASK-CLOCK:period=0"
#define REFERENCE_FAULTS "perf::PAGE-FAULTS:period=0"
#define NR_REFERENCE_EVENTS 2

/* What the two reference events have counted. */
struct reference_counts {
	long long nanoseconds, faults;
};

struct uncounted_work {
	bool found;
	double seconds, charged_seconds; /* the uncounted CPU time, and the total CPU time */
};

/* Sample @charged before @counted, so that work done between the two does not look uncounted. */
struct uncounted_work find_uncounted_work(struct cpu_usage charged,
					  struct reference_counts counted);

/* Returns a note for the user about @work, as a new string. */
char *describe_uncounted_work(struct uncounted_work work);

#endif
