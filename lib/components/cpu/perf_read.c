// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "error.h"
#include "perf.h"

/* Without a stable TSC, even a running CPU's clock may stand still until its next tick. */
#define STANDSTILL_US 50000

/* What PERF_FORMAT_GROUP gives. With FORMAT_LOST the group is of one, and that count follows. */
struct group_reading {
	uint64_t nr_members, enabled, running;
	uint64_t counts[PLAIN_CAPACITY];
};

typedef int failure_fn(void);

static int fail_read(void)
{
	return papi_fail(PAPI_ESYS,
			 "reading the counters failed; has the program closed their descriptors?");
}

static failure_fn *read_group(const struct perf_part *leader, struct group_reading *reading)
{
	/* Unlike read(), this is no cancellation point. */
	long size = syscall(SYS_read, leader->fd, reading, sizeof(*reading));

	/* That is how a pinned group says that it was pushed off. */
	if (!size)
		return papi_cpu_fail_evicted;
	if (size < 0)
		return fail_read;
	/* Without the group format, the only count stands where the number of members would. */
	if (!(leader->attr.read_format & PERF_FORMAT_GROUP)) {
		reading->counts[1] = reading->counts[0];
		reading->counts[0] = reading->nr_members;
		reading->nr_members = 1;
	}
	return NULL;
}

/* Nothing says that a CPU went offline, except that its events' time stands still. */
static failure_fn *check_online(const struct perf_counters *perf)
{
	struct group_reading first, second;
	failure_fn *failure;

	if (!READ_ONCE(perf->on) || perf->cpu.options.cpu < 0 || !perf->nr_parts)
		return NULL;
	failure = read_group(perf->parts, &first);
	for (long long since = PAPI_get_real_usec(); !failure;) {
		bool is_last = PAPI_get_real_usec() - since > STANDSTILL_US;

		failure = read_group(perf->parts, &second);
		if (failure || first.enabled != second.enabled)
			break;
		if (is_last)
			return papi_cpu_fail_offline;
	}
	return failure;
}

/* With no @out it only looks for a loss. */
static failure_fn *read_groups(const struct perf_counters *perf, long long *out,
			       const long long *base)
{
	struct group_reading reading;

	for (int leader = 0; leader < perf->nr_parts; leader++) {
		const struct perf_part *part = &perf->parts[leader];
		failure_fn *failure;
		uint64_t member = 0;

		if (part->leader != leader)
			continue;
		failure = read_group(part, &reading);
		if (failure)
			return failure;
		if (part->ring_size && papi_perf_ring_tally(part).throttles)
			return papi_cpu_fail_throttled;
		for (; out && member < reading.nr_members; part++) {
			if (part->leader == leader)
				papi_cpu_add_reading(&perf->cpu.counters, out, base, part->counter,
						     reading.counts[member++], reading.enabled,
						     reading.running);
		}
	}
	return check_online(perf);
}

int papi_perf_read(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	failure_fn *failure;

	papi_cpu_begin_read(counters, out, base);
	failure = READ_ONCE(perf->loss) ?: read_groups(perf, out, base);
	return failure ? failure() : PAPI_OK;
}

void papi_perf_latch_loss(struct perf_counters *perf)
{
	if (!READ_ONCE(perf->loss))
		WRITE_ONCE(perf->loss, read_groups(perf, NULL, NULL));
}

bool papi_perf_read_lost(const struct perf_part *part, uint64_t *lost)
{
	struct group_reading reading;

	if (!(part->attr.read_format & FORMAT_LOST) || read_group(part, &reading))
		return false;
	*lost = reading.counts[1];
	return true;
}

static force_inline bool read_page(const struct perf_event_mmap_page *page, long long *count)
{
	for (int attempt = 0; attempt < FAST_READ_ATTEMPTS; attempt++) {
		uint32_t sequence = READ_ONCE(page->lock), index;
		unsigned int spare_bits;

		barrier();
		index = READ_ONCE(page->index);
		if (!index)
			return false;
		spare_bits = (64 - page->pmc_width) & 63;
		*count = page->offset +
			 ((int64_t)(papix_rdpmc(index - 1) << spare_bits) >> spare_bits);
		barrier();
		if (likely(READ_ONCE(page->lock) == sequence))
			return true;
	}
	return false;
}

int papi_perf_read_pages(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);

	for (int i = 0; i < perf->nr_parts; i++) {
		long long count;

		if (unlikely(!read_page(perf->parts[i].page, &count)))
			return papi_perf_read(counters, out, base);
		out[i] = count - base[i];
	}
	return PAPI_OK;
}
