// SPDX-License-Identifier: BSD-3-Clause
/* Reading through the counter page. Whatever it cannot answer goes to the kernel. */
#include "base/compiler.h"
#include "device.h"
#include "base/clock.h"

_Static_assert(sizeof(struct papix_row) == sizeof(struct papi_slot) &&
		       sizeof(struct papix_row) == sizeof(struct papi_page) &&
		       offsetof(struct papix_row, start) == offsetof(struct papi_slot, start) &&
		       offsetof(struct papix_row, mask) == offsetof(struct papi_slot, mask) &&
		       offsetof(struct papix_row, count) == offsetof(struct papi_slot, count),
	       "the inline reader's idea of the page");

static force_inline uint64_t ticks(void)
{
	uint64_t now = 0;

#if defined(__x86_64__) || defined(__i386__)
	now = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	/* Or it may be read long before the end of what it is to time. */
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(now));
#endif
	return now;
}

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

static force_inline uint64_t slot_count(const struct papi_slot *slot, uint32_t index)
{
	uint64_t raw = index ? papix_rdpmc(index - 1) : 0;

	return index ? slot->count + ((raw - slot->start) & slot->mask) : slot->count;
}

static bool read_slots(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);

	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < device->nr_parts; i++) {
		const struct papi_slot *slot = &device->page->slots[i];
		uint32_t index = READ_ONCE(slot->index);

		if (!index && !(slot->flags & PAPI_SLOT_IDLE))
			return false;
		out[device->counter_of[i]] += (long long)slot_count(slot, index);
	}
	return true;
}

static bool read_timed_slots(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);
	const struct papi_page *page = device->page;
	uint64_t now = page->set_time + to_nsec(page, ticks() - page->set_stamp);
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

static out_of_line int read_page(struct counters *counters, long long *out, const long long *base)
{
	const struct papi_page *page = papi_device_of(counters)->page;

	for (int attempt = 0; attempt < FAST_READ_ATTEMPTS; attempt++) {
		uint32_t sequence = READ_ONCE(page->sequence);
		bool complete;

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

/* The same for the usual case, a slot for each counter. */
static int read_slots_in_order(struct counters *counters, long long *out, const long long *base)
{
	const struct papi_page *page = papi_device_of(counters)->page;
	const struct papi_slot *slot = page->slots;
	uint32_t sequence = READ_ONCE(page->sequence);
	long count = counters->nr_counters;

	barrier();
	for (long i = 0; i < count; i++, slot++) {
		uint32_t index = READ_ONCE(slot->index);

		if (unlikely(!index))
			return read_page(counters, out, base);
		out[i] = (long long)slot_count(slot, index) - base[i];
	}
	barrier();
	return likely(page->sequence == sequence) ? PAPI_OK : read_page(counters, out, base);
}

void papi_device_choose_reader(struct device_counters *device)
{
	struct counters *counters = &device->cpu.counters;

	counters->page = NULL;
	if (!device->all_on_page) {
		counters->read_own = papi_device_read;
	} else if (counters->timed || device->nr_parts != counters->nr_counters) {
		counters->read_own = read_page;
	} else {
		counters->read_own = read_slots_in_order;
		counters->page = (const struct papix_row *)device->page;
	}
}

/* Only a counter that is on the hardware tells of context switches. */
static force_inline bool has_placed_counter(const struct device_counters *device)
{
	int i = 0;

	while (unlikely(!device->page->slots[i].index)) {
		if (++i >= device->nr_parts)
			return false;
	}
	return true;
}

/* The page's stamp stands in for its sequence count, since only a new stamp matters here. */
static force_inline long long extrapolate(const struct device_counters *device)
{
	const struct papi_page *page = device->page;
	uint64_t age = ticks() - device->cpu_time.stamp;

	barrier();
	if (!has_placed_counter(device))
		return 0;
	barrier();
	if (unlikely(page->cpu_stamp != device->cpu_time.page_stamp || age >= page->cpu_lifetime))
		return 0;
	return device->cpu_time.time + (long long)to_nsec(page, age);
}

static out_of_line long long extrapolate_anew(struct device_counters *device)
{
	const struct papi_page *page = device->page;

	if (!page->tick_length)
		return 0;
	device->cpu_time.page_stamp = device->cpu_time.stamp = READ_ONCE(page->cpu_stamp);
	barrier();
	device->cpu_time.time = (long long)page->cpu_time;
	if (!device->cpu_time.time || ticks() - device->cpu_time.stamp >= page->cpu_lifetime) {
		device->cpu_time.time = papi_clock_nsec(CLOCK_THREAD_CPUTIME_ID);
		device->cpu_time.stamp = ticks();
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
