/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The summary of a job on one node. It is a result of papi stat with the target "job", so that papi
 * report merges the nodes of a job as it merges ranks.
 */
#ifndef PAPI_TOOL_MONITOR_SUMMARY_H
#define PAPI_TOOL_MONITOR_SUMMARY_H

#include "monitor.h"

/* In the monitor: returns the summary of a job that has ended, still without its origin. */
json_t *summarise_job(struct monitor *monitor, struct monitored_job *job);

/* In Slurm's epilog: fetch the job's summary, and store it as the job's user. Returns the exit status. */
int leave_job_summary(const struct monitor_settings *settings);

#endif
