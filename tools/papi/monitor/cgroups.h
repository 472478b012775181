/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Slurm's cgroups. Below the mount point, a job's is one of these:
 *
 *   cgroup v1                  cpuset/slurm[_NODE]/uid_UID/job_ID
 *   cgroup v2, up to 25.11     SLICE/[NODE_]slurmstepd.scope/job_ID
 *   cgroup v2, from 26.05      SLICE/[NODE_]slurmstepd.scope/SLUID, or as before
 *
 * Only root can make those folders. Each has a folder step_* for each running step, whose tree
 * holds one slurmstepd and the step's tasks.
 */
#ifndef PAPI_TOOL_MONITOR_CGROUPS_H
#define PAPI_TOOL_MONITOR_CGROUPS_H

#include <hwloc/bitmap.h>
#include <stdbool.h>
#include <sys/types.h>

#include "watches.h"

#define JOB_FOLDER_PREFIX "job_"
#define NO_USER ((uid_t)-1)

struct job_cgroup {
	char *path;
	bool is_v1;
};

typedef void job_cgroup_fn(void *data, const struct job_cgroup *cgroup);

/* Call @visit for each job's cgroup, and watch the folders above those. */
void for_each_job_cgroup(const char *root, struct watches *watches, job_cgroup_fn *visit,
			 void *data);

/* Find the job's CPUs. There are none if it has no process, or Slurm has yet to confine it. */
void read_job_cpus(const struct job_cgroup *cgroup, hwloc_bitmap_t cpus);
/* Has a slurmstepd of the job started any process that is still there? */
bool job_has_tasks(const struct job_cgroup *cgroup);
/* The seconds since the job began on this node, as far as its cgroup and processes tell. */
double age_of_job(const struct job_cgroup *cgroup);
/* The CPU time of the job's processes in user mode, or NaN if the kernel does not tell. */
double read_job_user_seconds(const struct job_cgroup *cgroup, const char *root);

/* Under cgroup v2, these two may need /proc. They return 0 and NO_USER if that hides the job. */
unsigned long find_job_id(const struct job_cgroup *cgroup);
uid_t find_job_user(const struct job_cgroup *cgroup);

#endif
