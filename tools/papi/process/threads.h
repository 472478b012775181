/* SPDX-License-Identifier: BSD-3-Clause */
/* Listing the threads of a running process. */
#ifndef PAPI_TOOL_THREADS_H
#define PAPI_TOOL_THREADS_H

#include "id_list.h"

/* The list is empty if the process is gone. The caller frees its array. */
struct id_list threads_of(pid_t pid);

#endif
