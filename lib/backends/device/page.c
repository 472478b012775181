// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading counters and CPU time through the counter page, without a system call. This is the
 * reader's side of the protocol in <linux/papi_maps.h>; kmod/page.c is the writer's side.
 *
 * The page has one slot for each part of the set. While a part is on the PMU, its slot holds the
 * number of the hardware counter plus 1 (index), the count so far (count), and the hardware
 * counter's raw value at that count (start). The present count is therefore
 *
 *	count + ((rdpmc(index - 1) - start) & mask)
 *
 * where mask has as many bits as the hardware counter, so that a wraparound does no harm. An index
 * of 0 means that rdpmc must not be used. If the slot is flagged as idle or waiting, count alone is
 * the answer, as it is for a software event such as page faults. A software clock is its count plus
 * the time since its start. Otherwise, as after an eviction or a revoke, the reader falls back to
 * PAPI_IOC_READ, which also reports the cause.
 *
 * The module rewrites a slot whenever the perf core moves or reloads the counter, for instance at a
 * context switch, and that can happen between any two instructions of a reader. So the page is a
 * seqlock: papi_page_publish() in the module increments page->sequence before and after each write,
 * and a reader discards its result if the sequence count has changed during the read.
 *
 * Only the counted thread may read the page, because rdpmc reads the caller's own CPU. The module
 * writes a running set's page only on that thread's CPU, while the thread is not in user mode. Two
 * things follow. A reader never runs in the middle of a write, so it need not test for an odd
 * sequence count. And no other CPU is involved, so compiler barriers are enough.
 *
 * The hottest reader, for small sets with one slot for each counter, is not here but in
 * <papi/inline_reader.h>. It follows the same protocol.
 */
#include "base/compiler.h"
#include "device.h"
#include "base/clock.h"

_Static_assert(sizeof(struct papix_row) == sizeof(struct papi_slot) &&
		       sizeof(struct papix_row) == sizeof(struct papi_page) &&
		       offsetof(struct papix_row, start) == offsetof(struct papi_slot, start) &&
		       offsetof(struct papix_row, mask) == offsetof(struct papi_slot, mask) &&
		       offsetof(struct papix_row, count) == offsetof(struct papi_slot, count),
	       "struct papix_row must match the counter page's layout");

/* page->tick_length is a fixed-point number, in units of 2^-32 nanoseconds. */
static force_inline uint64_t to_nsec(const struct papi_page *page, uint64_t nr_ticks)
{
#ifdef __SIZEOF_INT128__
	return (uint64_t)((unsigned __int128)nr_ticks * page->tick_length >> 32);
#else
	uint64_t low = (uint32_t)nr_ticks;

	return (nr_ticks >> 32) * page->tick_length + low * (page->tick_length >> 32) +
	       (low * (uint32_t)page->tick_length >> 32);
#endif
}

/* The slot's present count. @index is passed in so that slot->index is loaded only once. */
static force_inline uint64_t slot_count(const struct papi_slot *slot, uint32_t index)
{
	uint64_t raw = index ? papix_rdpmc(index - 1) : 0;

	return index ? slot->count + ((raw - slot->start) & slot->mask) : slot->count;
}

/*
 * The count of a slot that has no index, in a set that is not multiplexed: a software event, or on
 * a hybrid CPU a part for another type of core. Returns false if the kernel must be asked.
 */
static force_inline bool count_without_index(const struct papi_page *page,
					     const struct papi_slot *slot, uint64_t *count)
{
	uint32_t flags = READ_ONCE(slot->flags);
	uint64_t age;

	*count = slot->count;
	if (!(flags & PAPI_SLOT_CLOCK))
		return flags & PAPI_SLOT_HAS_COUNT;
	age = papi_ticks() - slot->start;
	*count += to_nsec(page, age);
	return age < slot->lifetime;
}

/*
 * One pass over the slots of a set that is not multiplexed. The caller checks the sequence count.
 */
static bool read_slots(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);

	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < device->nr_parts; i++) {
		const struct papi_slot *slot = &device->page->slots[i];
		uint32_t index = READ_ONCE(slot->index);
		uint64_t count;

		if (index)
			count = slot_count(slot, index);
		else if (!count_without_index(device->page, slot, &count))
			return false;
		out[device->counter_of[i]] += (long long)count;
	}
	return true;
}

/*
 * One pass over the slots of a multiplexed set, which also gives the enabled and running times.
 * Parts that wait to be scheduled have a valid count, and their running time stands still. Returns
 * false if the kernel must be asked: some part is neither on the PMU nor waiting, or no part is on
 * the PMU, in which case the module does not keep the set's clock up to date. The caller checks the
 * sequence count.
 */
static bool read_timed_slots(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);
	const struct papi_page *page = device->page;
	uint64_t now = page->set_time + to_nsec(page, papi_ticks() - page->set_stamp);
	bool time_is_valid = false;

	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < device->nr_parts; i++) {
		const struct papi_slot *slot = &page->slots[i];
		uint32_t index = READ_ONCE(slot->index);

		if (index)
			time_is_valid = true;
		else if (!(slot->flags & PAPI_SLOT_WAITING))
			return false;
		papi_cpu_add_reading(counters, out, base, device->counter_of[i],
				     slot_count(slot, index), slot->enabled + now,
				     slot->running + (index ? now : 0));
	}
	return time_is_valid;
}

/* The general reader: retries if the page changes, and falls back to the ioctl. */
static out_of_line int read_page(struct counters *counters, long long *out, const long long *base)
{
	const struct papi_page *page = papi_device_of(counters)->page;

	for (int attempt = 0; attempt < FAST_READ_ATTEMPTS; attempt++) {
		uint32_t sequence = READ_ONCE(page->sequence);
		bool complete;

		/*
		 * These two barriers keep the loads of the slots between the two loads of the
		 * sequence count. They pair with the barriers in papi_page_publish().
		 */
		barrier();
		complete = (counters->timed ? read_timed_slots : read_slots)(counters, out, base);
		barrier();
		if (READ_ONCE(page->sequence) != sequence)
			continue;
		if (complete)
			return PAPI_OK;
		break;
	}
	return papi_device_read(counters, out, base);
}

/*
 * A faster read_page() for the usual case: the set is not multiplexed, and slot i is counter i. It
 * makes one attempt, and leaves anything unusual to read_page().
 */
static force_inline int read_in_order(struct counters *counters, long long *out,
				      const long long *base, bool has_software)
{
	const struct papi_page *page = papi_device_of(counters)->page;
	const struct papi_slot *slot = page->slots;
	uint32_t sequence = READ_ONCE(page->sequence);
	long nr_slots = counters->nr_counters;

	/* Both barriers pair with those in papi_page_publish(), as in read_page(). */
	barrier();
	for (long i = 0; i < nr_slots; i++, slot++) {
		uint32_t index = READ_ONCE(slot->index);
		uint64_t count;

		if (likely(index))
			count = slot_count(slot, index);
		else if (unlikely(!has_software || !count_without_index(page, slot, &count)))
			return read_page(counters, out, base);
		out[i] = (long long)count - base[i];
	}
	barrier();
	return likely(page->sequence == sequence) ? PAPI_OK : read_page(counters, out, base);
}

static int read_hardware(struct counters *counters, long long *out, const long long *base)
{
	return read_in_order(counters, out, base, false);
}

static int read_with_software(struct counters *counters, long long *out, const long long *base)
{
	return read_in_order(counters, out, base, true);
}

/*
 * A clock that was extrapolated from the page can be a little ahead of the kernel's, so that the
 * next reading would be lower. Never give less than before, so that no interval is negative.
 */
static int read_with_clocks(struct counters *counters, long long *out, const long long *base)
{
	struct device_counters *device = papi_device_of(counters);
	int err = likely(device->nr_parts == counters->nr_counters) ?
			  read_in_order(counters, out, base, true) :
			  read_page(counters, out, base);

	if (unlikely(err))
		return err;
	for (uint64_t clocks = device->clocks; clocks; clocks &= clocks - 1) {
		int i = __builtin_ctzll(clocks);
		long long reading = out[i] + base[i];

		if (likely(reading >= device->latest_clock[i]))
			device->latest_clock[i] = reading;
		else
			out[i] = device->latest_clock[i] - base[i];
	}
	return PAPI_OK;
}

/*
 * Choose the fastest readers that suit the set. Setting counters->page also lets the
 * event set use the readers of <papi/inline_reader.h>.
 */
void papi_device_choose_reader(struct device_counters *device)
{
	struct counters *counters = &device->cpu.counters;
	bool in_order = device->nr_parts == counters->nr_counters && !device->cpu.has_companions;

	counters->page = NULL;
	counters->own_read_is_slow = !device->all_on_page;
	if (!in_order)
		counters->read = papi_device_read;
	else
		counters->read = counters->timed ? papi_device_read_timed_in_order :
						   papi_device_read_in_order;
	if (!device->all_on_page) {
		counters->read_own = counters->read;
	} else if (device->clocks) {
		counters->read_own = read_with_clocks;
	} else if (!in_order || counters->timed) {
		counters->read_own = read_page;
	} else if (device->has_software) {
		counters->read_own = read_with_software;
	} else {
		counters->read_own = read_hardware;
		counters->page = (const struct papix_row *)device->page;
	}
}

/*
 * Is any part on the PMU? Only then does a context switch call the module's hook, so only then can
 * the page's CPU time be trusted.
 */
static force_inline bool has_placed_counter(const struct device_counters *device)
{
	int i = 0;

	while (unlikely(!device->page->slots[i].index)) {
		if (++i >= device->nr_parts)
			return false;
	}
	return true;
}

/*
 * The thread's CPU time: the cached time plus the ticks since then. That is right only if the
 * thread has kept its CPU, so this returns 0 if the cache is stale or has expired.
 *
 * The module changes page->cpu_stamp whenever the thread gets a CPU. So cpu_stamp serves as the
 * sequence count here, and other writes to the page need not cause a retry.
 */
static force_inline long long extrapolate(const struct device_counters *device)
{
	const struct papi_page *page = device->page;
	uint64_t age = papi_ticks() - device->cpu_time.stamp;

	/*
	 * These two barriers make the load of cpu_stamp come last, so that it shows any context
	 * switch before or during the other loads. They pair with papi_page_time_stamp_cpu() in the
	 * module.
	 */
	barrier();
	if (!has_placed_counter(device))
		return 0;
	barrier();
	if (unlikely(page->cpu_stamp != device->cpu_time.page_stamp || age >= page->cpu_lifetime))
		return 0;
	return device->cpu_time.time + (long long)to_nsec(page, age);
}

/*
 * Fill the cache again: from the page if its CPU time is known and fresh, and otherwise with a
 * system call. Returns the thread's CPU time, or 0 if the page cannot tell it.
 */
static out_of_line long long extrapolate_anew(struct device_counters *device)
{
	const struct papi_page *page = device->page;

	if (!page->tick_length)
		return 0;
	device->cpu_time.page_stamp = device->cpu_time.stamp = READ_ONCE(page->cpu_stamp);
	/*
	 * Load cpu_stamp before cpu_time. If papi_page_time_stamp_cpu() in the module rewrites both
	 * in between, extrapolate() then finds the cached stamp stale.
	 */
	barrier();
	device->cpu_time.time = (long long)page->cpu_time;
	if (!device->cpu_time.time || papi_ticks() - device->cpu_time.stamp >= page->cpu_lifetime) {
		device->cpu_time.time = papi_clock_nsec(CLOCK_THREAD_CPUTIME_ID);
		device->cpu_time.stamp = papi_ticks();
	}
	return extrapolate(device);
}

long long papi_device_thread_time(struct counters *counters)
{
	struct device_counters *device = papi_device_of(counters);

	if (unlikely(!device->page || counters->timed))
		return 0;
	return extrapolate(device) ?: extrapolate_anew(device);
}
