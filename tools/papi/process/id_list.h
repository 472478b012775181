/* SPDX-License-Identifier: BSD-3-Clause */
/* A set of process or thread IDs, or of CPU numbers. */
#ifndef PAPI_TOOL_ID_LIST_H
#define PAPI_TOOL_ID_LIST_H

#include <stdbool.h>
#include <sys/types.h>

/* The IDs are in ascending order, each at most once. Start zeroed, and free @ids at the end. */
struct id_list {
	pid_t *ids;
	int count;
};

bool id_list_has(const struct id_list *list, pid_t id);
void id_list_add(struct id_list *list, pid_t id);

#endif
