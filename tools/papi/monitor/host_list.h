/* SPDX-License-Identifier: BSD-3-Clause */
/* Slurm's lists of nodes, such as "login,n[08-11,15],rack[1-2]n[1-4]". */
#ifndef PAPI_TOOL_MONITOR_HOST_LIST_H
#define PAPI_TOOL_MONITOR_HOST_LIST_H

/* Returns the position of @host in @list and sets *@count; or -1 if it is missing, or @list is bad. */
long find_in_host_list(const char *list, const char *host, long *count);

#endif
