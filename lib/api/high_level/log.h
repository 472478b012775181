/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The log of one thread's regions. Only that thread writes to the log, and no entry ever moves, so
 * another thread can write the journal or the report while the log's own thread keeps running.
 */
#ifndef PAPI_API_HIGH_LEVEL_LOG_H
#define PAPI_API_HIGH_LEVEL_LOG_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define NR_NAME_HINTS 32
#define MAX_LOSSES 16

/* The values that one PAPI_hl_read() found for a region. */
struct snapshot {
	struct snapshot *next; /* circular list: the last snapshot points to the first */
	long long row[];
};

/*
 * One instance of a region, from a begin to its end. Another thread may read @name, @parent, @id
 * and @within once the log's nr_regions includes the region, but the other fields only once it
 * knows that the region is closed.
 */
struct region {
	const char *name;
	struct region *parent;
	uint32_t id;
	bool closed;
	uint8_t loss; /* if a value is missing, the index of the first cause in the log's losses */
	uint16_t lost; /* a bit for each planned set whose counts were lost in this region */
	uint32_t within; /* see papi_log_within() */
	bool is_open_in_cut; /* belongs to the thread that writes the output; see cut.h */
	struct snapshot *last_snapshot;
	/* While open, the readings at the begin; once closed, the region's values. */
	long long row[];
};

struct chunk {
	struct chunk *next;
	size_t size;
	long long data[];
};

struct log {
	struct region *innermost; /* the innermost open region, or NULL */
	const struct log *first_log; /* that of the process's first thread with regions */
	char *next_region, *chunk_end; /* the free space in @last_chunk */
	size_t region_size; /* of a struct region with its row */
	uint32_t nr_regions; /* other threads read it with an acquire; see papi_log_append() */
	/* Cache of stored names, indexed by a hash of the caller's pointer. */
	const char *hints[NR_NAME_HINTS];

	struct chunk *first_chunk, *last_chunk;
	struct chunk *arena; /* chunks for names and snapshots; the newest is first */
	size_t arena_used;
	const char **names; /* hash table of the stored names */
	size_t nr_name_buckets, nr_names;
	const char *losses[MAX_LOSSES]; /* the distinct messages that say why counts were lost */
	int nr_losses;
	/* NULL, or the error message of an unmatched end, after which nothing is recorded. */
	const char *mismatch;
	/* NULL, or the reason why one of the thread's event sets has never started. */
	const char *uncounted;
};

struct log_cursor {
	const struct chunk *chunk;
	struct region *region;
};

/* @row_size is the number of bytes after each struct region. @first_log may be @log itself. */
void papi_log_init(struct log *log, size_t row_size, const struct log *first_log);

/* If there is no memory, the next three functions record PAPI_ENOMEM and return false or NULL. */
bool papi_log_grow(struct log *log);
/* Returns a string equal to @text that lasts as long as the log. */
const char *papi_log_keep(struct log *log, const char *text);
struct snapshot *papi_log_add_snapshot(struct log *log, struct region *region);

/* Mark all open regions as having lost the counts of @sets, a bit mask, because of @cause. */
void papi_log_lose(struct log *log, unsigned int sets, const char *cause);

/*
 * Mark all open regions as lacking one event, because of @cause. @column is the event's column, or
 * -1 for an instant event, whose later readings are as good as ever.
 */
void papi_log_lose_event(struct log *log, int column, const char *cause);

/*
 * Iterate over the log: go to the region @id, or to the next region, and return it. The caller must
 * know from nr_regions that there is such a region.
 */
struct region *papi_log_seek(const struct log *log, struct log_cursor *cursor, uint32_t id);
struct region *papi_log_next(const struct log *log, struct log_cursor *cursor);

/*
 * @kept comes from papi_log_keep(), which returns the caller's own pointer only for a constant
 * string. So equal pointers prove equal names, even if the program reuses a buffer.
 */
static force_inline bool papi_same_name(const char *kept, const char *name)
{
	return kept == name || !strcmp(kept, name);
}

/*
 * A worker thread's regions belong inside the region that the first thread had open when it handed
 * out the work, as at an OpenMP parallel section. For a region that is about to begin as its
 * thread's outermost, returns 1 + the id of the first thread's innermost open region; otherwise 0.
 */
static force_inline uint32_t papi_log_within(const struct log *log)
{
	/* Pairs with the releases in papi_log_enter() and papi_log_leave(). */
	const struct region *around =
		log->innermost ? NULL : load_acquire(log->first_log->innermost);

	return around ? around->id + 1 : 0;
}

/*
 * Prepare the next region, which becomes part of the log only with papi_log_append(). Its last byte
 * is written too, so that any page fault comes before the counters are read, and is not counted in
 * the region. Returns NULL if there is no memory.
 */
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
	*region = (struct region){
		.name = *hint,
		.parent = log->innermost,
		.id = log->nr_regions,
		.within = papi_log_within(log),
	};
	log->next_region[log->region_size - 1] = 0;
	return region;
}

static force_inline void papi_log_append(struct log *log, struct region *region)
{
	log->next_region += log->region_size;
	/* Publishes the region's name, parent and id. Pairs with the acquire in cut.c. */
	store_release(log->nr_regions, region->id + 1);
}

static force_inline void papi_log_enter(struct log *log, struct region *region)
{
	store_release(log->innermost, region);
}

static force_inline void papi_log_leave(struct log *log, const struct region *region)
{
	store_release(log->innermost, region->parent);
}

static force_inline void papi_log_close(struct log *log, struct region *region)
{
	papi_log_leave(log, region);
	/* Publishes the region's values. Pairs with the acquire in find_open(). */
	store_release(region->closed, true);
}

#endif
