/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The implementation of PAPIX_read_inline() in <papi_ext.h>. The library's own fast paths use it
 * too. Programs do not use these names, but have the code compiled in, so the layouts must never
 * change.
 */
#ifndef _PAPI_INLINE_READER_H
#define _PAPI_INLINE_READER_H

#define PAPIX_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

#if defined(__clang__) || __GNUC__ >= 8
#define PAPIX_UNROLL _Pragma("GCC unroll 8")
#else
#define PAPIX_UNROLL
#endif

/*
 * The counter page of <linux/papi_maps.h> as an array of rows. Row 0 is the page's header, and row
 * 1 + i is the slot of counter i.
 */
struct papix_row {
	/*
	 * In the header, the page's sequence count. In a slot, the number of the hardware counter
	 * plus 1, or 0 if rdpmc cannot read the counter now.
	 */
	uint32_t word;
	uint32_t flags;
	/* The counter's total was @count when the register, whose bits are @mask, read @start. */
	uint64_t start, mask, count;
	uint64_t rest[4];
};

struct PAPIX_reader {
	/*
	 * While the set runs and can be read from its page, the counted thread's thread pointer
	 * plus the number of events; otherwise 0. So one comparison checks the state of the set,
	 * the calling thread and the caller's count.
	 */
	uintptr_t ticket;
	const struct papix_row *page;
	const long long *base; /* the readings at the last start or reset */
};

#if defined(__x86_64__) || defined(__i386__)
#define PAPIX_HAVE_RDPMC 1

PAPIX_INLINE uint64_t papix_rdpmc(uint32_t counter)
{
	unsigned long low, high;

	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
	return (uint64_t)high << 32 | low;
}

/* The address of the calling thread's control block, which is unique among living threads. */
PAPIX_INLINE const void *papix_thread_pointer(void)
{
	const void *pointer;

#ifdef __x86_64__
	__asm__("mov {%%fs:0, %0|%0, fs:0}" : "=r"(pointer));
#else
	__asm__("mov {%%gs:0, %0|%0, gs:0}" : "=r"(pointer));
#endif
	return pointer;
}

#elif defined(__aarch64__)
#define PAPIX_HAVE_RDPMC 1

extern const char papix_counter_stubs[32][16] __attribute__((__visibility__("hidden")));

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PAPIX_STUB(counter) "hint 34\nmrs x17, " counter "\nret\n.balign 16\n"
#else
#define PAPIX_STUB(counter) "mrs x17, " counter "\nret\n.balign 16\n"
#endif

/*
 * On arm64 the number of a counter register is part of the mrs instruction. So there is a table
 * with a 16-byte stub for each register, and the read calls the stub for @counter.
 */
PAPIX_INLINE uint64_t papix_rdpmc(uint32_t counter)
{
	register uint64_t value __asm__("x17");

	__asm__ __volatile__(
		".ifndef papix_counter_stubs\n"
		".pushsection .text.papix,\"axG\",@progbits,papix_counter_stubs,comdat\n"
		".weak papix_counter_stubs\n.hidden papix_counter_stubs\n"
		".balign 16\npapix_counter_stubs:\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n" PAPIX_STUB(
			"pmevcntr\\n\\()_el0") ".endr\n" PAPIX_STUB("pmccntr_el0") ".popsection\n.endif\n"
										   "blr %1"
		: "=r"(value)
		: "r"(papix_counter_stubs[counter])
		: "x30");
	return value;
}

PAPIX_INLINE const void *papix_thread_pointer(void)
{
	const void *pointer;

	__asm__("mrs %0, tpidr_el0" : "=r"(pointer));
	return pointer;
}

#else
#define PAPIX_HAVE_RDPMC 0

PAPIX_INLINE uint64_t papix_rdpmc(uint32_t counter)
{
	return counter & 0;
}
#endif

/*
 * Read the first @nr_slots counters with rdpmc, and store their totals, less @base unless that is
 * NULL. Only the counted thread may call this, since rdpmc reads the caller's own CPU.
 *
 * Returns 0 if a counter cannot be read with rdpmc, or if the module rewrote the page during the
 * read; @counts is then garbage, and the caller takes a slower path. The module changes the
 * sequence count whenever it rewrites a slot. It does so on the counted thread's CPU, in an
 * interrupt or a context switch, so the two compiler barriers are enough to pair with its stores.
 */
PAPIX_INLINE int papix_read_page(const struct papix_row *page, long long *counts,
				 const long long *base, int nr_slots)
{
	uint32_t sequence = *(const volatile uint32_t *)&page->word, counter;
	int i;

	__asm__ __volatile__("" ::: "memory");
	PAPIX_UNROLL
	for (i = 0; i < nr_slots; i++) {
		const struct papix_row *slot = &page[1 + i];
		uint64_t raw;

		counter = *(const volatile uint32_t *)&slot->word;
		if (__builtin_expect((int32_t)--counter < 0, 0))
			return 0;
		raw = papix_rdpmc(counter);
		counts[i] = (long long)(slot->count + ((raw - slot->start) & slot->mask)) -
			    (base ? base[i] : 0);
	}
	__asm__ __volatile__("" ::: "memory");
	return page->word == sequence;
}

#define PAPIX_MAX_INLINE 8

/* The fast path of PAPIX_read_inline(). Returns 0, with @values untouched, if it does not apply. */
PAPIX_INLINE int papix_read_quickly(const struct PAPIX_reader *reader, long long *values, int count)
{
#if PAPIX_HAVE_RDPMC
	long long counts[PAPIX_MAX_INLINE];
	const long long *base;
	int i;

	/* Reload *@reader, which an earlier call or a signal handler may have changed. */
	__asm__ __volatile__("" ::: "memory");
	if (__builtin_expect(count < 1 || count > PAPIX_MAX_INLINE ||
				     reader->ticket != (uintptr_t)papix_thread_pointer() + count,
			     0))
		return 0;
	base = reader->base;
	if (__builtin_expect(!papix_read_page(reader->page, counts, NULL, count), 0))
		return 0;
	PAPIX_UNROLL
	for (i = 0; i < count; i++)
		values[i] = counts[i] - base[i];
	return 1;
#else
	return (void)reader, (void)values, (void)count, 0;
#endif
}

#endif
