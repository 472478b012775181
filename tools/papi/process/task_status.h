/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc/TID/status and /proc/TID/stat say of a thread. */
#ifndef PAPI_TOOL_TASK_STATUS_H
#define PAPI_TOOL_TASK_STATUS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task_status {
	bool exited;
	pid_t process; /* 0 if the thread is gone */
	long nr_threads;
	id_t saved_uid, saved_gid;
};

struct task_status read_task_status(pid_t tid);

/* Store the field @number of /proc/@tid/stat, counted from 1. Returns false if the thread is gone. */
bool read_stat_field(pid_t tid, int number, uint64_t *value);

/* Returns the ID of the process that thread @tid belongs to, or 0 if that process has exited. */
pid_t live_process_of(pid_t tid);

#endif
