/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding work that no counter saw. The kernel removes a task's counters when it runs a program
 * that is setuid, setgid or unreadable, or has file capabilities, and does not tell their owner.
 * It goes on charging the task for CPU time and page faults, so the loss shows as a difference
 * between what was charged and what two software events counted.
 */
#ifndef PAPI_TOOL_UNCOUNTED_H
#define PAPI_TOOL_UNCOUNTED_H

#include "cpu_usage.h"

/* The modifier sets these apart from the same events in a user's own list. */
#define WITNESS_CLOCK "perf::TASK-CLOCK:period=0"
#define WITNESS_FAULTS "perf::PAGE-FAULTS:period=0"
#define NR_WITNESS_EVENTS 2

/* What those two events have counted. */
struct witness_counts {
	long long nanoseconds, faults;
};

struct uncounted_work {
	bool found;
	double seconds, charged_seconds; /* the CPU time that was missed, and all of it */
};

/* Read @charged before @counted, so that a process that runs on in between raises no alarm. */
struct uncounted_work find_uncounted_work(struct cpu_usage charged, struct witness_counts counted);

/* A sentence for the user, as a new string. */
char *describe_uncounted_work(struct uncounted_work work);

#endif
