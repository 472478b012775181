/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc says of the threads that papi stat counts. */
#ifndef PAPI_TOOL_STAT_PROCESS_H
#define PAPI_TOOL_STAT_PROCESS_H

#include "process/id_list.h"

#define THREAD_NAME_SIZE 16

bool thread_has_exited(pid_t tid);
/* Leaves @name as it is if the thread is gone. */
void read_thread_name(pid_t tid, char name[THREAD_NAME_SIZE]);

#endif
