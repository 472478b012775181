/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc says of processes that papi did not start. */
#ifndef PAPI_TOOL_STAT_PROCESS_H
#define PAPI_TOOL_STAT_PROCESS_H

#include "process/id_list.h"

bool thread_has_exited(pid_t tid);

/* Returns the IDs of all threads of @processes. The caller frees the list's array. */
struct id_list threads_of(const struct id_list *processes);

#endif
