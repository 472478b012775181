/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A set of kernel code. It consists of subsets, each a struct papi_set: a single one if it counts a
 * task, and otherwise one for each CPU.
 */
#ifndef PAPI_KERNEL_SET_H
#define PAPI_KERNEL_SET_H

#include <linux/mutex.h>
#include <linux/papi_kernel.h>

#define PAPI_NAME_SIZE 64

struct papi_kset_subset {
	struct papi_set *set; /* NULL for a CPU that was offline */
	/* The readings at the last start. */
	u64 base[PAPI_KSET_MAX_EVENTS];
};

struct papi_kset {
	struct mutex mutex; /* serialises starts, stops and reads; taken before a subset's mutex */
	struct task_struct *task;
	/* lets a kernel region notice that the set was stopped between its two reads */
	u32 nr_stops;
	u32 nr_events;
	struct {
		char name[PAPI_NAME_SIZE];
		u32 type;
		u64 config;
	} events[PAPI_KSET_MAX_EVENTS];
	u32 nr_subsets;
	struct papi_kset_subset subsets[];
};

#endif
