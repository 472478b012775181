// SPDX-License-Identifier: GPL-2.0-only
/*
 * The writers' side of a stream. A writer reserves room by advancing the head with a
 * compare-and-swap, fills the record in, and then stamps it. <linux/papi_stream.h> has the reader's
 * side.
 */
#include <linux/random.h>
#include <linux/slab.h>

#include "stream.h"

/* An irq_work, because an NMI may not wake a thread. */
static void stream_notify(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct papi_stream, notify)->readers);
}

struct papi_stream *papi_stream_create(struct papi_quota *quota,
				       const struct papi_ioc_stream *request)
{
	struct papi_stream *stream;
	int err;

	if (!is_power_of_2(request->data_size) || request->data_size < PAPI_MIN_STREAM_SIZE ||
	    request->data_size > PAPI_MAX_STREAM_SIZE ||
	    request->wakeup_size > request->data_size / 2 || request->reserved)
		return ERR_PTR(-EINVAL);

	stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return ERR_PTR(-ENOMEM);
	err = papi_buffer_alloc(&stream->buffer, quota,
				sizeof(*stream->header) + request->data_size);
	if (err) {
		kfree(stream);
		return ERR_PTR(err);
	}

	refcount_set(&stream->references, 1);
	stream->header = stream->buffer.memory;
	stream->data = stream->header + 1;
	stream->size = request->data_size;
	stream->wakeup_size = max(request->wakeup_size, 1U);
	/* Positions are even, so no stamp is 0, which is what a new buffer holds. */
	stream->key = get_random_u64() | 1;
	stream->header->key = stream->key;
	stream->header->data_offset = sizeof(*stream->header);
	stream->header->data_size = stream->size;
	init_irq_work(&stream->notify, stream_notify);
	init_waitqueue_head(&stream->readers);
	return stream;
}

struct papi_stream *papi_stream_get(struct papi_stream *stream)
{
	refcount_inc(&stream->references);
	return stream;
}

void papi_stream_put(struct papi_stream *stream)
{
	if (!stream || !refcount_dec_and_test(&stream->references))
		return;
	irq_work_sync(&stream->notify);
	papi_buffer_free(&stream->buffer);
	kfree(stream);
}

/* With the padding in front of it, a record can take nearly twice its size. */
bool papi_stream_can_hold(const struct papi_stream *stream, u32 size)
{
	return size <= stream->size / 4;
}

/* Returns the number of unread bytes, and stores the head in @head. */
static u64 stream_fill(struct papi_stream *stream, s64 *head)
{
	u64 tail = READ_ONCE(stream->header->tail);

	/*
	 * Load the tail before the head, so that a correct tail is never ahead of the head that is
	 * loaded. Pairs with the reader's store-release of the tail.
	 */
	smp_rmb();
	*head = atomic64_read(&stream->head);
	return *head - tail;
}

static struct papi_stream_record *record_at(const struct papi_stream *stream, u64 position)
{
	return stream->data + (position & (stream->size - 1));
}

static void stream_stamp(struct papi_stream *stream, u64 position)
{
	/* Pairs with the reader's load-acquire of the stamp. */
	smp_wmb();
	WRITE_ONCE(record_at(stream, position)->stamp, stream->key + position);
}

static bool is_side_band(const struct papi_stream_record *record)
{
	return record->type != PAPI_STREAM_SAMPLE && record->type != PAPI_STREAM_THROTTLE;
}

static void stream_count_loss(struct papi_stream *stream, const struct papi_stream_record *record)
{
	struct papi_stream_header *header = stream->header;

	WRITE_ONCE(header->lost_time, record->time);
	/* Fully ordered, so that the reader who sees a later record also sees this loss. */
	atomic64_inc_return((atomic64_t *)(is_side_band(record) ? &header->lost_side_band :
								  &header->lost_samples));
}

/* Until the commit, the stamp in the caller's copy is the record's position. */
void *papi_stream_reserve(struct papi_stream *stream, struct papi_stream_record *record,
			  u32 rest_size)
{
	u32 room = is_side_band(record) ? stream->size : stream->size - stream->size / 8;
	u32 size = ALIGN(record->fixed_size + rest_size, PAPI_STREAM_ALIGNMENT), padding;
	s64 head;
	u64 fill;

	/*
	 * The successful cmpxchg is fully ordered, and pairs with the reader's store-release of the
	 * tail: the reader has finished with a record before the caller's stores overwrite it.
	 */
	do {
		fill = stream_fill(stream, &head);
		padding = stream->size - (head & (stream->size - 1));
		if (padding >= size)
			padding = 0;
		if (fill > room || padding + size > room - fill) {
			stream_count_loss(stream, record);
			return NULL;
		}
	} while (atomic64_cmpxchg(&stream->head, head, head + padding + size) != head);

	if (padding) {
		record_at(stream, head)->size = padding;
		record_at(stream, head)->type = PAPI_STREAM_PADDING;
		stream_stamp(stream, head);
	}
	record->size = size;
	record->stamp = head + padding;
	return (void *)record_at(stream, record->stamp) + record->fixed_size;
}

void papi_stream_commit(struct papi_stream *stream, const struct papi_stream_record *record)
{
	const size_t body = offsetofend(struct papi_stream_record, stamp);
	s64 head;

	memcpy((void *)record_at(stream, record->stamp) + body, (const void *)record + body,
	       record->fixed_size - body);
	stream_stamp(stream, record->stamp);

	/*
	 * A wakeup costs the sampled thread another interrupt, so there is only one for each poll().
	 * The reservation's cmpxchg pairs with the barrier in papi_stream_is_readable(): either
	 * that function sees the new head, or this one sees its request.
	 */
	if (atomic_read_acquire(&stream->reader_waits) &&
	    stream_fill(stream, &head) >= stream->wakeup_size &&
	    atomic_xchg(&stream->reader_waits, 0))
		irq_work_queue(&stream->notify);
}

bool papi_stream_is_readable(struct papi_stream *stream)
{
	s64 head;

	/* Fully ordered; see papi_stream_commit(). */
	atomic_xchg(&stream->reader_waits, 1);
	return stream_fill(stream, &head) >= stream->wakeup_size;
}
