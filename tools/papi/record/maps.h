/* SPDX-License-Identifier: BSD-3-Clause */
/* The memory mappings of one process. */
#ifndef PAPI_RECORD_MAPS_H
#define PAPI_RECORD_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
	uint64_t start, end, offset, inode;
	const char *name; /* a path, a name in brackets such as [vdso], or empty; never freed */
	bool is_executable;
	long long time; /* when it was made, on CLOCK_MONOTONIC; 0 if that is not known */

	/* These are looked up when a sample first needs them. */
	struct object *object;
	int data; /* its index among the recording's data objects, plus 1 */
};

/* Sorted by address, without overlaps. A zeroed struct is empty. */
struct maps {
	struct mapping *mappings;
	size_t count;
};

/* Add @mapping, with a copy of its name, in the place of whatever had its addresses. */
void add_mapping(struct maps *maps, struct mapping mapping);
/* The result is valid until the next add_mapping(). Returns NULL if nothing has @address. */
struct mapping *find_mapping(const struct maps *maps, uint64_t address);
/* Returns the index of the first mapping that ends after @address, or the count. */
size_t first_mapping_from(const struct maps *maps, uint64_t address);
struct maps copy_maps(const struct maps *maps);

/* Add the mappings that /proc lists for thread @tid: the executable ones, or with @with_data all. */
void read_maps(pid_t tid, struct maps *maps, bool with_data);

/* Exit unless /proc is mounted and belongs to this process's pid namespace. */
void check_proc(void);

#endif
