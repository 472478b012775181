/* SPDX-License-Identifier: GPL-2.0-only */
/* mmap() of a set's buffers. Runs under mmap_lock, and so may not take the set's mutex. */
#ifndef PAPI_MAPPING_H
#define PAPI_MAPPING_H

struct papi_set;
struct vm_area_struct;

int papi_mapping_create(struct papi_set *set, struct vm_area_struct *vma);

#endif
