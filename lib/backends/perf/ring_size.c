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
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ring_size.h"

/* About 60 ms of one CPU's samples at the usual rates, which is time enough to wake the reader. */
#define SMALL_RING_CAPACITY 256

/* The smallest ring that holds @bytes. */
static size_t ring_for(size_t bytes)
{
	size_t size = getpagesize();

	while (size < bytes)
		size *= 2;
	return size;
}

size_t papi_perf_ring_size(size_t capacity)
{
	return ring_for(capacity * sizeof(struct perf_sample));
}

/* Halve @size until @count such rings, each with its header page, fit in @budget. May return 0. */
static size_t shrink_to_fit(size_t size, int count, uint64_t budget)
{
	size_t page = getpagesize();

	while (size >= page && (uint64_t)count * (size + page) > budget)
		size /= 2;
	return size >= page ? size : 0;
}

/* Divide @bytes. Every CPU gets a ring of at least @small bytes, if the budget allows that. */
static struct ring_sizes share(size_t bytes, size_t small, int nr_allowed, int nr_others,
			       uint64_t memory_limit)
{
	size_t page = getpagesize(), wanted = ring_for(bytes / nr_allowed);
	/* What the capacity takes by itself is the share of the pool that the caller lays claim to. */
	uint64_t claim = bytes + (uint64_t)nr_allowed * page;
	uint64_t budget = memory_limit > claim ? memory_limit : claim;
	struct ring_sizes sizes = { .other = shrink_to_fit(small, nr_others, budget / 2) };

	if (sizes.other)
		budget -= (uint64_t)nr_others * (sizes.other + page);
	sizes.allowed = shrink_to_fit(wanted > small ? wanted : small, nr_allowed, budget) ?: page;
	return sizes;
}

struct ring_sizes papi_perf_share_capacity(size_t capacity, int nr_allowed, int nr_others,
					   uint64_t memory_limit)
{
	size_t small = papi_perf_ring_size(capacity < SMALL_RING_CAPACITY ? capacity :
									    SMALL_RING_CAPACITY);

	return share(capacity * sizeof(struct perf_sample), small, nr_allowed, nr_others,
		     memory_limit);
}

/* Store @tid's affinity in @plan, and return its number of CPUs, or 0 if the thread is gone. */
static int find_affinity(struct ring_plan *plan, pid_t tid)
{
	CPU_ZERO_S(sizeof(plan->affinity), plan->affinity);
	if (sched_getaffinity(tid, sizeof(plan->affinity), plan->affinity))
		return 0;
	return CPU_COUNT_S(sizeof(plan->affinity), plan->affinity);
}

static uint64_t lockable_memory(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return limit.rlim_cur;
}

void papi_perf_plan_rings(struct ring_plan *plan, const struct trigger *trigger, pid_t tid,
			  int nr_cpus)
{
	/* If the thread is gone, opening its first event reports that. */
	int nr_allowed = find_affinity(plan, tid);

	plan->sizes.allowed = plan->sizes.other = papi_perf_ring_size(trigger->capacity);
	if (trigger->shares_capacity && nr_allowed)
		plan->sizes =
			papi_perf_share_capacity(trigger->capacity, nr_allowed,
						 MAX(nr_cpus - nr_allowed, 0), lockable_memory());
}

void papi_perf_plan_stream(struct ring_plan *plan, size_t capacity, size_t sample_size, pid_t tid,
			   int nr_cpus)
{
	size_t least = ring_for(2 * sample_size);
	size_t small = MIN(ring_for(capacity), papi_perf_ring_size(SMALL_RING_CAPACITY));
	int nr_allowed = find_affinity(plan, tid) ?: 1;

	plan->sizes = share(capacity, MAX(small, least), nr_allowed, MAX(nr_cpus - nr_allowed, 0),
			    lockable_memory());
	/* Rather fail to map the rings than lose nearly every sample. */
	plan->sizes.allowed = MAX(plan->sizes.allowed, least);
}

size_t papi_perf_ring_size_on(const struct ring_plan *plan, int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(plan->affinity), plan->affinity) ? plan->sizes.allowed :
									  plan->sizes.other;
}
