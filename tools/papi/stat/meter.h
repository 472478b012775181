/* SPDX-License-Identifier: BSD-3-Clause */
/* The event sets that count a plan: one for each component and each thread or CPU. */
#ifndef PAPI_TOOL_STAT_METER_H
#define PAPI_TOOL_STAT_METER_H

#include <sys/resource.h>

#include "plan.h"
#include "process.h"
#include "process/uncounted.h"

struct stat_target {
	enum {
		TARGET_COMMAND,
		TARGET_PROCESSES,
		TARGET_CPUS
	} kind;
	struct id_list processes; /* for TARGET_COMMAND, the child that awaits its exec */
	bool with_kernel;
};

struct stat_meter {
	const struct stat_plan *plan;
	struct metered_set *sets;
	int nr_sets;
	struct rlimit descriptor_limit; /* the original limit, which close_stat_meter() restores */
	/* For TARGET_PROCESSES: the reference events' sums over all threads, since the start. */
	struct reference_counts reference;
	bool may_lack_threads; /* new threads kept appearing while the sets were opened */
};

/* These two exit if an event cannot be counted. */
void open_stat_meter(struct stat_meter *meter, const struct stat_plan *plan,
		     const struct stat_target *target);
void start_stat_meter(const struct stat_meter *meter);

/*
 * Returns a new array with an object for each event of the plan, which covers the time since the
 * start or the previous call. An object whose "count" is null has an "error". Sets *@lost if a read
 * has failed.
 */
json_t *take_stat_counts(struct stat_meter *meter, bool *lost);

void close_stat_meter(struct stat_meter *meter);

#endif
