/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading a process's executable mappings, name and start time from /proc. */
#ifndef PAPI_RECORD_MAPS_H
#define PAPI_RECORD_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
	uint64_t start, end, offset, inode;
	char *name; /* a path, a name in brackets such as [vdso], or empty */
	bool is_deleted;
	struct object *object; /* identified when the first sample falls in the mapping */
};

/* The executable mappings of a process, sorted by address. */
struct maps {
	struct mapping *mappings;
	size_t count;
};

/* Returns false if thread @tid no longer exists, or has released its memory while exiting. */
bool read_maps(pid_t tid, struct maps *maps);
void free_maps(struct maps *maps);
struct mapping *find_mapping(const struct maps *maps, uint64_t address);

/* A change of name suggests an exec. A change of start time means that the pid was reused. */
struct identity {
	char name[64];
	unsigned long long start_time;
};

bool read_identity(pid_t pid, struct identity *identity);

/* Exit unless /proc is mounted and belongs to this process's pid namespace. */
void check_proc(void);

#endif
