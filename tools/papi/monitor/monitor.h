/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The counting part of papi monitor. monitor.c keeps the sources open as the machine changes, and
 * reading.c shares their counts out to the accounts of the node, the sockets and the jobs.
 */
#ifndef PAPI_TOOL_MONITOR_MONITOR_H
#define PAPI_TOOL_MONITOR_MONITOR_H

#include "jobs.h"
#include "node.h"
#include "source.h"

struct monitored_cpu {
	struct source source;
	double user_seconds; /* since the boot, at its latest reading */
	int nr_holders; /* during a reading: the jobs that may have run on it */
};

struct monitor {
	const struct monitor_settings *settings;
	struct catalog catalog;
	struct monitored_node node;
	struct job_table jobs;

	struct monitored_cpu *cpus; /* by their numbers */
	struct source *components; /* by their indexes; that of the cpu component is empty */
	int nr_cpus, nr_components;

	struct conditions conditions; /* that the plan was made for */
	hwloc_bitmap_t planned_cpus; /* that were online then */
	bool needs_plan;
	long long released_until_nsec; /* 0 unless the monitor has let go of the module */

	long long interval_start_nsec; /* 0 before the start, unless a saved state has set it */
	struct timespec closed_at; /* by the wall clock; 0 until an interval has been closed */
};

void init_monitor(struct monitor *monitor, const struct monitor_settings *settings);
void start_monitor(struct monitor *monitor);

/* Find the jobs that have started or ended, and read their CPUs. See survey_jobs(). */
void follow_jobs(struct monitor *monitor, bool is_thorough);
/* Read every CPU, and close the interval of every account. */
void close_monitor_interval(struct monitor *monitor);
/* Call this between two intervals: reopen what has been lost, or plan anew. */
void adapt_monitor(struct monitor *monitor);
/* Close all counters, until the module has been unloaded or a minute has passed. */
void release_module(struct monitor *monitor);

/* Read all sources, only to give the next reading its starting point. */
void take_first_reading(struct monitor *monitor, long long now);
/* Read the sources of @cpus and of all other components, and add their counts to the accounts. */
void take_monitor_reading(struct monitor *monitor, hwloc_const_bitmap_t cpus, long long now);

#endif
