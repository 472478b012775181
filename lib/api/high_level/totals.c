// SPDX-License-Identifier: BSD-3-Clause
/* Finding the region of a call path, and summing its calls. totals.h explains the design. */
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "row.h"
#include "totals.h"

#define FIRST_BUCKETS 32

/*
 * There are three copies of the sums, each a row followed by the number of calls. The thread
 * writes the first two in turn, so that one of them is always whole. A seqlock would not do: a
 * signal handler may interrupt the update, and then wait for the thread that reads the sums.
 */
enum {
	FROZEN_COPY = 2,
	NR_COPIES
};

struct total {
	struct region *next_in_bucket, *next_variant;
	unsigned int turn; /* its lowest bit selects the current copy */
	uint8_t loss; /* for a variant, the cause of its missing values */
	long long copies[];
};

size_t papi_total_size(const struct plan *plan)
{
	return sizeof(struct total) + sizeof(long long) * NR_COPIES * (plan->nr_columns + 1);
}

static struct total *total_of(const struct region *region)
{
	return (struct total *)(region->row + papi_plan.nr_columns);
}

static long long *copy_of(struct total *total, unsigned int index)
{
	return total->copies + (size_t)index * (papi_plan.nr_columns + 1);
}

static struct region **bucket_of(const struct paths *paths, const struct region *parent,
				 uint32_t within, const char *name)
{
	uint64_t hash = EMPTY_HASH + (parent ? parent->id + 1 : within);

	while (*name)
		hash = papi_hash_byte(hash, (unsigned char)*name++);
	return &paths->buckets[hash & (paths->nr_buckets - 1)];
}

static void insert(struct paths *paths, struct region *region)
{
	struct region **bucket = bucket_of(paths, region->parent, region->within, region->name);

	total_of(region)->next_in_bucket = *bucket;
	*bucket = region;
}

static bool grow(struct paths *paths)
{
	size_t nr_old = paths->nr_buckets, nr_new = nr_old ? 2 * nr_old : FIRST_BUCKETS;
	struct region **old = paths->buckets, **buckets = calloc(nr_new, sizeof(struct region *));

	if (!buckets) {
		papi_fail_nomem();
		return false;
	}
	paths->buckets = buckets;
	paths->nr_buckets = nr_new;
	for (size_t i = 0; i < nr_old; i++) {
		for (struct region *region = old[i], *next; region; region = next) {
			next = total_of(region)->next_in_bucket;
			insert(paths, region);
		}
	}
	free(old);
	return true;
}

/* Prepare a region with no calls. The caller appends it to the log. */
static struct region *reserve(struct log *log, const char *name, struct region *parent,
			      uint32_t within)
{
	struct region *region = papi_log_reserve(log, name);

	if (!region)
		return NULL;
	region->parent = parent;
	region->within = within;
	memset(region->row, 0, log->region_size - sizeof(*region));
	return region;
}

static force_inline bool is_path(const struct region *region, const struct region *parent,
				 uint32_t within, const char *name)
{
	return region->parent == parent && region->within == within &&
	       papi_same_name(region->name, name);
}

static out_of_line struct region *look_up(struct paths *paths, struct log *log, uint32_t within,
					  const char *name)
{
	struct region *region;

	if (paths->nr_paths == paths->nr_buckets && !grow(paths))
		return NULL;
	region = *bucket_of(paths, log->innermost, within, name);
	while (region && !is_path(region, log->innermost, within, name))
		region = total_of(region)->next_in_bucket;
	if (region)
		return region;
	region = reserve(log, name, log->innermost, within);
	if (!region)
		return NULL;
	papi_log_append(log, region);
	insert(paths, region);
	paths->nr_paths++;
	return region;
}

struct region *papi_totals_find(struct paths *paths, struct log *log, const char *name)
{
	uintptr_t key = (uintptr_t)name + (uintptr_t)log->innermost;
	struct region **hint = &paths->hints[(key ^ key >> 5) % NR_NAME_HINTS];
	uint32_t within = papi_log_within(log);

	if (unlikely(!*hint || !is_path(*hint, log->innermost, within, name))) {
		*hint = look_up(paths, log, within, name);
		if (!*hint)
			return NULL;
	}
	(*hint)->lost = (*hint)->loss = 0;
	return *hint;
}

/* The sum of an instant event is kept as a double, since a sum of large levels could overflow. */
static long long add_as_double(const struct planned_event *event, long long sum, long long value)
{
	double addend = event->is_double   ? papi_as_double(value) :
			event->is_unsigned ? (double)(unsigned long long)value :
					     (double)value;

	return papi_double_bits(papi_as_double(sum) + addend);
}

static out_of_line void add_special_columns(long long *next, const long long *sums,
					    const long long *values)
{
	for (int i = 0; i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];
		int at = event->column;

		if (values[at] == NO_NUMBER)
			WRITE_ONCE(next[at], NO_NUMBER);
		else if (event->is_double || event->instant)
			WRITE_ONCE(next[at], add_as_double(event, sums[at], values[at]));
	}
}

static force_inline void add(struct total *total, const long long *values, bool is_plain)
{
	const long long *sums = copy_of(total, total->turn & 1);
	long long *next = copy_of(total, ~total->turn & 1);
	int nr_columns = papi_plan.nr_columns;

	/* A reader that sees any of the stores below must also see the previous turn. */
	order_stores();
	for (int i = 0; i < nr_columns; i++)
		WRITE_ONCE(next[i], (long long)((unsigned long long)sums[i] + values[i]));
	WRITE_ONCE(next[nr_columns], sums[nr_columns] + 1);
	if (!is_plain)
		add_special_columns(next, sums, values);
	/* Pairs with the acquire in papi_total_freeze(). */
	store_release(total->turn, total->turn + 1);
}

void papi_totals_add(struct region *region, const long long *values)
{
	add(total_of(region), values, true);
}

static bool lacks_the_same(struct total *variant, uint8_t loss, const long long *values)
{
	const long long *sums = copy_of(variant, variant->turn & 1);

	for (int i = 0; i < papi_plan.nr_events; i++) {
		int at = papi_plan.events[i].column;

		if ((sums[at] == NO_NUMBER) != (values[at] == NO_NUMBER))
			return false;
	}
	return variant->loss == loss;
}

int papi_totals_add_checked(struct log *log, struct region *region, long long *values)
{
	struct total *total = total_of(region);
	struct region *variant = total->next_variant;
	bool is_complete = true;

	for (int i = 0; i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];

		if (region->lost & 1U << event->set_index || !papi_is_number(event, values)) {
			values[event->column] = NO_NUMBER;
			is_complete = false;
		}
	}
	if (is_complete) {
		add(total, values, false);
		return PAPI_OK;
	}
	while (variant && !lacks_the_same(total_of(variant), region->loss, values))
		variant = total_of(variant)->next_variant;
	if (variant) {
		add(total_of(variant), values, false);
		return PAPI_OK;
	}
	variant = reserve(log, region->name, region->parent, region->within);
	if (!variant)
		return PAPI_ENOMEM;
	total_of(variant)->loss = region->loss;
	total_of(variant)->next_variant = total->next_variant;
	total->next_variant = variant;
	add(total_of(variant), values, false);
	papi_log_append(log, variant);
	return PAPI_OK;
}

static long long mean_of(const struct planned_event *event, long long sum, long long nr_calls)
{
	double mean = papi_as_double(sum) / (double)nr_calls;
	double rounded = mean < 0 ? mean - 0.5 : mean + 0.5;

	if (event->is_double)
		return papi_double_bits(mean);
	/* A mean of the largest integers can round to just outside their range. */
	if (event->is_unsigned)
		return rounded < 0x1p64 ? (long long)(unsigned long long)rounded : -1;
	return rounded < 0x1p63 ? (long long)rounded : LLONG_MAX;
}

void papi_total_freeze(struct region *region)
{
	struct total *total = total_of(region);
	long long *frozen = copy_of(total, FROZEN_COPY), nr_calls;
	unsigned int turn;

	do {
		/* Pairs with the release in add(). */
		turn = load_acquire(total->turn);
		for (int i = 0; i <= papi_plan.nr_columns; i++)
			frozen[i] = READ_ONCE(copy_of(total, turn & 1)[i]);
		order_loads();
	} while (READ_ONCE(total->turn) != turn);

	nr_calls = frozen[papi_plan.nr_columns];
	for (int i = 0; nr_calls && i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];

		if (event->instant && frozen[event->column] != NO_NUMBER)
			frozen[event->column] = mean_of(event, frozen[event->column], nr_calls);
	}
}

struct frozen_total papi_total_frozen(const struct region *region)
{
	struct total *total = total_of(region);
	const long long *row = copy_of(total, FROZEN_COPY);

	return (struct frozen_total){ row, row[papi_plan.nr_columns], total->loss };
}
