/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc says of a process. */
#ifndef PAPI_RECORD_MAPS_H
#define PAPI_RECORD_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
	uint64_t start, end, offset, inode;
	char *name; /* a path, a name in brackets, or empty */
	bool is_deleted;
	struct object *object; /* NULL until a sample needs it */
};

/* The executable mappings, in the order of their addresses. */
struct maps {
	struct mapping *mappings;
	size_t count;
};

/* Returns false if the thread is gone, or its memory is. */
bool read_maps(pid_t tid, struct maps *maps);
void free_maps(struct maps *maps);
struct mapping *find_mapping(const struct maps *maps, uint64_t address);

/* What tells a process from a later one with its pid. */
struct identity {
	char name[64];
	unsigned long long start_time;
};

bool read_identity(pid_t pid, struct identity *identity);

/* Exit unless /proc is there, and has the pids that we know. */
void check_proc(void);

#endif
