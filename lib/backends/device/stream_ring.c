// SPDX-License-Identifier: BSD-3-Clause
/* Reading the module's stream. <linux/papi_stream.h> has the layouts and the protocol. */
#include <string.h>
#include <sys/sysmacros.h>

#include "stream.h"

_Static_assert(PAPIX_RECORD_STACK_CUT == PAPI_RECORD_STACK_CUT &&
		       PAPIX_RECORD_FRAMES_CUT == PAPI_RECORD_FRAMES_CUT &&
		       PAPIX_RECORD_32BIT == PAPI_RECORD_32BIT &&
		       PAPIX_RECORD_WITHHELD == PAPI_RECORD_WITHHELD &&
		       PAPIX_RECORD_ESCAPED == PAPI_RECORD_ESCAPED,
	       "a record's flags are passed on as they are");

static struct device_ring *ring_of(const struct stream_ring *ring)
{
	return container_of(ring, struct device_ring, ring);
}

static const struct papi_stream_record *record_at(const struct device_ring *ring, uint64_t position)
{
	return (const void *)(ring->data + (position & (ring->size - 1)));
}

static bool has_room(const struct device_ring *ring, const void *record, size_t size)
{
	return size && !(size % PAPI_STREAM_ALIGNMENT) &&
	       size <= (size_t)(ring->data + ring->size - (const char *)record);
}

/*
 * Only a program that writes over the buffer can spoil a size. The ring then ends there, fills up,
 * and reports its losses.
 */
static uint64_t ring_find_end(struct stream_ring *base)
{
	struct device_ring *ring = ring_of(base);

	for (;;) {
		const struct papi_stream_record *record = record_at(ring, ring->complete);

		/* Pairs with the smp_wmb() before the store of the stamp in kmod/stream.c. */
		if (load_acquire(record->stamp) != ring->key + ring->complete ||
		    !has_room(ring, record, record->size))
			return ring->complete;
		ring->complete += record->size;
	}
}

static long long ring_next_time(const struct stream_ring *base)
{
	const struct papi_stream_record *record = record_at(ring_of(base), base->position);

	return record->size < sizeof(*record) || record->type == PAPI_STREAM_PADDING ?
		       0 :
		       (long long)record->time;
}

static const unsigned long long *array_at(const unsigned long long **next, unsigned int count)
{
	*next += count;
	return count ? *next - count : NULL;
}

static void decode_sample(const struct papi_stream_sample *from, struct stream_item *item)
{
	const struct device_source *source =
		container_of(item->source, struct device_source, source);
	const struct device_counters *device = source->device;
	const unsigned long long *next =
		(const void *)((const char *)from + from->record.fixed_size);
	PAPIX_record_t *record = &item->record;

	if (from->counter >= (uint32_t)(device ? device->nr_parts : source->nr_parts))
		return;
	record->type = from->record.type == PAPI_STREAM_SAMPLE ? PAPIX_RECORD_SAMPLE :
								 PAPIX_RECORD_THROTTLE;
	record->event = (device ? device->counter_of : source->counter_of)[from->counter];
	record->address = from->address;
	record->period = (long long)from->period;
	record->data_address = from->data_address;
	record->latency = from->latency;
	record->data_source = from->data_source;
	record->registers = array_at(&next, from->nr_registers);
	record->kernel_frames = array_at(&next, from->nr_kernel_frames);
	record->nr_kernel_frames = from->nr_kernel_frames;
	record->user_frames = array_at(&next, from->nr_user_frames);
	record->nr_user_frames = from->nr_user_frames;
	record->stack = from->stack_size ? next : NULL;
	record->stack_size = from->stack_size;
}

static void decode_mapping(const struct papi_stream_mapping *from, PAPIX_record_t *record)
{
	record->type = PAPIX_RECORD_MAPPING;
	record->address = from->address;
	record->length = from->length;
	record->offset = from->offset;
	record->device = makedev(from->major, from->minor);
	record->inode = from->inode;
	record->protection = from->protection;
	record->name = (const char *)from + from->record.fixed_size;
}

static void decode_task(const struct papi_stream_task *from, int type, PAPIX_record_t *record)
{
	record->type = type;
	record->parent_pid = (int)from->parent_pid;
	record->parent_tid = (int)from->parent_tid;
	if (type == PAPIX_RECORD_EXEC || type == PAPIX_RECORD_NAME)
		record->name = from->name;
}

/* Do the parts of a record lie within its @size? */
static bool is_whole(const struct papi_stream_record *record, size_t size)
{
	const struct papi_stream_sample *sample = (const void *)record;
	const struct papi_stream_task *task = (const void *)record;

	if (size < sizeof(*record) || record->fixed_size > size)
		return false;
	switch (record->type) {
	case PAPI_STREAM_SAMPLE:
	case PAPI_STREAM_THROTTLE:
		return record->fixed_size >= sizeof(*sample) &&
		       sizeof(uint64_t) * ((uint64_t)sample->nr_registers +
					   sample->nr_kernel_frames + sample->nr_user_frames) +
				       sample->stack_size <=
			       size - record->fixed_size;
	case PAPI_STREAM_MAPPING:
		return record->fixed_size >= sizeof(struct papi_stream_mapping) &&
		       memchr((const char *)record + record->fixed_size, '\0',
			      size - record->fixed_size);
	case PAPI_STREAM_EXEC:
	case PAPI_STREAM_NAME:
		return record->fixed_size >= sizeof(*task) &&
		       memchr(task->name, '\0', sizeof(task->name));
	default:
		return record->type > PAPI_STREAM_EXIT || record->fixed_size >= sizeof(*task);
	}
}

static void ring_take(struct stream_ring *base, struct stream_item *item)
{
	const struct papi_stream_record *from = record_at(ring_of(base), base->position);
	PAPIX_record_t *record = &item->record;
	size_t size = READ_ONCE(from->size);

	item->knows_escapes = true;
	if (!has_room(ring_of(base), from, size) || size > base->end - base->position ||
	    (from->type != PAPI_STREAM_PADDING && !is_whole(from, size))) {
		base->position = base->end;
		*record = (PAPIX_record_t){ .type = PAPIX_RECORD_LOST,
					    .flags = PAPIX_RECORD_SIDE_BAND_LOST,
					    .lost = 1 };
		return;
	}
	base->position += size;
	if (from->type == PAPI_STREAM_PADDING)
		return;
	item->source = papi_stream_find_source(base->stream, from->tag);
	record->flags = from->flags;
	record->time = (long long)from->time;
	record->pid = (int)from->pid;
	record->tid = (int)from->tid;
	record->cpu = (int)from->cpu;
	switch (from->type) {
	case PAPI_STREAM_SAMPLE:
	case PAPI_STREAM_THROTTLE:
		if (item->source)
			decode_sample((const void *)from, item);
		break;
	case PAPI_STREAM_MAPPING:
		decode_mapping((const void *)from, record);
		break;
	case PAPI_STREAM_FORK:
		decode_task((const void *)from, PAPIX_RECORD_FORK, record);
		break;
	case PAPI_STREAM_EXEC:
		decode_task((const void *)from, PAPIX_RECORD_EXEC, record);
		break;
	case PAPI_STREAM_NAME:
		decode_task((const void *)from, PAPIX_RECORD_NAME, record);
		break;
	case PAPI_STREAM_EXIT:
		decode_task((const void *)from, PAPIX_RECORD_EXIT, record);
		break;
	default:
		break;
	}
}

static bool ring_take_loss(struct stream_ring *base, PAPIX_record_t *record)
{
	struct device_ring *ring = ring_of(base);
	uint64_t samples = load_acquire(ring->header->lost_samples) - ring->lost_samples;
	uint64_t side_band = load_acquire(ring->header->lost_side_band) - ring->lost_side_band;

	if (!samples && !side_band)
		return false;
	ring->lost_samples += samples;
	ring->lost_side_band += side_band;
	record->type = PAPIX_RECORD_LOST;
	record->flags = side_band ? PAPIX_RECORD_SIDE_BAND_LOST : 0;
	record->time = (long long)READ_ONCE(ring->header->lost_time);
	record->lost = (long long)samples + (long long)side_band;
	return true;
}

static void ring_release(struct stream_ring *base)
{
	/* Pairs with the load of the tail and the following cmpxchg in kmod/stream.c. */
	store_release(ring_of(base)->header->tail, base->position);
}

const struct stream_ring_ops papi_device_ring_ops = {
	.find_end = ring_find_end,
	.next_time = ring_next_time,
	.take = ring_take,
	.take_loss = ring_take_loss,
	.release = ring_release,
};
