/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The node's jobs, and the CPUs that each holds. A change takes three steps: survey_jobs() finds
 * it, the monitor reads the CPUs in question for their old holders, and settle_jobs() applies it.
 */
#ifndef PAPI_TOOL_MONITOR_JOBS_H
#define PAPI_TOOL_MONITOR_JOBS_H

#include "account.h"
#include "cgroups.h"
#include "settings.h"

struct monitored_job {
	char *folder; /* the name of its cgroup */
	char *id; /* NULL until the job first holds CPUs. Only such a job is exported */
	char *user; /* NULL until it is known */
	struct job_cgroup cgroup;
	struct account account; /* keeps the CPUs that the job held last */
	bool is_running; /* it holds the CPUs of @account */
	bool is_summarised; /* its epilog has run */
	long long since_nsec; /* when @is_running last changed */
	long long next_search_nsec; /* when to look for @user again */

	/* The results of the latest survey. */
	bool is_present;
	bool is_late; /* the job is starting, and already has tasks whose work was not counted */
	bool has_grown; /* it has got a CPU at an unknown time, so the next reading is not its own */
	hwloc_bitmap_t next_cpus;

	int nr_shared; /* of its CPUs, those that another job held too at the latest reading */
	bool was_shared;

	/*
	 * The time in user mode of the job's own processes, and of all processes on its CPUs. Both
	 * grow only at the end of an interval, and only if the first is known then.
	 */
	double own_seconds, all_seconds;
	double own_base; /* the cgroup's time at the start of the open interval; NaN if not known */
	double open_all_seconds;
	double unchecked_seconds; /* of all processes, in intervals for which the first is not known */
};

struct job_table {
	const struct monitor_settings *settings;
	const struct monitored_node *node;
	struct watches watches;
	struct monitored_job **jobs;
	int count;
};

void init_job_table(struct job_table *table, const struct monitor_settings *settings,
		    const struct monitored_node *node);
/* Returns the latest job that has held CPUs, and whose cgroup has this name; or NULL. */
struct monitored_job *find_counted_job(const struct job_table *table, const char *folder);
struct monitored_job *add_job(struct job_table *table, const char *folder);
void set_job_user(struct monitored_job *job, uid_t user);

/*
 * Store in @changed the CPUs of each job that is starting, ending or changing. Unless the survey
 * @is_thorough, a running job is taken to be unchanged as long as its cgroup exists.
 */
void survey_jobs(struct job_table *table, bool is_thorough, hwloc_bitmap_t changed);
void settle_jobs(struct job_table *table, long long now);
/* Does a job have a cgroup but no CPUs? inotify does not report the moment at which it gets them. */
bool has_waiting_job(const struct job_table *table);

/* Close the interval of every job, and forget the jobs that are no longer needed. */
void close_job_intervals(struct job_table *table, const struct catalog *catalog, long long now);
bool is_job_exported(const struct job_table *table, const struct monitored_job *job, long long now);

#endif
