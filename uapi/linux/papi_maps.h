/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/* What can be mapped from /dev/papi: counter page, ring, histogram and parking word. */
#ifndef _UAPI_LINUX_PAPI_MAPS_H
#define _UAPI_LINUX_PAPI_MAPS_H

#include <linux/papi.h>

/*
 * The counter page. Only the counted thread may read it, like this:
 *
 *	do {
 *		sequence = page->sequence;
 *		barrier();
 *		for each slot:
 *			if (slot->index)
 *				value = slot->count +
 *					((rdpmc(slot->index - 1) - slot->start) & slot->mask);
 *			else if (slot->flags & PAPI_SLOT_IDLE)
 *				value = slot->count;
 *			else
 *				give up, and use PAPI_IOC_READ;
 *		barrier();
 *	} while (page->sequence != sequence);
 *
 * The kernel writes the page only by interrupting that thread, so compiler
 * barriers are enough. Mapping the page is what allows rdpmc on x86. On arm64,
 * index - 1 is the n of PMEVCNTRn_EL0, or 31 for PMCCNTR_EL0.
 */

/* The counter is for another type of core than the one that the thread is on. */
#define PAPI_SLOT_IDLE (1U << 0)
/* The counter is of a multiplexed set, and waits for its turn; its @count is valid. */
#define PAPI_SLOT_WAITING (1U << 1)

struct papi_slot {
	__u32 index;
	__u32 flags;
	__aligned_u64 start;
	__aligned_u64 mask;
	__aligned_u64 count;
	__aligned_u64 enabled; /* these two only in a multiplexed set; see below */
	__aligned_u64 running;
	__aligned_u64 reserved[2];
};

/*
 * The page tells times if @tick_length is not 0, and only while some slot has
 * an index. A tick is one of the time-stamp counter on x86, and of CNTVCT_EL0 on
 * arm64. Within the same loop, and modulo 2^64:
 *
 *	since(stamp) = ((ticks() - stamp) * tick_length) >> 32, in 128 bits
 *
 * In a multiplexed set, the times of struct papi_value are
 *
 *	now = page->set_time + since(page->set_stamp);
 *	time_enabled = slot->enabled + now;
 *	time_running = slot->running + (slot->index ? now : 0);
 *
 * In a set without flags, @cpu_stamp changes at each start and whenever the
 * thread gets a CPU. CLOCK_THREAD_CPUTIME_ID is then
 *
 *	page->cpu_time + since(page->cpu_stamp)
 *
 * unless @cpu_time is 0. After @cpu_lifetime ticks that may have drifted.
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
 * Records grow at the end, by a call stack for instance: step by record_size.
 */
struct papi_ring_header {
	__aligned_u64 tail; /* the only field that the reader writes and the kernel reads */
	__u32 nr_records;
	__u32 record_size;
	__u32 records_offset;
	__u32 reserved[11];
};

#define PAPI_RECORD_EXACT (1U << 0) /* @address is the instruction that caused the event */
/* The interrupt came in kernel mode, which is not counted; @address is where it was entered. */
#define PAPI_RECORD_DEFERRED (1U << 1)
#define PAPI_RECORD_KERNEL (1U << 2) /* @address is in the kernel */
#define PAPI_RECORD_DATA_ADDRESS (1U << 3) /* these three say which fields are valid */
#define PAPI_RECORD_LATENCY (1U << 4)
#define PAPI_RECORD_DATA_SOURCE (1U << 5)

struct papi_record {
	__aligned_u64 stamp;
	__u32 counter; /* its position in the set */
	__u32 flags; /* PAPI_RECORD_* */
	__aligned_u64 address;
	__u32 pid; /* in the pid namespace of the set's creator; 0 if outside it */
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
 * other. The reader may empty one with an atomic exchange.
 *
 * With PAPI_HISTOGRAM_SUMMARY, papi_summary_words() more __u32 words follow, so
 * that the reader can find the new hits without a look at every bucket. They are
 * the inner nodes of a tree whose leaves are the buckets. Node n is summary word
 * n if there is such a word, and else bucket n - papi_summary_words(). Bit i of
 * node n is set when node 32 * n + 1 + i may be nonzero. The kernel updates the
 * tree from the bucket up, so the reader empties it from node 0 down.
 */
#define PAPI_SUMMARY_FANOUT 32

static inline __u32 papi_summary_words(__u32 nr_buckets)
{
	return nr_buckets / (PAPI_SUMMARY_FANOUT - 1) + 1;
}

/* A bucket stops growing once it has reached this. */
#define PAPI_BUCKET_FULL 0xffff0000U

/*
 * An address belongs to the region with the highest start that is not above it,
 * or else to the first. Returns its bucket, counting from the first of @regions,
 * and that region's position in @region; or -1 if it has no bucket.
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

	/* As in profil(), this region takes everything in its first bucket. */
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
 * a set that stays parked, within about 20 ms. PAPI_IOC_START zeroes it.
 *
 *	to park:	if (atomic_exchange(word, PAPI_PARKING_PARKED) & PAPI_PARKING_EXPIRED)
 *				use PAPI_IOC_STOP instead;
 *	to resume:	if (atomic_exchange(word, 0) & PAPI_PARKING_EXPIRED)
 *				use PAPI_IOC_STOP, which may fail, and PAPI_IOC_START;
 *
 * The module sets PAPI_PARKING_EXPIRED in a word that has not changed for some
 * milliseconds, and no longer looks at it. If the set was parked, the module
 * stops it; if not, it goes on counting. A parking also expires at once when
 * another set is started on the same thread, or on any whole CPU.
 */
#define PAPI_PARKING_PARKED (1U << 0)
#define PAPI_PARKING_SEEN (1U << 1) /* the module's mark, which each exchange removes */
#define PAPI_PARKING_EXPIRED (1U << 2)

#endif
