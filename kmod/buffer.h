/* SPDX-License-Identifier: GPL-2.0-only */
/* Zeroed memory that user space can map, charged to a user and to the memory cgroup. */
#ifndef PAPI_BUFFER_H
#define PAPI_BUFFER_H

#include <linux/types.h>

struct papi_quota;
struct vm_area_struct;

struct papi_buffer {
	void *memory;
	struct page **pages;
	size_t size; /* whole pages */
	struct papi_quota *quota;
};

int papi_buffer_alloc(struct papi_buffer *buffer, struct papi_quota *quota, u64 size);

/* The caller has checked that @vma is not longer than the buffer. */
int papi_buffer_map(const struct papi_buffer *buffer, struct vm_area_struct *vma);

/* Also accepts a zeroed struct, for a buffer that was never allocated. */
void papi_buffer_free(struct papi_buffer *buffer);

#endif
