/* SPDX-License-Identifier: BSD-3-Clause */
/* Aiming the meter at the command, the processes or the CPUs, for one run of papi stat. */
#ifndef PAPI_TOOL_STAT_TARGETS_H
#define PAPI_TOOL_STAT_TARGETS_H

#include <sys/resource.h>

#include "plan.h"
#include "process.h"
#include "process/uncounted.h"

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

/* One thread, CPU or socket of a breakdown. */
struct stat_part {
	pid_t tid, pid;
	char name[THREAD_NAME_SIZE];
	int cpu, socket;
	int *sources, nr_sources; /* the meter's parts that count it: none if it has an @error */
	char *error; /* why a thread could not be counted; NULL once a reading has reported that */
};

struct stat_targets {
	struct stat_plan *plan;
	struct stat_target target;
	struct stat_part *parts;
	int nr_parts;
	int nr_sources; /* how many of the meter's parts have been looked at */
	struct rlimit
		descriptor_limit; /* the original limit, which close_stat_targets() restores */
	/* For TARGET_PROCESSES: the reference events' sums over all threads, since the start. */
	struct reference_counts reference;
	bool may_lack_threads; /* new threads kept appearing while the sets were opened */
	bool has_failed; /* a count is missing because of an error */
};

/* These two exit if an event cannot be counted. */
void open_stat_targets(struct stat_targets *targets, struct stat_plan *plan,
		       const struct stat_target *target);
void start_stat_targets(const struct stat_targets *targets);
void close_stat_targets(struct stat_targets *targets);

/* The meter's part number @index. */
PAPIX_part_t stat_source(const struct stat_targets *targets, int index);
/* False for a thread that has exited, or that could not be counted. */
bool is_being_counted(const struct stat_targets *targets, const struct stat_part *part);

/*
 * With PER_THREAD, a command's threads do not inherit sets. Call count_new_thread() before a new
 * thread runs; a failure becomes the error of that thread's counts. Call count_exited_thread()
 * before a thread is reaped, to keep its counts and free its sets.
 */
void count_new_thread(struct stat_targets *targets, pid_t tid);
void count_exited_thread(struct stat_targets *targets, pid_t tid);

#endif
