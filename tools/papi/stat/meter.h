/* SPDX-License-Identifier: BSD-3-Clause */
/* The event sets that count a plan: one for each component and each thread or CPU. */
#ifndef PAPI_TOOL_STAT_METER_H
#define PAPI_TOOL_STAT_METER_H

#include <sys/resource.h>

#include "plan.h"
#include "process.h"
#include "process/uncounted.h"

#define NO_MEMBER (-1)
#define NO_PART (-1)
#define PLACE_SIZE 24

/* What the counts of the CPU component are shown for, besides their total. */
enum breakdown {
	PER_NOTHING,
	PER_THREAD,
	PER_CPU,
	PER_SOCKET
};

struct stat_target {
	enum {
		TARGET_COMMAND,
		TARGET_PROCESSES,
		TARGET_CPUS
	} kind;
	struct id_list processes; /* for TARGET_COMMAND, the child that awaits its exec */
	struct id_list cpus; /* for TARGET_CPUS; empty for all that are online */
	enum breakdown breakdown;
	bool with_kernel;
};

/*
 * One event set. It holds the plan's events of one component, in the plan's order, and then any
 * reference events (see uncounted.h) that the plan does not have already.
 */
struct metered_set {
	int handle, component;
	int clock, faults; /* the positions of the reference events in the set, or NO_MEMBER */
	int part; /* an index into stat_meter.parts, or NO_PART */
	char place[PLACE_SIZE]; /* such as "CPU 3"; empty if the component has only this set */
	long long *earlier; /* the previous values, if the set has node-wide running totals */
};

/* One thread, CPU or socket of a breakdown. */
struct metered_part {
	pid_t tid, pid;
	char name[THREAD_NAME_SIZE];
	int cpu, socket;
	/* For each event, what a thread had counted when it exited; NULL once that is reported. */
	struct event_total *last_counts;
};

struct stat_meter {
	const struct stat_plan *plan;
	struct stat_target target;
	struct metered_set *sets;
	struct metered_part *parts;
	int nr_sets, nr_parts;
	struct rlimit descriptor_limit; /* the original limit, which close_stat_meter() restores */
	/* For TARGET_PROCESSES: the reference events' sums over all threads, since the start. */
	struct reference_counts reference;
	bool may_lack_threads; /* new threads kept appearing while the sets were opened */
	bool has_failed; /* a count is missing because of an error */
};

/* These two exit if an event cannot be counted. */
void open_stat_meter(struct stat_meter *meter, const struct stat_plan *plan,
		     const struct stat_target *target);
void start_stat_meter(const struct stat_meter *meter);
void close_stat_meter(struct stat_meter *meter);

/*
 * With PER_THREAD, a command's threads do not inherit sets. Call meter_new_thread() before a new
 * thread runs; a failure becomes the error of that thread's counts. Call meter_exited_thread()
 * before a thread is reaped, to keep its counts and free its sets.
 */
void meter_new_thread(struct stat_meter *meter, pid_t tid);
void meter_exited_thread(struct stat_meter *meter, pid_t tid);

#endif
