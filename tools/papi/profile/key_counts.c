// SPDX-License-Identifier: BSD-3-Clause
/*
 * A hash table of counts, with an array beside it for walking the entries. The unwinder looks up
 * two keys for each frame of each sample, for which tsearch() is too slow.
 */
#include "key_counts.h"
#include "tool.h"

#define FIRST_SLOT_BITS 3
/* 2^64 divided by the golden ratio, for Fibonacci hashing. */
#define HASH_FACTOR 0x9e3779b97f4a7c15ULL

/* Returns the slot that has @key, or else the free slot where @key belongs. */
static struct key_count **find_slot(const struct key_counts *counts, uint64_t key)
{
	size_t mask = ((size_t)1 << counts->slot_bits) - 1;
	size_t at = (key ^ key >> 29) * HASH_FACTOR >> (64 - counts->slot_bits);

	while (counts->slots[at] && counts->slots[at]->key != key)
		at = (at + 1) & mask;
	return &counts->slots[at];
}

struct key_count *find_key(const struct key_counts *counts, uint64_t key)
{
	return counts->slots ? *find_slot(counts, key) : NULL;
}

static void make_room(struct key_counts *counts)
{
	if (counts->slots && 2 * counts->nr_entries < (size_t)1 << counts->slot_bits)
		return;
	counts->slot_bits = counts->slots ? counts->slot_bits + 1 : FIRST_SLOT_BITS;
	free(counts->slots);
	counts->slots = allocate((size_t)1 << counts->slot_bits, sizeof(struct key_count *));
	for (size_t i = 0; i < counts->nr_entries; i++)
		*find_slot(counts, counts->entries[i]->key) = counts->entries[i];
}

struct key_count *count_key(struct key_counts *counts, uint64_t key, long long count)
{
	struct key_count *entry = find_key(counts, key);

	if (!entry) {
		entry = allocate(1, sizeof(*entry));
		entry->key = key;
		make_room(counts);
		*find_slot(counts, key) = entry;
		counts->entries =
			grow_array(counts->entries, counts->nr_entries, sizeof(struct key_count *));
		counts->entries[counts->nr_entries++] = entry;
	}
	entry->count += count;
	return entry;
}

static int compare_entries(const void *left, const void *right)
{
	const struct key_count *const *a = left, *const *b = right;

	return COMPARE((*a)->key, (*b)->key);
}

void sort_by_key(struct key_counts *counts)
{
	if (counts->nr_entries)
		qsort(counts->entries, counts->nr_entries, sizeof(struct key_count *),
		      compare_entries);
}

void free_key_counts(struct key_counts *counts)
{
	for (size_t i = 0; i < counts->nr_entries; i++)
		free(counts->entries[i]);
	free(counts->slots);
	free(counts->entries);
	*counts = (struct key_counts){ 0 };
}

void free_keys_and_data(struct key_counts *counts)
{
	for (size_t i = 0; i < counts->nr_entries; i++)
		free(counts->entries[i]->data);
	free_key_counts(counts);
}
