/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The regions of one thread. Only that thread writes here, and nothing ever
 * moves, so the report can be made without a lock while the thread goes on.
 */
#ifndef PAPI_API_HIGH_LEVEL_LOG_H
#define PAPI_API_HIGH_LEVEL_LOG_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define NR_NAME_HINTS 32
#define MAX_LOSSES 16

/* What a PAPI_hl_read() found. */
struct reading {
	struct reading *next; /* a ring: the last one leads to the first */
	long long row[];
};

/* Another thread may look past @id only once it has seen @closed. */
struct region {
	const char *name;
	struct region *parent;
	uint32_t id;
	bool closed;
	uint8_t loss; /* the first cause, among the log's */
	uint16_t lost; /* a bit for each group whose columns mean nothing */
	struct reading *last_reading;
	long long row[]; /* the readings at the begin; once closed, the values */
};

struct chunk {
	struct chunk *next;
	size_t size;
	long long data[];
};

struct log {
	struct region *innermost;
	char *next_region, *chunk_end;
	size_t region_size;
	uint32_t nr_regions; /* released after each region's first three fields */
	const char *hints[NR_NAME_HINTS]; /* kept names, by the address of the caller's copy */

	struct chunk *first_chunk, *last_chunk;
	struct chunk *scraps; /* hold the names and the readings; the newest is first */
	size_t scraps_used;
	const char **names; /* kept names, by their hash */
	size_t nr_name_slots, nr_names;
	const char *losses[MAX_LOSSES]; /* why counts were lost */
	int nr_losses;
	const char *mismatch; /* the error that ended the recording, or NULL */
};

void papi_log_init(struct log *log, int nr_columns);

/* These three return false or NULL, having failed, if there is no memory. */
bool papi_log_grow(struct log *log);
const char *papi_log_keep(struct log *log, const char *text);
struct reading *papi_log_add_reading(struct log *log, struct region *region);

/* The open regions have lost these groups' counts, for the cause given. */
void papi_log_lose(struct log *log, unsigned int groups, const char *cause);

/* The region after @region, or the first for NULL. The caller knows that there is one. */
const struct region *papi_log_next(const struct log *log, const struct chunk **chunk,
				   const struct region *region);

/* Only a constant is kept at the caller's address; any other buffer may have changed. */
static force_inline bool papi_same_name(const char *kept, const char *name)
{
	return kept == name || !strcmp(kept, name);
}

/* The next region, not yet part of the log. Its pages are touched before anything is counted. */
static force_inline struct region *papi_log_reserve(struct log *log, const char *name)
{
	const char **hint = &log->hints[((uintptr_t)name ^ (uintptr_t)name >> 5) % NR_NAME_HINTS];
	struct region *region;

	if (unlikely(!papi_same_name(*hint, name))) {
		const char *kept = papi_log_keep(log, name);

		if (!kept)
			return NULL;
		*hint = kept;
	}
	if (unlikely(log->next_region == log->chunk_end) && !papi_log_grow(log))
		return NULL;
	region = (struct region *)log->next_region;
	*region = (struct region){ .name = *hint, .parent = log->innermost, .id = log->nr_regions };
	log->next_region[log->region_size - 1] = 0;
	return region;
}

static force_inline void papi_log_open(struct log *log, struct region *region)
{
	log->innermost = region;
	log->next_region += log->region_size;
	store_release(log->nr_regions, region->id + 1);
}

static force_inline void papi_log_close(struct log *log, struct region *region)
{
	log->innermost = region->parent;
	store_release(region->closed, true);
}

#endif
