// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading the counters of the perf back end: with read(), which also detects lost counts, or with
 * rdpmc through each event's mapped page. Everything here is async-signal-safe.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

/*
 * How long a CPU-wide event's time may stand still before the CPU is taken to be offline. Without a
 * stable TSC, even an online CPU's clock may advance only at each timer tick.
 */
#define STANDSTILL_US 50000

/*
 * The reply to read(), in the layout of PERF_FORMAT_GROUP. FORMAT_LOST is used only for events that
 * are read alone, so the number of lost records lands in members[1].count.
 */
struct group_reading {
	uint64_t nr_members, enabled, running;
	struct {
		uint64_t count, id;
	} members[PLAIN_CAPACITY];
};

/*
 * The functions here return a failure as the function that reports it, or NULL for success. That
 * lets a stop save the failure in perf->loss, without recording an error until the next read.
 */
typedef int failure_fn(void);

/*
 * Only a marker for an eviction. papi_perf_read() builds the error message, because naming the
 * holders needs the set's counters, which a failure_fn is not given.
 */
static int fail_evicted(void)
{
	return PAPI_ECLOST;
}

static int fail_read(void)
{
	return papi_fail(PAPI_ESYS,
			 "reading the counters failed; has the program closed their descriptors?");
}

static int fail_reply(void)
{
	return papi_fail(
		PAPI_ESYS,
		"reading the counters gave a malformed reply; has the program closed their descriptors and reused the numbers, or does a sandbox intercept read()?");
}

static int fail_privileged_exec(void)
{
	return papi_fail(PAPI_ECLOST,
			 "the counted thread ran a privileged program, which ended its counters");
}

static long reply_size(const struct perf_part *leader)
{
	int nr_words = 2 + 2 * leader->nr_members +
		       !!(leader->attr.read_format & PERF_FORMAT_GROUP) +
		       !!(leader->attr.read_format & FORMAT_LOST);

	return nr_words * (long)sizeof(uint64_t);
}

/*
 * Without PERF_FORMAT_GROUP, the reply is count, enabled, running, id, and perhaps lost. Move those
 * words to where a group with one member has them.
 */
static void convert_to_group_layout(struct group_reading *reading, bool has_lost)
{
	if (has_lost)
		reading->members[1].count = reading->members[0].id;
	reading->members[0].id = reading->members[0].count;
	reading->members[0].count = reading->nr_members;
	reading->nr_members = 1;
}

/*
 * Read @leader's group, and check that the reply comes from the expected event, in case the program
 * has closed the descriptor and reused its number.
 */
static failure_fn *read_group(const struct perf_part *leader, struct group_reading *reading)
{
	/* syscall(), because libc's read() is a cancellation point. */
	long size = syscall(SYS_read, leader->fd, reading, sizeof(*reading));

	if (size < 0)
		return fail_read;
	if (size != reply_size(leader)) {
		if (papi_perf_id_of(leader->fd) != leader->id)
			return fail_reply;
		/* A pinned group that has been evicted reads as end of file. */
		if (!size && leader->attr.pinned)
			return fail_evicted;
		/* The kernel dissolves the groups of a CPU that goes offline. */
		return leader->cpu >= 0 && leader->nr_members > 1 ? papi_cpu_fail_offline :
								    fail_reply;
	}
	if (!(leader->attr.read_format & PERF_FORMAT_GROUP))
		convert_to_group_layout(reading, leader->attr.read_format & FORMAT_LOST);
	if (reading->nr_members != (uint64_t)leader->nr_members ||
	    reading->members[0].id != leader->id)
		return fail_reply;
	return NULL;
}

static struct part_reading only_member(const struct perf_part *part,
				       const struct group_reading *group)
{
	return (struct part_reading){
		.count = group->members[0].count,
		.running = group->running,
		.lost = part->attr.read_format & FORMAT_LOST ? group->members[1].count : 0,
	};
}

bool papi_perf_read_part(const struct perf_part *part, struct part_reading *reading)
{
	struct group_reading group;

	if (read_group(part, &group))
		return false;
	*reading = only_member(part, &group);
	return true;
}

/* A sampling part's count is too low if the kernel has throttled the event. */
static failure_fn *check_ring(const struct perf_part *part, const struct group_reading *group)
{
	const struct part_reading reading = only_member(part, group);
	struct ring_tally tally = papi_perf_tally_run(part, &reading);

	if (tally.malformed)
		return papi_perf_fail_malformed_ring;
	return tally.throttles ? papi_cpu_fail_throttled : NULL;
}

/*
 * For a running CPU-wide set: has the CPU gone offline? The only sign is that the events' enabled
 * time stands still, so read until it advances, or until STANDSTILL_US have passed.
 */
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

/*
 * Read every group, or only those of software events, and add the parts to @out. If @out is NULL,
 * only check for lost counts.
 */
static failure_fn *read_groups(const struct perf_counters *perf, long long *out,
			       const long long *base, bool only_software)
{
	struct group_reading reading;

	for (int leader = 0; leader < perf->nr_parts; leader++) {
		const struct perf_part *part = &perf->parts[leader];
		failure_fn *failure;
		uint64_t member = 0;

		if (!part->nr_members || (only_software && part->kind == KIND_CORE))
			continue;
		failure = read_group(part, &reading);
		if (!failure && part->ring_size)
			failure = check_ring(part, &reading);
		if (failure)
			return failure;
		for (; out && member < reading.nr_members; part++) {
			if (member && part->leader != leader)
				continue;
			if (reading.members[member].id != part->id)
				return fail_reply;
			if (part->counter != NO_COUNTER)
				papi_cpu_add_reading(&perf->cpu.counters, out, base, part->counter,
						     reading.members[member].count, reading.enabled,
						     reading.running);
			member++;
		}
	}
	if (READ_ONCE(perf->on) && papi_perf_sentinel_saw_privileged_exec(&perf->sentinel))
		return fail_privileged_exec;
	return check_online(perf);
}

int papi_perf_read(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	failure_fn *failure;

	papi_cpu_begin_read(counters, out, base);
	failure = READ_ONCE(perf->loss) ?: read_groups(perf, out, base, false);
	if (failure == fail_evicted)
		return papi_cpu_fail_evicted(counters);
	return failure ? failure() : PAPI_OK;
}

/*
 * Can a loss be ruled out without a system call? A pinned event that is on the PMU has not been
 * evicted since its start, nothing evicts a software event, and only sampling parts are throttled.
 */
static bool is_surely_intact(const struct perf_counters *perf)
{
	for (int i = 0; i < perf->nr_parts; i++) {
		const struct perf_part *part = &perf->parts[i];

		if (part->ring_size ||
		    (part->kind != KIND_SOFTWARE && !(part->page && READ_ONCE(part->page->index))))
			return false;
	}
	return !perf->cpu.counters.timed;
}

void papi_perf_latch_loss(struct perf_counters *perf)
{
	if (!READ_ONCE(perf->loss) && !is_surely_intact(perf))
		WRITE_ONCE(perf->loss, read_groups(perf, NULL, NULL, false));
}

/*
 * Read one event with rdpmc, by the protocol in <linux/perf_event.h>. page->lock is a sequence
 * count, which the kernel changes whenever it moves or reloads the counter. The count is
 * page->offset plus the hardware counter, sign-extended from its width. Returns false if the event
 * is off the PMU, or if the page keeps changing.
 */
static force_inline bool read_page(const struct perf_event_mmap_page *page, long long *count)
{
	for (int attempt = 0; attempt < FAST_READ_ATTEMPTS; attempt++) {
		uint32_t sequence = READ_ONCE(page->lock), index;
		unsigned int spare_bits;

		/*
		 * Both barriers pair with those in the kernel's perf_event_update_userpage(). When
		 * a counter moves or is reloaded, that function runs on this thread's CPU, so
		 * compiler barriers are enough. mmap() and PERF_EVENT_IOC_RESET call it from any
		 * CPU, but the page is mapped before its first read, and the library never resets a
		 * counter.
		 */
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

/* The counted thread's reader for hardware events that do not sample. */
static int read_pages(struct counters *counters, long long *out, const long long *base)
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

/*
 * The counted thread's reader if some events sample, or are software events. Only the latter need a
 * system call. Throttling does not show in a page, so the rings are checked after the counts.
 */
static int read_pages_and_more(struct counters *counters, long long *out, const long long *base)
{
	struct perf_counters *perf = papi_perf_of(counters);
	bool has_software = false;

	for (int i = 0; i < perf->nr_parts; i++) {
		long long count = 0;

		if (perf->parts[i].kind != KIND_CORE)
			has_software = true;
		else if (unlikely(!read_page(perf->parts[i].page, &count)))
			return papi_perf_read(counters, out, base);
		out[i] = count - base[i];
	}
	for (struct perf_part *part = perf->parts; part < perf->parts + perf->nr_parts; part++) {
		if (part->ring_size && part->kind == KIND_CORE && !papi_perf_ring_is_quiet(part))
			return papi_perf_read(counters, out, base);
	}
	if (READ_ONCE(perf->loss) || (has_software && read_groups(perf, out, base, true)))
		return papi_perf_read(counters, out, base);
	return PAPI_OK;
}

void papi_perf_choose_reader(struct perf_counters *perf)
{
	bool uses_pages = perf->uses_rdpmc, has_hardware = false, has_more = false;

	for (int i = 0; uses_pages && i < perf->nr_parts; i++) {
		const struct perf_part *part = &perf->parts[i];

		has_hardware |= part->kind == KIND_CORE;
		has_more |= part->kind != KIND_CORE || part->ring_size;
		/* The hardware reloads a precise counter, and the kernel's page does not follow. */
		if (part->kind == KIND_CORE)
			uses_pages =
				part->page && part->page->cap_user_rdpmc && !part->attr.precise_ip;
	}
	if (!uses_pages || !has_hardware)
		perf->cpu.counters.read_own = papi_perf_read;
	else
		perf->cpu.counters.read_own = has_more ? read_pages_and_more : read_pages;
}
