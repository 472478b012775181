// SPDX-License-Identifier: BSD-3-Clause
/*
 * The counted thread's readers on the perf back end, which use each event's mapped page in place of
 * a system call. They leave anything unusual to papi_perf_read(), which also finds the cause of a
 * loss. Everything here is async-signal-safe.
 */
#include "base/clock.h"
#include "perf.h"

/* The bit cap_user_time_short, which the oldest supported kernel headers lack. */
#define CAP_SHORT_TIME (1U << 5)

bool papi_perf_page_tells_time(const struct perf_event_mmap_page *page)
{
	return page->cap_user_time && !(page->capabilities & CAP_SHORT_TIME);
}

/* The time since the kernel wrote the page's times, by the formula in <linux/perf_event.h>. */
static force_inline uint64_t time_since_update(const struct perf_event_mmap_page *page)
{
	uint64_t ticks = papi_ticks(), low = ticks & ((1ULL << page->time_shift) - 1);

	return page->time_offset + (ticks >> page->time_shift) * page->time_mult +
	       (low * page->time_mult >> page->time_shift);
}

/* The count is page->offset plus the hardware counter, sign-extended from its width. */
static force_inline long long present_count(const struct perf_event_mmap_page *page, uint32_t index)
{
	unsigned int spare_bits = (64 - page->pmc_width) & 63;

	return page->offset + ((int64_t)(papix_rdpmc(index - 1) << spare_bits) >> spare_bits);
}

/*
 * Read one event with rdpmc, by the protocol in <linux/perf_event.h>. page->lock is a sequence
 * count, which the kernel changes whenever it moves or reloads the counter. Returns false if the
 * event is off the PMU, or if the page keeps changing.
 */
static force_inline bool read_page(const struct perf_event_mmap_page *page, long long *count)
{
	for (int attempt = 0; attempt < FAST_READ_ATTEMPTS; attempt++) {
		uint32_t sequence = READ_ONCE(page->lock), index;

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
		*count = present_count(page, index);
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
 * The task clock's count is its running time. The kernel writes that to the page whenever the
 * thread gets a CPU, but not when the event is disabled, so the caller must know that the event is
 * enabled.
 */
static force_inline bool read_task_clock(const struct perf_event_mmap_page *page, long long *count)
{
	uint32_t sequence = READ_ONCE(page->lock);
	bool tells_time;

	/* Both barriers are as in read_page(). */
	barrier();
	tells_time = page->cap_user_time;
	*count = (long long)(page->time_running + time_since_update(page));
	barrier();
	return READ_ONCE(page->lock) == sequence && tells_time;
}

/*
 * The counted thread's reader if some events sample, or are software events. Only the latter may
 * need a system call. Throttling does not show in a page, so the rings are checked after the
 * counts.
 */
static int read_pages_and_more(struct counters *counters, long long *out, const long long *base)
{
	struct perf_counters *perf = papi_perf_of(counters);
	bool is_read = READ_ONCE(perf->on) && !READ_ONCE(perf->loss);

	for (int i = 0; is_read && i < perf->nr_parts; i++) {
		long long count = 0;

		if (perf->parts[i].kind == KIND_CORE)
			is_read = read_page(perf->parts[i].page, &count);
		else if (!counters->own_read_is_slow)
			is_read = read_task_clock(perf->parts[i].page, &count);
		out[i] = count - base[i];
	}
	for (int i = 0; is_read && i < perf->nr_parts; i++) {
		struct perf_part *part = &perf->parts[i];

		if (part->kind == KIND_CORE)
			is_read = !part->ring_size || papi_perf_ring_is_quiet(part);
		else if (counters->own_read_is_slow && part->nr_members)
			is_read = papi_perf_add_group(perf, i, out, base);
	}
	return likely(is_read) ? PAPI_OK : papi_perf_read(counters, out, base);
}

/*
 * Read a multiplexed part, if it is on the PMU: its count goes to @out[0], and its times follow at
 * intervals of @stride. The times of a part that waits are not used, because kernels before 5.15 do
 * not keep them up to date.
 */
static force_inline bool read_timed_page(const struct perf_event_mmap_page *page, long long *out,
					 const long long *base, long stride)
{
	uint32_t sequence = READ_ONCE(page->lock), index;
	uint64_t elapsed;

	/* Both barriers are as in read_page(). */
	barrier();
	index = READ_ONCE(page->index);
	if (!index || !page->cap_user_time)
		return false;
	out[0] = present_count(page, index) - base[0];
	elapsed = time_since_update(page);
	out[stride] = (long long)(page->time_enabled + elapsed) - base[stride];
	out[2 * stride] = (long long)(page->time_running + elapsed) - base[2 * stride];
	barrier();
	return READ_ONCE(page->lock) == sequence;
}

/* Read the group that the part at @leader leads with read(), over whatever @out has for it. */
static out_of_line bool read_group_anew(const struct perf_counters *perf, int leader,
					long long *out, const long long *base)
{
	for (int i = leader; i < perf->nr_parts; i++) {
		for (int at = i; perf->parts[i].leader == leader && at < 3 * perf->nr_parts;
		     at += perf->nr_parts)
			out[at] = -base[at];
		if (perf->parts[leader].nr_members == 1)
			break;
	}
	return papi_perf_add_group(perf, leader, out, base);
}

/* The counted thread's reader for a multiplexed set. A group is read at one instant, by read(). */
static int read_multiplexed(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	const struct perf_part *part = perf->parts;
	long count = perf->nr_parts;

	if (unlikely(READ_ONCE(perf->loss)))
		return papi_perf_read(counters, out, base);
	for (long i = 0; i < count; i++, part++) {
		if (likely(part->nr_members == 1 && part->page && !part->ring_size &&
			   read_timed_page(part->page, out + i, base + i, count)))
			continue;
		if (part->nr_members && !read_group_anew(perf, (int)i, out, base))
			return papi_perf_read(counters, out, base);
	}
	return PAPI_OK;
}

static bool has_sampling_part(const struct perf_counters *perf)
{
	for (int i = 0; i < perf->nr_parts; i++) {
		if (perf->parts[i].attr.sample_period)
			return true;
	}
	return false;
}

/* Is the set one for papi_perf_read_one_group()? */
static bool is_one_plain_group(const struct perf_counters *perf)
{
	return perf->cpu.counters.timed && perf->cpu.options.cpu < 0 && !perf->cpu.has_companions &&
	       perf->nr_parts && perf->nr_parts == perf->cpu.counters.nr_counters &&
	       perf->parts->nr_members == perf->nr_parts &&
	       perf->parts->attr.read_format & PERF_FORMAT_GROUP && !has_sampling_part(perf);
}

void papi_perf_choose_reader(struct perf_counters *perf)
{
	bool uses_pages = perf->uses_pages, has_hardware = false, has_software = false;
	bool has_rings = false, software_is_mapped = true;
	struct counters *counters = &perf->cpu.counters;

	for (int i = 0; uses_pages && i < perf->nr_parts; i++) {
		const struct perf_part *part = &perf->parts[i];

		has_rings |= part->ring_size != 0;
		if (part->kind != KIND_CORE) {
			has_software = true;
			software_is_mapped &= part->page && papi_perf_page_tells_time(part->page);
		} else if (!counters->timed) {
			has_hardware = true;
			/* The hardware reloads a precise counter, and its page does not follow. */
			uses_pages =
				part->page && part->page->cap_user_rdpmc && !part->attr.precise_ip;
		}
	}
	/* A set with rings can be paused, which the page of a clock does not show. */
	counters->own_read_is_slow = !uses_pages || counters->timed ||
				     (has_software && (has_rings || !software_is_mapped));
	counters->read = is_one_plain_group(perf) ? papi_perf_read_one_group : papi_perf_read;
	if (uses_pages && counters->timed)
		counters->read_own = read_multiplexed;
	else if (!uses_pages || (!has_hardware && counters->own_read_is_slow))
		counters->read_own = counters->read;
	else
		counters->read_own = has_software || has_rings ? read_pages_and_more : read_pages;
}
