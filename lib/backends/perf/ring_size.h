/* SPDX-License-Identifier: BSD-3-Clause */
/* The sizes of perf's rings, in bytes and without the header page. */
#ifndef PAPI_BACKENDS_PERF_RING_SIZE_H
#define PAPI_BACKENDS_PERF_RING_SIZE_H

#include <sched.h>

#include "perf.h"

/* The largest NR_CPUS that a kernel can be built with. */
#define MAX_AFFINITY_CPUS 8192

struct ring_sizes {
	size_t allowed; /* on each CPU in the target's affinity */
	size_t other; /* on each other CPU; 0 for no ring, so that samples there count as lost */
};

/* The rings of an inherited event or a stream, which has one on each CPU. */
struct ring_plan {
	struct ring_sizes sizes;
	cpu_set_t affinity[MAX_AFFINITY_CPUS / CPU_SETSIZE];
};

/* The size of one ring that holds @capacity samples. */
size_t papi_perf_ring_size(size_t capacity);

/*
 * Divide @capacity among the @nr_allowed CPUs of the target, and give the @nr_others small rings in
 * case the target moves there. @memory_limit is RLIMIT_MEMLOCK.
 */
struct ring_sizes papi_perf_share_capacity(size_t capacity, int nr_allowed, int nr_others,
					   uint64_t memory_limit);

/* @nr_cpus is the number of online CPUs. */
void papi_perf_plan_rings(struct ring_plan *plan, const struct trigger *trigger, pid_t tid,
			  int nr_cpus);
/* The same for a stream of @capacity bytes, whose samples take up to @sample_size bytes each. */
void papi_perf_plan_stream(struct ring_plan *plan, size_t capacity, size_t sample_size, pid_t tid,
			   int nr_cpus);
size_t papi_perf_ring_size_on(const struct ring_plan *plan, int cpu);

#endif
