/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/* What can be mapped from /dev/papi: counter page, ring, histogram and parking word. */
#ifndef _UAPI_LINUX_PAPI_MAPS_H
#define _UAPI_LINUX_PAPI_MAPS_H

#include <linux/papi.h>

/*
 * The counter page lets the counted thread read its counters without a system call. It has a slot
 * for each counter, which says which hardware counter to read and how to turn the raw value into a
 * count. The kernel rewrites a slot whenever it moves or reloads that counter, and changes the
 * page's sequence count when it does, as in a seqlock. Only the counted thread may read the page,
 * because rdpmc reads the CPU that executes it:
 *
 *	do {
 *		sequence = page->sequence;
 *		barrier();
 *		for each slot:
 *			if (slot->index)
 *				value = slot->count +
 *					((rdpmc(slot->index - 1) - slot->start) & slot->mask);
 *			else if (slot->flags & PAPI_SLOT_HAS_COUNT)
 *				value = slot->count;
 *			else if (slot->flags & PAPI_SLOT_CLOCK &&
 *				 ticks() - slot->start < slot->lifetime)
 *				value = slot->count + since(slot->start);
 *			else
 *				give up, and use PAPI_IOC_READ;
 *		barrier();
 *	} while (page->sequence != sequence);
 *
 * While the set runs, the kernel writes the page only on that thread's CPU, having interrupted the
 * thread or switched it out. So compiler barriers are enough, and the thread never sees an odd
 * sequence count. PAPI_IOC_READ also tells why a slot has no index, if the cause is a loss.
 *
 * On x86, mapping the page is what allows rdpmc. On arm64, index - 1 is the n of PMEVCNTRn_EL0, or
 * 31 for PMCCNTR_EL0.
 */

/* The counter is for another type of core than the thread is on, so @count is its value. */
#define PAPI_SLOT_IDLE (1U << 0)
/* The counter is multiplexed and is off the PMU at present, so @count is its value. */
#define PAPI_SLOT_WAITING (1U << 1)
/* The counter is a software event, and the kernel writes @count whenever the event happens. */
#define PAPI_SLOT_SOFTWARE (1U << 2)
/*
 * The counter is a software clock, which was at @count nanoseconds when the tick counter was at
 * @start; struct papi_page explains ticks() and since(). PAPI_IOC_READ renews a slot whose lifetime
 * is over. The kernel's clock may drift from the ticks, so a renewal can lower the value a little.
 */
#define PAPI_SLOT_CLOCK (1U << 3)

#define PAPI_SLOT_HAS_COUNT (PAPI_SLOT_IDLE | PAPI_SLOT_WAITING | PAPI_SLOT_SOFTWARE)

struct papi_slot {
	__u32 index; /* the hardware counter's number plus 1; 0 if none may be read */
	__u32 flags; /* PAPI_SLOT_* */
	__aligned_u64 start; /* the hardware counter's raw value when the count was @count */
	__aligned_u64 mask; /* the bits that the hardware counter has */
	__aligned_u64 count;
	__aligned_u64 enabled; /* @enabled and @running: only in a multiplexed set; see below */
	__aligned_u64 running;
	__aligned_u64 lifetime; /* only with PAPI_SLOT_CLOCK; in ticks */
	__aligned_u64 reserved;
};

/*
 * The page also has two clocks, the set's and the thread's. They are valid if @tick_length is not
 * 0, and only while some slot has an index. Each clock is a time in nanoseconds, and a stamp: the
 * value of the tick counter at that time. The tick counter is the time-stamp counter on x86, and
 * CNTVCT_EL0 on arm64. Read the clocks inside the loop above, and compute modulo 2^64:
 *
 *	since(stamp) = ((ticks() - stamp) * tick_length) >> 32, in 128 bits
 *
 * A multiplexed set has the set's clock. The times of struct papi_value are
 *
 *	now = page->set_time + since(page->set_stamp);
 *	time_enabled = slot->enabled + now;
 *	time_running = slot->running + (slot->index ? now : 0);
 *
 * A set without PAPI_SET_* flags has the thread's clock. @cpu_stamp changes at each start and
 * whenever the thread gets a CPU. Unless @cpu_time is 0, CLOCK_THREAD_CPUTIME_ID is
 *
 *	page->cpu_time + since(page->cpu_stamp)
 *
 * Once @cpu_lifetime ticks have passed since the stamp, that sum may have drifted from the kernel's
 * clock, and should not be used.
 */
struct papi_page {
	__u32 sequence; /* odd during a write */
	__u32 reserved[3];
	__aligned_u64 tick_length; /* in 2^-32 nanoseconds */
	__aligned_u64 set_time;
	__aligned_u64 set_stamp;
	__aligned_u64 cpu_time;
	__aligned_u64 cpu_stamp;
	__aligned_u64 cpu_lifetime;
	struct papi_slot slots[]; /* in the order of the set's counters */
};

/*
 * The ring has many writers and one reader. Record n, counting from 0, lies at
 * records_offset + (n % nr_records) * record_size, and is complete once its
 * stamp is n + 1:
 *
 *	while (load_acquire(&record(tail)->stamp) == tail + 1) {
 *		use the record;
 *		store_release(&ring->tail, ++tail);
 *	}
 *
 * Later modules may add fields at the end of a record, so step by record_size.
 */
struct papi_ring_header {
	__aligned_u64 tail; /* the only field that the reader writes and the kernel reads */
	__u32 nr_records;
	__u32 record_size;
	__u32 records_offset;
	__u32 reserved[11];
};

#define PAPI_RECORD_EXACT (1U << 0) /* @address is the instruction that caused the event */
/*
 * The interrupt came in kernel mode, whose addresses the counter may not see. @address is where the
 * thread entered the kernel, or 0.
 */
#define PAPI_RECORD_DEFERRED (1U << 1)
#define PAPI_RECORD_KERNEL (1U << 2) /* @address is in the kernel */
#define PAPI_RECORD_DATA_ADDRESS (1U << 3) /* @data_address is valid */
#define PAPI_RECORD_LATENCY (1U << 4) /* @latency is valid */
#define PAPI_RECORD_DATA_SOURCE (1U << 5) /* @data_source is valid */

struct papi_record {
	__aligned_u64 stamp;
	__u32 counter; /* the counter's position in the set */
	__u32 flags; /* PAPI_RECORD_* */
	__aligned_u64 address;
	__u32 pid; /* in the pid namespace of the set's creator; 0 if outside that namespace */
	__u32 tid;
	__aligned_u64 time; /* CLOCK_MONOTONIC, in nanoseconds */
	__aligned_u64 period;
	__aligned_u64 data_address;
	__aligned_u64 latency; /* in core cycles */
	__aligned_u64 data_source; /* union perf_mem_data_src */
	__u32 cpu;
	__u32 reserved;
};

/*
 * The histogram is the __u32 buckets of all its regions, one region after the
 * other. The reader may empty a bucket with an atomic exchange.
 *
 * With PAPI_HISTOGRAM_SUMMARY, papi_summary_words() more __u32 words follow, so
 * that the reader can find the new hits without a look at every bucket. They are
 * the inner nodes of a tree whose leaves are the buckets. Node n is summary word
 * n if there is such a word, and else bucket n - papi_summary_words(). Bit i of
 * node n is set when node 32 * n + 1 + i may be nonzero. The kernel updates the
 * tree from the bucket up, so the reader empties the tree from node 0 down.
 */
#define PAPI_SUMMARY_FANOUT 32

static inline __u32 papi_summary_words(__u32 nr_buckets)
{
	return nr_buckets / (PAPI_SUMMARY_FANOUT - 1) + 1;
}

/* A bucket stops growing once it has reached this. */
#define PAPI_BUCKET_FULL 0xffff0000U

/*
 * An address belongs to the region with the highest start that is not above the address, or to the
 * first region if there is none. Returns the address's bucket, counting from the first bucket of
 * @regions, or -1 if the address has no bucket. Stores the region's position in @region.
 */
static inline __s64 papi_histogram_bucket(const struct papi_histogram_region *regions,
					  __u32 nr_regions, __u64 address, __u32 *region)
{
	const struct papi_histogram_region *best = &regions[0];
	__u64 before = 0, before_best = 0, distance, bucket;
	__u32 i;

	for (i = 0; i < nr_regions; before += regions[i++].nr_buckets) {
		if (regions[i].start <= address &&
		    (best->start > address || regions[i].start > best->start)) {
			best = &regions[i];
			before_best = before;
		}
	}
	*region = (__u32)(best - regions);

	/* As in profil(), a region at 0 with the least scale puts every address in one bucket. */
	if (!best->start && best->scale == PAPI_REGION_MIN_SCALE)
		return best->nr_buckets ? (__s64)before_best : -1;
	if (address < best->start)
		return -1;

	/* (distance * scale) >> 17, without overflow */
	distance = address - best->start;
	bucket = (distance >> 17) * best->scale + (((distance & 0x1ffff) * best->scale) >> 17);
	return bucket < best->nr_buckets ? (__s64)(before_best + bucket) : -1;
}

/*
 * The parking word is the first __u32 of its mapping. Disabling and enabling
 * counters is slow, so a program that stops a set may leave it running in the
 * kernel, "parked", for a start that soon follows. The word lets the module stop
 * a set that stays parked, within about 20 ms. PAPI_IOC_START zeroes the word.
 *
 *	to park:	if (atomic_exchange(word, PAPI_PARKING_PARKED) & PAPI_PARKING_EXPIRED)
 *				use PAPI_IOC_STOP instead;
 *	to resume:	if (atomic_exchange(word, 0) & PAPI_PARKING_EXPIRED)
 *				use PAPI_IOC_STOP, which may fail, and PAPI_IOC_START;
 *
 * The module sets PAPI_PARKING_EXPIRED in a word that has not changed for some
 * milliseconds, and then no longer polls that word. If the set was parked, the
 * module stops the set; a running set goes on counting. A parking also expires
 * at once when another set is started on the same thread, or on any whole CPU.
 */
#define PAPI_PARKING_PARKED (1U << 0)
#define PAPI_PARKING_SEEN (1U << 1) /* set by the module at a poll; each exchange clears it */
#define PAPI_PARKING_EXPIRED (1U << 2)

#endif
