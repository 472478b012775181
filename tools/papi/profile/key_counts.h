/* SPDX-License-Identifier: BSD-3-Clause */
/* Counting samples by a 64-bit key, such as an address, in memory that grows only with the keys. */
#ifndef PAPI_PROFILE_KEY_COUNTS_H
#define PAPI_PROFILE_KEY_COUNTS_H

#include <stddef.h>
#include <stdint.h>

struct key_count {
	uint64_t key;
	long long count;
	double weight; /* for the caller; 0 in a new entry */
	void *data; /* for the caller; NULL in a new entry */
};

/* A zeroed struct is empty. Entries never move in memory. */
struct key_counts {
	struct key_count **slots; /* a hash table that is at most half full */
	unsigned int slot_bits;
	struct key_count **entries; /* in the order of their creation, or of sort_by_key() */
	size_t nr_entries;
};

/* Add @count to the entry of @key, which is created if there is none. Returns that entry. */
struct key_count *count_key(struct key_counts *counts, uint64_t key, long long count);
/* Returns NULL if @key has no entry. */
struct key_count *find_key(const struct key_counts *counts, uint64_t key);
void sort_by_key(struct key_counts *counts);
/* Leaves @counts empty. */
void free_key_counts(struct key_counts *counts);
/* The same, after a free() of each entry's data. */
void free_keys_and_data(struct key_counts *counts);

/* A key of two numbers, which sorts by @high first. */
static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

#endif
