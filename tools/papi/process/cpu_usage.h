/* SPDX-License-Identifier: BSD-3-Clause */
/* The CPU time and page faults that the kernel charges to processes, independently of counters. */
#ifndef PAPI_TOOL_CPU_USAGE_H
#define PAPI_TOOL_CPU_USAGE_H

#include <sys/resource.h>

#include "id_list.h"

struct cpu_usage {
	double seconds; /* in user and kernel mode together */
	double user_seconds;
	long long faults;
	long long switches; /* context switches; /proc does not give them for a whole process */
};

struct cpu_usage usage_from_rusage(const struct rusage *usage);

/* Add @sign, which is 1 or -1, times @term to @sum. */
void add_usage(struct cpu_usage *sum, struct cpu_usage term, int sign);

/*
 * Returns the usage of process @pid so far, with times rounded down to clock ticks, or zeros if the
 * process is gone. @with_descendants adds both its existing and its reaped descendants.
 */
struct cpu_usage usage_of_process(pid_t pid, bool with_descendants);

/* Add the children of @pid to @children. Returns false if /proc does not list them. */
bool list_children(pid_t pid, struct id_list *children);

#endif
