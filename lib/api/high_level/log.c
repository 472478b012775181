// SPDX-License-Identifier: BSD-3-Clause
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/error.h"
#include "log.h"

/* Chunks double, so that a thread with few regions costs little. */
#define FIRST_CHUNK_REGIONS 16
#define FIRST_SCRAP_SIZE 512
#define LARGE_CHUNK_SIZE (1 << 20)

/* Past this many slots, names are so rarely repeated that finding them costs more than a copy. */
#define FIRST_NAME_SLOTS 32
#define MAX_NAME_SLOTS 65536

void papi_log_init(struct log *log, int nr_columns)
{
	*log = (struct log){
		.region_size = sizeof(struct region) + nr_columns * sizeof(long long),
		.losses = { "counts were lost" },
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
		papi_fail(PAPI_ENOMEM, "the thread has run out of numbers for its regions");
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

const struct region *papi_log_next(const struct log *log, const struct chunk **chunk,
				   const struct region *region)
{
	if (region) {
		const char *next = (const char *)region + log->region_size;

		if (next != (const char *)(*chunk)->data + (*chunk)->size)
			return (const struct region *)next;
	}
	*chunk = region ? (*chunk)->next : log->first_chunk;
	return (const struct region *)(*chunk)->data;
}

static void *take_scrap(struct log *log, size_t size)
{
	size = (size + sizeof(long long) - 1) & ~(sizeof(long long) - 1);
	if (!log->scraps || size > log->scraps->size - log->scraps_used) {
		size_t usual = size_after(log->scraps, FIRST_SCRAP_SIZE);
		struct chunk *chunk = chunk_create(size > usual ? size : usual, log->scraps);

		if (!chunk)
			return NULL;
		log->scraps = chunk;
		log->scraps_used = 0;
	}
	log->scraps_used += size;
	return (char *)log->scraps->data + log->scraps_used - size;
}

/* Where @text is, or belongs. The hash is FNV-1a. */
static const char **name_slot(const struct log *log, const char *text)
{
	uint32_t hash = 2166136261U;

	for (const char *c = text; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 16777619U;
	for (;; hash++) {
		const char **slot = &log->names[hash & (log->nr_name_slots - 1)];

		if (!*slot || !strcmp(*slot, text))
			return slot;
	}
}

/* The table only saves memory, so a full one is replaced by an empty one. */
static bool renew_names(struct log *log)
{
	size_t nr_slots = log->nr_name_slots ?: FIRST_NAME_SLOTS / 2;
	const char **names;

	nr_slots *= nr_slots < MAX_NAME_SLOTS ? 2 : 1;
	names = calloc(nr_slots, sizeof(*names));
	if (!names) {
		papi_fail_nomem();
		return false;
	}
	free(log->names);
	log->names = names;
	log->nr_name_slots = nr_slots;
	log->nr_names = 0;
	return true;
}

/* Is it in a read-only part of the program itself, which unlike a library is never unloaded? */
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
	const char **slot;
	size_t size;
	char *copy;

	if (2 * log->nr_names >= log->nr_name_slots && !renew_names(log))
		return NULL;
	slot = name_slot(log, text);
	if (*slot)
		return *slot;
	size = strlen(text) + 1;
	copy = take_scrap(log, size);
	if (!copy)
		return NULL;
	log->nr_names++;
	*slot = memcpy(copy, text, size);
	return copy;
}

const char *papi_log_keep(struct log *log, const char *text)
{
	return is_constant(text) ? text : keep_copy(log, text);
}

struct reading *papi_log_add_reading(struct log *log, struct region *region)
{
	size_t row_size = log->region_size - sizeof(*region);
	struct reading *reading = take_scrap(log, sizeof(*reading) + row_size);
	struct reading *last = region->last_reading;

	if (!reading)
		return NULL;
	reading->next = last ? last->next : reading;
	if (last)
		last->next = reading;
	region->last_reading = reading;
	return reading;
}

/* Number 0 stands for any cause that there is no room to keep. */
static int find_loss(struct log *log, const char *cause)
{
	for (int i = 0; i < log->nr_losses; i++) {
		if (!strcmp(log->losses[i], cause))
			return i;
	}
	cause = log->nr_losses < MAX_LOSSES ? papi_log_keep(log, cause) : NULL;
	if (!cause)
		return 0;
	log->losses[log->nr_losses] = cause;
	return log->nr_losses++;
}

void papi_log_lose(struct log *log, unsigned int groups, const char *cause)
{
	/* What a region has lost, those around it have lost too. */
	for (struct region *region = log->innermost; region && groups & ~region->lost;
	     region = region->parent) {
		if (!region->lost)
			region->loss = (uint8_t)find_loss(log, cause);
		region->lost |= groups;
	}
}
