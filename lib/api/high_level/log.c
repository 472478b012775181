// SPDX-License-Identifier: BSD-3-Clause
/*
 * The storage of a thread's region log: chunks of regions, and an arena for names and snapshots.
 * Only the table of names is ever freed, because the report needs the rest at exit.
 */
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/error.h"
#include "base/hash.h"
#include "events/counters.h"
#include "log.h"

/* Chunks start small and double in size, so that a thread with few regions costs little. */
#define FIRST_CHUNK_REGIONS 16
#define FIRST_ARENA_SIZE 512
#define LARGE_CHUNK_SIZE (1 << 20)

/*
 * The size of the hash table of names. A thread that fills the largest table rarely repeats a name,
 * so a still larger table would cost more than the copies that it saves.
 */
#define FIRST_NAME_BUCKETS 32
#define MAX_NAME_BUCKETS 65536

void papi_log_init(struct log *log, size_t row_size, const struct log *first_log)
{
	*log = (struct log){
		.region_size = sizeof(struct region) + row_size,
		.first_log = first_log,
		.losses = { "a count was lost, or a value is not a finite number" },
		.nr_losses = 1,
	};
	for (int i = 0; i < NR_NAME_HINTS; i++)
		log->hints[i] = "";
}

static size_t size_after(const struct chunk *chunk, size_t first_size)
{
	if (!chunk)
		return first_size;
	return chunk->size < LARGE_CHUNK_SIZE ? 2 * chunk->size : chunk->size;
}

static struct chunk *chunk_create(size_t size, struct chunk *next)
{
	struct chunk *chunk = malloc(sizeof(*chunk) + size);

	if (chunk)
		*chunk = (struct chunk){ .next = next, .size = size };
	else
		papi_fail_nomem();
	return chunk;
}

bool papi_log_grow(struct log *log)
{
	size_t size = size_after(log->last_chunk, FIRST_CHUNK_REGIONS * log->region_size);
	struct chunk *chunk;

	if (size / log->region_size > UINT32_MAX - log->nr_regions) {
		papi_fail(PAPI_ENOMEM,
			  "the thread has recorded too many regions for their 32-bit ids");
		return false;
	}
	chunk = chunk_create(size, NULL);
	if (!chunk)
		return false;
	*(log->last_chunk ? &log->last_chunk->next : &log->first_chunk) = chunk;
	log->last_chunk = chunk;
	log->next_region = (char *)chunk->data;
	log->chunk_end = log->next_region + size;
	return true;
}

struct region *papi_log_seek(const struct log *log, struct log_cursor *cursor, uint32_t id)
{
	const struct chunk *chunk = log->first_chunk;

	for (; id >= chunk->size / log->region_size; chunk = chunk->next)
		id -= chunk->size / log->region_size;
	cursor->chunk = chunk;
	cursor->region = (struct region *)((char *)chunk->data + id * log->region_size);
	return cursor->region;
}

struct region *papi_log_next(const struct log *log, struct log_cursor *cursor)
{
	char *next = (char *)cursor->region + log->region_size;

	if (next == (const char *)cursor->chunk->data + cursor->chunk->size) {
		cursor->chunk = cursor->chunk->next;
		next = (char *)cursor->chunk->data;
	}
	cursor->region = (struct region *)next;
	return cursor->region;
}

/* Allocate @size bytes, aligned for a long long. Returns NULL if there is no memory. */
static void *arena_alloc(struct log *log, size_t size)
{
	size = (size + sizeof(long long) - 1) & ~(sizeof(long long) - 1);
	if (!log->arena || size > log->arena->size - log->arena_used) {
		size_t usual = size_after(log->arena, FIRST_ARENA_SIZE);
		struct chunk *chunk = chunk_create(size > usual ? size : usual, log->arena);

		if (!chunk)
			return NULL;
		log->arena = chunk;
		log->arena_used = 0;
	}
	log->arena_used += size;
	return (char *)log->arena->data + log->arena_used - size;
}

/* The bucket that holds @text, or the empty bucket where it belongs. Uses linear probing. */
static const char **name_bucket(const struct log *log, const char *text)
{
	uint64_t hash = EMPTY_HASH;

	for (const char *c = text; *c; c++)
		hash = papi_hash_byte(hash, (unsigned char)*c);
	for (;; hash++) {
		const char **bucket = &log->names[hash & (log->nr_name_buckets - 1)];

		if (!*bucket || !strcmp(*bucket, text))
			return bucket;
	}
}

/*
 * Replace the table of names by an empty one, twice as large until the limit. The old names are not
 * carried over: the table only avoids duplicate copies, so forgetting a name is harmless.
 */
static bool renew_names(struct log *log)
{
	size_t nr_buckets = log->nr_name_buckets ?: FIRST_NAME_BUCKETS / 2;
	const char **names;

	nr_buckets *= nr_buckets < MAX_NAME_BUCKETS ? 2 : 1;
	names = calloc(nr_buckets, sizeof(*names));
	if (!names) {
		papi_fail_nomem();
		return false;
	}
	free(log->names);
	log->names = names;
	log->nr_name_buckets = nr_buckets;
	log->nr_names = 0;
	return true;
}

/*
 * Is @text in a read-only segment of the main program? Such a string never changes and needs no
 * copy. A shared library's strings do not qualify, because the library may be unloaded.
 */
static bool is_constant(const char *text)
{
	const ElfW(Phdr) *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
	size_t nr_headers = getauxval(AT_PHNUM);
	uintptr_t bias = 0;

	/* PT_PHDR comes before every PT_LOAD. */
	for (const ElfW(Phdr) *header = headers; header < headers + nr_headers; header++) {
		if (header->p_type == PT_PHDR)
			bias = (uintptr_t)headers - header->p_vaddr;
		if (header->p_type == PT_LOAD && !(header->p_flags & PF_W) &&
		    (uintptr_t)text - bias - header->p_vaddr < header->p_memsz)
			return true;
	}
	return false;
}

static const char *keep_copy(struct log *log, const char *text)
{
	const char **bucket;
	size_t size;
	char *copy;

	if (2 * log->nr_names >= log->nr_name_buckets && !renew_names(log))
		return NULL;
	bucket = name_bucket(log, text);
	if (*bucket)
		return *bucket;
	size = strlen(text) + 1;
	copy = arena_alloc(log, size);
	if (!copy)
		return NULL;
	log->nr_names++;
	*bucket = memcpy(copy, text, size);
	return copy;
}

const char *papi_log_keep(struct log *log, const char *text)
{
	return is_constant(text) ? text : keep_copy(log, text);
}

struct snapshot *papi_log_add_snapshot(struct log *log, struct region *region)
{
	size_t row_size = log->region_size - sizeof(*region);
	struct snapshot *snapshot = arena_alloc(log, sizeof(*snapshot) + row_size);
	struct snapshot *last = region->last_snapshot;

	if (!snapshot)
		return NULL;
	snapshot->next = last ? last->next : snapshot;
	if (last)
		last->next = snapshot;
	region->last_snapshot = snapshot;
	return snapshot;
}

/*
 * The index of @cause in log->losses, where it is added if need be. Returns 0, the index of a
 * generic message, if there is no room for it.
 */
static int find_loss(struct log *log, const char *cause)
{
	for (int i = 1; i < log->nr_losses; i++) {
		if (!strcmp(log->losses[i], cause))
			return i;
	}
	cause = log->nr_losses < MAX_LOSSES ? papi_log_keep(log, cause) : NULL;
	if (!cause)
		return 0;
	log->losses[log->nr_losses] = cause;
	return log->nr_losses++;
}

void papi_log_lose(struct log *log, unsigned int sets, const char *cause)
{
	/* The enclosing regions lose the same counts. Stop at one that is already marked. */
	for (struct region *region = log->innermost; region && sets & ~region->lost;
	     region = region->parent) {
		if (!region->lost)
			region->loss = (uint8_t)find_loss(log, cause);
		region->lost |= sets;
	}
}

void papi_log_lose_event(struct log *log, int column, const char *cause)
{
	for (struct region *region = log->innermost; region; region = region->parent) {
		if (!region->loss)
			region->loss = (uint8_t)find_loss(log, cause);
		if (column >= 0)
			region->row[column] = NO_NUMBER;
	}
}
