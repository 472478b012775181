/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hardware counters for kernel code. Build against papi.ko's Module.symvers.
 * Functions may sleep unless they say otherwise, and return 0 or a negative
 * errno, with the meanings in <linux/papi.h>.
 */
#ifndef _LINUX_PAPI_KERNEL_H
#define _LINUX_PAPI_KERNEL_H

#include <linux/papi.h>
#include <linux/types.h>

#define PAPI_KSET_MAX_EVENTS 8

struct papi_kset;
struct papi_region;
struct task_struct;

/**
 * struct papi_kevent - an event to count
 * @name: the event's name in the output of "papi kernel"; the string is copied
 * @type: the PMU, as in struct perf_event_attr
 * @modes: any of PAPI_ADD_USER, PAPI_ADD_KERNEL and PAPI_ADD_HYPERVISOR
 * @config: the event, as in struct perf_event_attr
 * @config1: as in struct perf_event_attr
 * @config2: as in struct perf_event_attr
 * @reserved: must be 0
 */
struct papi_kevent {
	const char *name;
	u32 type;
	u32 modes;
	u64 config;
	u64 config1;
	u64 config2;
	u64 reserved[3];
};

/* Use papi_kset_create() or papi_kset_create_percpu() instead. */
struct papi_kset *__papi_kset_create(struct task_struct *task, const struct papi_kevent *events,
				     unsigned int nr_events, const char *module);

/*
 * Create a stopped set that counts @task, or each CPU that is online now; or return an ERR_PTR. The
 * counters are pinned. Those of a per-CPU set can evict the counters of any thread.
 */
#define papi_kset_create(task, events, nr_events) \
	__papi_kset_create(task, events, nr_events, KBUILD_MODNAME)
#define papi_kset_create_percpu(events, nr_events) \
	__papi_kset_create(NULL, events, nr_events, KBUILD_MODNAME)

/* The set's regions must have been destroyed, and no call on the set be under way. Accepts NULL. */
void papi_kset_destroy(struct papi_kset *kset);

/* Counts begin at 0 with each start. */
int papi_kset_start(struct papi_kset *kset);
int papi_kset_stop(struct papi_kset *kset);

/*
 * Stores one count for each event, summed over the CPUs of a per-CPU set. Returns -ENODATA if
 * counts were lost since the start, or if a CPU is online that a per-CPU set does not count.
 */
int papi_kset_read(struct papi_kset *kset, u64 *counts);

/**
 * papi_kset_read_local() - read the current task's or the current CPU's counts
 * @kset: a running set of hardware events
 * @counts: one for each event
 *
 * Context: any, NMI included. Takes no lock and never waits.
 * Return: 0; -ESRCH or -ENODEV if the set does not count this task or CPU;
 * -EOPNOTSUPP if this kernel or processor has no direct reads; -EAGAIN if a
 * counter is not on the PMU at this instant: the counter is stopped, is evicted,
 * is being moved by the interrupted code, or is not of a hardware event.
 */
int papi_kset_read_local(struct papi_kset *kset, u64 *counts);

/* The state of one pass, from papi_region_begin() to papi_region_end(); keep it on the stack. */
struct papi_region_mark {
	u64 opaque[PAPI_KSET_MAX_EVENTS + 2];
};

/*
 * Creates a kernel region: named totals of @kset's counts over the passes through a stretch of
 * code, which "papi kernel" lists. Returns an ERR_PTR on failure.
 */
struct papi_region *papi_region_create(struct papi_kset *kset, const char *name);

/* No pass may be under way. Accepts NULL. */
void papi_region_destroy(struct papi_region *region);

/*
 * Begin and end a pass, in any context. Passes may nest, and may run on many CPUs at once. A pass
 * cannot be measured if papi_kset_read_local() fails, if the set is stopped meanwhile, or if the
 * pass moves between the CPUs of a per-CPU set. Such a pass is tallied as dropped, and adds
 * nothing.
 */
void papi_region_begin(struct papi_region *region, struct papi_region_mark *mark);
void papi_region_end(struct papi_region *region, const struct papi_region_mark *mark);

#endif
