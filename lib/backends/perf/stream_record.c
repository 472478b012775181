// SPDX-License-Identifier: BSD-3-Clause
/* Decoding perf's records for a stream. <linux/perf_event.h> describes their layouts. */
#include <string.h>
#include <sys/sysmacros.h>

#include "stream.h"

/* The words of a record that have not been decoded yet. */
struct cursor {
	const unsigned long long *next, *end;
	bool overran;
};

/* Returns NULL if the record has fewer than @count words left. */
static const unsigned long long *take_words(struct cursor *cursor, uint64_t count)
{
	const unsigned long long *words = cursor->next;

	if (count > (uint64_t)(cursor->end - words)) {
		cursor->overran = true;
		return NULL;
	}
	cursor->next += count;
	return words;
}

static uint64_t take_word(struct cursor *cursor)
{
	const unsigned long long *word = take_words(cursor, 1);

	return word ? *word : 0;
}

/* In perf's call chain, a marker precedes the kernel's frames, and another the user's. */
static void decode_frames(struct cursor *cursor, PAPIX_record_t *record)
{
	uint64_t count = take_word(cursor);
	const unsigned long long *chain = take_words(cursor, count);
	uint64_t i = 0;

	if (chain && count && chain[0] == PERF_CONTEXT_KERNEL) {
		record->kernel_frames = &chain[++i];
		for (; i < count && chain[i] != PERF_CONTEXT_USER; i++)
			record->nr_kernel_frames++;
	}
	/* A broken frame pointer can lead to any value, so nothing later is taken for a marker. */
	if (chain && i < count && chain[i] == PERF_CONTEXT_USER) {
		record->user_frames = &chain[i + 1];
		record->nr_user_frames = (unsigned int)(count - i - 1);
	}
}

static void decode_registers(struct cursor *cursor, struct stream_item *item)
{
	uint64_t abi = take_word(cursor);
	const unsigned long long *values = abi ? take_words(cursor, PAPIX_NR_REGISTERS) : NULL;

	if (!values)
		return;
	for (int i = 0; i < PAPIX_NR_REGISTERS; i++) {
#if defined(__aarch64__)
		item->registers[i] = values[i];
#else
		/* perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15. */
		static const unsigned char in_perf[PAPIX_NR_REGISTERS] = { 0,  3,  2,  1,  4,  5,
									   6,  7,  9,  10, 11, 12,
									   13, 14, 15, 16, 8 };

		item->registers[i] = values[in_perf[i]];
#endif
	}
	item->record.registers = item->registers;
	if (abi == PERF_SAMPLE_REGS_ABI_32)
		item->record.flags |= PAPIX_RECORD_32BIT;
}

/* The record has the full room for a stack, and then the number of bytes that could be copied. */
static void decode_stack(struct cursor *cursor, PAPIX_record_t *record)
{
	uint64_t room = take_word(cursor), size;
	const void *stack = take_words(cursor, room / sizeof(uint64_t));

	size = room ? take_word(cursor) : 0;
	cursor->overran |= size > room;
	if (!size)
		return;
	record->stack = stack;
	record->stack_size = (unsigned int)size;
	if (size == room)
		record->flags |= PAPIX_RECORD_STACK_CUT;
}

/* Drop the user's frames unless they were asked for, and mark chains that may be cut. */
static void settle_frames(PAPIX_record_t *record, const PAPIX_stream_options_t *options)
{
	if (!(options->flags & PAPIX_STREAM_USER_FRAMES)) {
		record->user_frames = NULL;
		record->nr_user_frames = 0;
	}
	if (options->max_frames &&
	    record->nr_kernel_frames + record->nr_user_frames >= options->max_frames)
		record->flags |= PAPIX_RECORD_FRAMES_CUT;
}

bool papi_perf_decode_sample(const struct perf_event_header *header,
			     const struct perf_source *source, struct stream_item *item)
{
	const struct perf_stream_sample *sample = (const void *)header;
	struct cursor cursor = { .next = (const void *)(sample + 1),
				 .end = (const void *)((const char *)header + header->size) };
	uint64_t type = source->sample_type;
	PAPIX_record_t *record = &item->record;

	record->type = PAPIX_RECORD_SAMPLE;
	record->time = (long long)sample->time;
	record->pid = (int)sample->pid;
	record->tid = (int)sample->tid;
	record->cpu = (int)sample->cpu;
	record->address = sample->address;
	record->data_address = sample->data_address;
	record->period = type & PERF_SAMPLE_PERIOD ? (long long)take_word(&cursor) : source->period;
	if (type & PERF_SAMPLE_CALLCHAIN)
		decode_frames(&cursor, record);
	if (type & PERF_SAMPLE_STACK_USER) {
		decode_registers(&cursor, item);
		decode_stack(&cursor, record);
	}
	if (type & PRECISE_SAMPLE_FIELDS) {
		record->latency = take_word(&cursor);
		record->data_source = papi_perf_data_source(take_word(&cursor));
	}
	record->flags |= papi_perf_sample_flags(header, record->data_address, record->latency,
						record->data_source);
	/*
	 * IBS gives the interrupt's registers, but with the sampled instruction as the program
	 * counter, which an unwinder cannot use with them. The call chain has the interrupt's own.
	 */
	if (source->is_ibs && record->registers && record->nr_user_frames)
		item->registers[PAPIX_REGISTER_PC] = record->user_frames[0];
	settle_frames(record, &source->ring->ring.stream->options);
	return !cursor.overran;
}

struct mapping_body {
	uint32_t pid, tid;
	uint64_t address, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char name[];
};

struct name_body {
	uint32_t pid, tid;
	char name[];
};

struct task_body {
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct lost_body {
	uint64_t id, count;
};

/* Does a body of @size bytes have a string that begins at @offset, and ends within the body? */
static bool has_string(const void *body, size_t size, size_t offset)
{
	return size > offset && memchr((const char *)body + offset, 0, size - offset);
}

static bool decode_mapping(const struct mapping_body *body, size_t size, PAPIX_record_t *record)
{
	if (!has_string(body, size, sizeof(*body)))
		return false;
	record->type = PAPIX_RECORD_MAPPING;
	record->address = body->address;
	record->length = body->length;
	record->offset = body->inode ? body->offset : 0;
	record->device = makedev(body->major, body->minor);
	record->inode = body->inode;
	record->protection = body->protection;
	/* "//anon", or "//toolong" and the like for a path that the kernel could not give. */
	record->name = strncmp(body->name, "//", 2) ? body->name : "";
	return true;
}

static bool decode_name(const struct name_body *body, size_t size, bool is_exec,
			PAPIX_record_t *record)
{
	if (!has_string(body, size, sizeof(*body)))
		return false;
	record->type = is_exec ? PAPIX_RECORD_EXEC : PAPIX_RECORD_NAME;
	record->pid = (int)body->pid;
	record->tid = (int)body->tid;
	record->name = body->name;
	return true;
}

static bool decode_fork(const struct task_body *body, size_t size, PAPIX_record_t *record)
{
	if (size < sizeof(*body))
		return false;
	record->type = PAPIX_RECORD_FORK;
	record->pid = (int)body->pid;
	record->tid = (int)body->tid;
	record->parent_pid = (int)body->parent_pid;
	record->parent_tid = (int)body->parent_tid;
	return true;
}

static bool decode_loss(const struct lost_body *body, size_t size, PAPIX_record_t *record)
{
	if (size < sizeof(*body))
		return false;
	record->type = PAPIX_RECORD_LOST;
	record->pid = record->tid = 0;
	record->lost = (long long)body->count;
	return true;
}

bool papi_perf_decode_other(const struct perf_event_header *header, PAPIX_record_t *record)
{
	size_t size = header->size - sizeof(*header) - sizeof(struct perf_trailer);
	const void *body = header + 1;
	const struct perf_trailer *trailer = (const void *)((const char *)body + size);

	record->time = (long long)trailer->time;
	record->pid = (int)trailer->pid;
	record->tid = (int)trailer->tid;
	record->cpu = (int)trailer->cpu;
	switch (header->type) {
	case PERF_RECORD_MMAP2:
		return decode_mapping(body, size, record);
	case PERF_RECORD_COMM:
		return decode_name(body, size, header->misc & PERF_RECORD_MISC_COMM_EXEC, record);
	case PERF_RECORD_FORK:
		return decode_fork(body, size, record);
	case PERF_RECORD_LOST:
		return decode_loss(body, size, record);
	case PERF_RECORD_EXIT:
		record->type = PAPIX_RECORD_EXIT;
		return true;
	case PERF_RECORD_THROTTLE:
		record->type = PAPIX_RECORD_THROTTLE;
		return true;
	default:
		return true;
	}
}
