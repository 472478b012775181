// SPDX-License-Identifier: BSD-3-Clause
/* A search tree of counts, with an array beside it for walking the entries. */
#include <search.h>

#include "key_counts.h"
#include "tool.h"

static int compare_keys(const void *left, const void *right)
{
	const struct key_count *a = left, *b = right;

	return COMPARE(a->key, b->key);
}

struct key_count *find_key(const struct key_counts *counts, uint64_t key)
{
	struct key_count **found =
		tfind(&(struct key_count){ .key = key }, &counts->tree, compare_keys);

	return found ? *found : NULL;
}

struct key_count *count_key(struct key_counts *counts, uint64_t key, long long count)
{
	struct key_count *entry = find_key(counts, key);

	if (!entry) {
		entry = allocate(1, sizeof(*entry));
		entry->key = key;
		if (!tsearch(entry, &counts->tree, compare_keys))
			errx(EXIT_FAILURE, "no memory to count the samples");
		counts->entries =
			grow_array(counts->entries, counts->nr_entries, sizeof(struct key_count *));
		counts->entries[counts->nr_entries++] = entry;
	}
	entry->count += count;
	return entry;
}

static int compare_entries(const void *left, const void *right)
{
	return compare_keys(*(struct key_count *const *)left, *(struct key_count *const *)right);
}

void sort_by_key(struct key_counts *counts)
{
	if (counts->nr_entries)
		qsort(counts->entries, counts->nr_entries, sizeof(struct key_count *),
		      compare_entries);
}

void free_key_counts(struct key_counts *counts)
{
	tdestroy(counts->tree, free);
	free(counts->entries);
	*counts = (struct key_counts){ 0 };
}
