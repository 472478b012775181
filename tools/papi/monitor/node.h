/* SPDX-License-Identifier: BSD-3-Clause */
/* What the monitor learns about its node from /sys, /proc and /dev/papi. */
#ifndef PAPI_TOOL_MONITOR_NODE_H
#define PAPI_TOOL_MONITOR_NODE_H

#include "account.h"

/* What decides which events can be counted. If any of this changes, the monitor plans anew. */
struct conditions {
	unsigned long long module; /* see loaded_module() */
	long long rights; /* PAPI_RIGHT_*, or -1 if the monitor cannot open the device */
	int nr_pmus;
	bool has_nmi_watchdog;
};

/* Read a list such as "0-3,8" from a file. Returns false, and empties @cpus, if there is none. */
bool read_cpu_list(const char *directory, const char *name, hwloc_bitmap_t cpus);

/* Find the online CPUs and their sockets. */
void update_node(struct monitored_node *node);
/* Returns the socket with this ID, which is added if it is new. */
struct monitored_socket *socket_with_id(struct monitored_node *node, int id);
/* Returns the socket's first online CPU, or -1. */
int first_cpu_of(const struct monitored_node *node, const struct monitored_socket *socket);
/* Are the online ones of @cpus the whole node, or whole sockets? */
enum reach reach_of_cpus(const struct monitored_node *node, hwloc_const_bitmap_t cpus);

/* Store how long each online CPU below @nr_cpus has run in user mode since the boot. */
void read_user_seconds(double *seconds, int nr_cpus);

/* Returns a number that differs for each load of the module, or 0 without the module. */
unsigned long long loaded_module(void);
struct conditions present_conditions(void);
bool are_same_conditions(const struct conditions *a, const struct conditions *b);

#endif
