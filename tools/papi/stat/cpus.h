/* SPDX-License-Identifier: BSD-3-Clause */
/* The CPUs that papi stat -a and -C count. */
#ifndef PAPI_TOOL_STAT_CPUS_H
#define PAPI_TOOL_STAT_CPUS_H

#include "process/id_list.h"

/* Add to @cpus those of @text, a list such as "0-3,8". Exits if it is bad. */
void parse_cpu_list(struct id_list *cpus, const char *text);

/* Returns the number of the socket of an online CPU, or 0 if the kernel does not say. */
int socket_of_cpu(int cpu);

#endif
