// SPDX-License-Identifier: BSD-3-Clause
/*
 * Stepping through a stream's ring on the perf back end: for the stream's reader, who holds the
 * library lock, and for a set's reads, which hold no lock and look for throttling among the
 * records that have not been taken yet.
 */
#include <string.h>

#include "stream.h"

/* Room for a mapping with a path of some hundred bytes. */
#define USUAL_SIDE_BAND_SIZE 1024

static struct perf_ring *ring_of(const struct stream_ring *ring)
{
	return container_of(ring, struct perf_ring, ring);
}

/* Records and their fields are aligned, so a word never wraps around the ring's end. */
static const void *word_at(const struct perf_ring *ring, uint64_t position)
{
	return ring->data + (position & (ring->size - sizeof(uint64_t)));
}

static struct perf_event_header header_at(const struct perf_ring *ring, uint64_t position)
{
	return *(const struct perf_event_header *)word_at(ring, position);
}

/* @unread is the number of bytes from the record's start to the ring's head. */
static bool is_well_formed(const struct perf_ring *ring, struct perf_event_header header,
			   uint64_t unread)
{
	size_t least = header.type == PERF_RECORD_SAMPLE ?
			       sizeof(struct perf_stream_sample) :
			       sizeof(header) + sizeof(struct perf_trailer);

	return unread <= ring->size && header.size <= unread && header.size >= least &&
	       !(header.size % sizeof(uint64_t));
}

/* A field that samples have near their start, and other records in their trailer. */
#define common_field(ring, position, header, field)                                       \
	(*(const uint64_t *)word_at(                                                      \
		ring, (position) + ((header).type == PERF_RECORD_SAMPLE ?                 \
					    offsetof(struct perf_stream_sample, field) :  \
					    (header).size - sizeof(struct perf_trailer) + \
						    offsetof(struct perf_trailer, field))))

/* Pairs with the kernel's write barrier in perf_output_put_handle(). */
static uint64_t head_of(const struct perf_ring *ring)
{
	return load_acquire(ring->page->data_head);
}

static uint64_t ring_find_end(struct stream_ring *ring)
{
	return head_of(ring_of(ring));
}

static long long ring_next_time(const struct stream_ring *base)
{
	const struct perf_ring *ring = ring_of(base);
	struct perf_event_header header = header_at(ring, base->position);

	return (long long)common_field(ring, base->position, header, time);
}

/* Add one of @source's records to @tally. Returns false for a sample that nobody wants. */
static bool tally_record(struct ring_tally *tally, const struct perf_source *source,
			 struct perf_event_header header)
{
	tally->throttles += header.type == PERF_RECORD_THROTTLE;
	if (header.type != PERF_RECORD_SAMPLE)
		return true;
	if (source->is_ibs && !papi_perf_is_in_domain(&header, source->domain))
		return false;
	tally->samples++;
	return true;
}

/* The record at the ring's position, in one piece. */
static const struct perf_event_header *whole_record(struct perf_ring *ring, size_t size)
{
	const char *start = word_at(ring, ring->ring.position);
	size_t before_end = ring->data + ring->size - start;

	if (size <= before_end)
		return (const void *)start;
	memcpy(mempcpy(ring->unwrapped, start, before_end), ring->data, size - before_end);
	return (const void *)ring->unwrapped;
}

/* Returns false if the record is malformed. */
static bool take_record(struct perf_ring *ring, struct perf_event_header header,
			struct stream_item *item)
{
	uint64_t id = common_field(ring, ring->ring.position, header, id);
	struct perf_source *source = NULL;

	/* A loss has the id of the next writer, who need not be the loser. */
	if (header.type != PERF_RECORD_LOST)
		item->source = papi_stream_find_source(ring->ring.stream, id);
	if (item->source) {
		struct ring_tally tally;
		bool is_wanted;

		source = container_of(item->source, struct perf_source, source);
		tally = *papi_perf_latch_peek(&source->taken);
		is_wanted = tally_record(&tally, source, header);
		tally.position = ring->ring.position + header.size;
		papi_perf_latch_write(&source->taken, &tally);
		if (!is_wanted)
			return true;
	}
	if (source && (header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_THROTTLE))
		item->record.event = source->counter;
	if (header.type != PERF_RECORD_SAMPLE)
		return papi_perf_decode_other(whole_record(ring, header.size), &item->record);
	return !source || papi_perf_decode_sample(whole_record(ring, header.size), source, item);
}

static void ring_take(struct stream_ring *base, struct stream_item *item)
{
	struct perf_ring *ring = ring_of(base);
	struct perf_event_header header = header_at(ring, base->position);
	uint64_t next = base->position + header.size;
	PAPIX_record_t *record = &item->record;

	if (!is_well_formed(ring, header, base->end - base->position) ||
	    !take_record(ring, header, item)) {
		/* The start of the next record is unknown, so the rest of the round is lost. */
		*record =
			(PAPIX_record_t){ .type = PAPIX_RECORD_LOST, .cpu = ring->cpu, .lost = 1 };
		item->source = NULL;
		WRITE_ONCE(ring->malformed, ring->malformed + 1);
		next = base->end;
	}
	if (record->type == PAPIX_RECORD_LOST) {
		WRITE_ONCE(ring->lost, ring->lost + record->lost);
		if (base->stream->options.flags & PAPIX_STREAM_SIDE_BAND)
			record->flags |= PAPIX_RECORD_SIDE_BAND_LOST;
	}
	/* Pairs with the acquires in papi_perf_source_tally(). */
	store_release(base->position, next);
}

/* Could a record have been dropped, with these two ends of the ring? */
static bool is_full(const struct perf_ring *ring, uint64_t tail, uint64_t head)
{
	size_t room = papi_stream_sample_size(&ring->ring.stream->options);

	return head - tail + (room > USUAL_SIDE_BAND_SIZE ? room : USUAL_SIDE_BAND_SIZE) >=
	       ring->size;
}

static void ring_release(struct stream_ring *base)
{
	struct perf_ring *ring = ring_of(base);

	/* Pairs with the kernel's load of data_tail in __perf_output_begin(). */
	store_release(ring->page->data_tail, base->position);
	if (is_full(ring, base->released, head_of(ring)))
		WRITE_ONCE(ring->nr_found_full, ring->nr_found_full + 1);
}

const struct stream_ring_ops papi_perf_ring_ops = {
	.find_end = ring_find_end,
	.next_time = ring_next_time,
	.take = ring_take,
	.release = ring_release,
};

/* Add to @tally the records from @position on, which the kernel may be overwriting. */
static speculative void tally_unread(struct ring_tally *tally, const struct perf_source *source,
				     uint64_t position)
{
	const struct perf_ring *ring = source->ring;
	uint64_t head = head_of(ring);

	tally->nr_found_full += is_full(ring, READ_ONCE(ring->page->data_tail), head);
	while (position < head) {
		struct perf_event_header header = header_at(ring, position);

		if (!is_well_formed(ring, header, head - position)) {
			tally->malformed++;
			return;
		}
		tally->lost += header.type == PERF_RECORD_LOST;
		if (common_field(ring, position, header, id) == source->source.id)
			tally_record(tally, source, header);
		position += header.size;
	}
}

/*
 * @lost, @nr_found_full and @malformed are those of the whole ring, and an unread report of losses
 * counts as 1. So these three only tell whether anything may be missing.
 */
struct ring_tally papi_perf_source_tally(const struct perf_source *source)
{
	const struct perf_ring *ring = source->ring;
	struct ring_tally tally;
	uint64_t position;

	do {
		/* The totals come second, so they include at least all that is before @position. */
		position = load_acquire(ring->ring.position);
		papi_perf_latch_read(&source->taken, &tally);
		tally.lost = READ_ONCE(ring->lost);
		tally.nr_found_full = READ_ONCE(ring->nr_found_full);
		tally.malformed = READ_ONCE(ring->malformed);
		tally_unread(&tally, source, position > tally.position ? position : tally.position);
		/* The kernel overwrites a record only after the position has moved past it. */
		order_loads();
	} while (load_acquire(ring->ring.position) != position);
	return tally;
}

static bool is_step(struct perf_event_header header)
{
	return header.type == PERF_RECORD_MMAP2 || header.type == PERF_RECORD_EXIT ||
	       (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC));
}

speculative bool papi_perf_next_step(const struct perf_source *source, uint64_t *position,
				     struct perf_step *step)
{
	const struct perf_ring *ring = source->ring;

	for (uint64_t head = head_of(ring); *position < head;) {
		struct perf_event_header header = header_at(ring, *position);
		uint64_t start = *position;
		const uint32_t *pid_and_tid;

		if (!is_well_formed(ring, header, head - start))
			break;
		*position += header.size;
		if (!is_step(header) || common_field(ring, start, header, id) != source->source.id)
			continue;
		pid_and_tid = word_at(ring, *position - sizeof(struct perf_trailer));
		*step = (struct perf_step){ header.type, (pid_t)pid_and_tid[1],
					    common_field(ring, start, header, time) };
		return true;
	}
	return false;
}
