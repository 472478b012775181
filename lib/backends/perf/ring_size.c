// SPDX-License-Identifier: BSD-3-Clause
/*
 * Choosing the size of perf's rings.
 *
 * An inherited event has a ring on each CPU, so a node with a sampler for each CPU has the square
 * of its CPUs in rings. Rings are locked memory. The kernel charges them first to a pool that all
 * processes of the user share, of kernel.perf_event_mlock_kb for each CPU, and then to the
 * process's own RLIMIT_MEMLOCK. A process can therefore count on its own limit, or on its fair
 * share of the pool, but not on their sum: those that started earlier may have emptied the pool.
 */
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ring_size.h"

/* About 60 ms of one CPU's samples at the usual rates, which is time enough to wake the reader. */
#define SMALL_RING_CAPACITY 256

size_t papi_perf_ring_size(size_t capacity)
{
	size_t size = getpagesize();

	while (size < capacity * sizeof(struct perf_sample))
		size *= 2;
	return size;
}

/* Halve @size until @count such rings, each with its header page, fit in @budget. May return 0. */
static size_t shrink_to_fit(size_t size, int count, uint64_t budget)
{
	size_t page = getpagesize();

	while (size >= page && (uint64_t)count * (size + page) > budget)
		size /= 2;
	return size >= page ? size : 0;
}

struct ring_sizes papi_perf_share_capacity(size_t capacity, int nr_allowed, int nr_others,
					   uint64_t memory_limit)
{
	size_t page = getpagesize();
	size_t small = papi_perf_ring_size(capacity < SMALL_RING_CAPACITY ? capacity :
									    SMALL_RING_CAPACITY);
	size_t wanted = papi_perf_ring_size(capacity / nr_allowed);
	/* What the capacity takes by itself is the share of the pool that the caller lays claim to. */
	uint64_t claim = capacity * sizeof(struct perf_sample) + (uint64_t)nr_allowed * page;
	uint64_t budget = memory_limit > claim ? memory_limit : claim;
	struct ring_sizes sizes = { .other = shrink_to_fit(small, nr_others, budget / 2) };

	if (sizes.other)
		budget -= (uint64_t)nr_others * (sizes.other + page);
	sizes.allowed = shrink_to_fit(wanted > small ? wanted : small, nr_allowed, budget) ?: page;
	return sizes;
}

void papi_perf_plan_rings(struct ring_plan *plan, const struct trigger *trigger, pid_t tid,
			  int nr_cpus)
{
	struct rlimit limit = { 0 };
	int nr_allowed;

	plan->sizes.allowed = plan->sizes.other = papi_perf_ring_size(trigger->capacity);
	CPU_ZERO_S(sizeof(plan->affinity), plan->affinity);
	/* If the thread is gone, opening its first event reports that. */
	if (!trigger->shares_capacity ||
	    sched_getaffinity(tid, sizeof(plan->affinity), plan->affinity))
		return;
	nr_allowed = CPU_COUNT_S(sizeof(plan->affinity), plan->affinity) ?: 1;
	getrlimit(RLIMIT_MEMLOCK, &limit);
	plan->sizes = papi_perf_share_capacity(trigger->capacity, nr_allowed,
					       nr_cpus > nr_allowed ? nr_cpus - nr_allowed : 0,
					       limit.rlim_cur);
}

size_t papi_perf_ring_size_on(const struct ring_plan *plan, int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(plan->affinity), plan->affinity) ? plan->sizes.allowed :
									  plan->sizes.other;
}
