// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPIX_read_records(): merging a stream's rings by time, without copying their stacks.
 *
 * A thread can map code on one CPU and be sampled in it on another, so the mapping's ring may look
 * empty just before the sample's ring shows the sample. The reader therefore works in rounds, and
 * begins each by finding the end of every ring twice. The records before the first end are due.
 * Whatever led to one of them was complete before that record was, and so lies before the second
 * end of its own ring. The round takes the oldest record before any second end, again and again,
 * until none is due.
 */
#include <sys/epoll.h>

#include "base/lock.h"
#include "sample.h"
#include "sized_struct.h"
#include "stream.h"

#define FIRST_RECORD_SIZE SIZE_UP_TO(PAPIX_record_t, lost)

static void begin_round(PAPIX_stream_t *stream)
{
	for (int i = 0; i < stream->nr_rings; i++)
		stream->rings[i]->due = stream->rings[i]->ops->find_end(stream->rings[i]);
	for (int i = 0; i < stream->nr_rings; i++) {
		struct stream_ring *ring = stream->rings[i];

		ring->end = ring->ops->find_end(ring);
		stream->nr_due_rings += ring->position < ring->due;
		if (ring->position < ring->end)
			ring->next_time = ring->ops->next_time(ring);
	}
}

/* Some ring has a record that is due. */
static void take_oldest(PAPIX_stream_t *stream, struct stream_item *item)
{
	struct stream_ring *oldest = NULL;

	for (int i = 0; i < stream->nr_rings; i++) {
		struct stream_ring *ring = stream->rings[i];

		if (ring->position < ring->end && (!oldest || ring->next_time < oldest->next_time))
			oldest = ring;
	}
	assume(oldest);
	stream->nr_due_rings -= oldest->position < oldest->due;
	oldest->ops->take(oldest, item);
	stream->nr_due_rings += oldest->position < oldest->due;
	if (oldest->position < oldest->end)
		oldest->next_time = oldest->ops->next_time(oldest);
}

/* Returns false if the rings are empty. */
static bool take_item(PAPIX_stream_t *stream, struct stream_item *item)
{
	if (!stream->nr_due_rings) {
		begin_round(stream);
		/* After the ends are known, so that no loss is reported later than what followed it. */
		for (int i = 0; i < stream->nr_rings; i++) {
			struct stream_ring *ring = stream->rings[i];

			if (ring->ops->take_loss && ring->ops->take_loss(ring, &item->record))
				return true;
		}
	}
	if (!stream->nr_due_rings)
		return false;
	take_oldest(stream, item);
	stream->latest_time = item->record.time ?: stream->latest_time;
	return true;
}

static struct pending_exec *find_exec(PAPIX_stream_t *stream, const PAPIX_record_t *record)
{
	for (int i = 0; i < stream->nr_pending_execs; i++) {
		struct pending_exec *exec = &stream->pending_execs[i];

		if (exec->set == record->set && exec->tid == record->tid)
			return exec;
	}
	return NULL;
}

/*
 * The releases here pair with the acquire in lib/backends/perf/stream_escapes.c. That goes through
 * the execs from the last to the first, and so cannot miss one that moves to a lower position.
 */
static void begin_exec(PAPIX_stream_t *stream, const PAPIX_record_t *record)
{
	int count = stream->nr_pending_execs;

	if (count == MAX_PENDING_EXECS)
		return;
	stream->pending_execs[count] =
		(struct pending_exec){ record->set, record->tid, record->time };
	store_release(stream->nr_pending_execs, count + 1);
}

static void end_exec(PAPIX_stream_t *stream, struct pending_exec *exec)
{
	int last = stream->nr_pending_execs - 1;

	*exec = stream->pending_execs[last];
	store_release(stream->nr_pending_execs, last);
}

static void note_escape(struct stream_source *source, int tid)
{
	if (tid == source->target)
		WRITE_ONCE(source->target_has_escaped, true);
	WRITE_ONCE(source->has_escape, true);
}

/*
 * At a privileged exec the kernel records the exec, ends the thread's events with an exit record,
 * and only then maps the program. So an exit that follows an exec without a mapping between them is
 * an escape. perf's records show that in no other way.
 */
static void find_escape(PAPIX_stream_t *stream, struct stream_item *item)
{
	PAPIX_record_t *record = &item->record;
	struct pending_exec *exec = find_exec(stream, record);

	if (record->flags & PAPIX_RECORD_SIDE_BAND_LOST)
		WRITE_ONCE(stream->nr_pending_execs, 0);
	if (record->type == PAPIX_RECORD_EXEC)
		begin_exec(stream, record);
	if (exec && record->type == PAPIX_RECORD_EXIT) {
		record->flags |= PAPIX_RECORD_ESCAPED;
		if (item->source)
			note_escape(item->source, record->tid);
	}
	if (exec && (record->type == PAPIX_RECORD_EXIT || record->type == PAPIX_RECORD_MAPPING))
		end_exec(stream, exec);
}

/* Name the record's set and member. Returns false if the caller is not to get the record. */
static bool finish(PAPIX_stream_t *stream, struct stream_item *item)
{
	PAPIX_record_t *record = &item->record;

	record->set = item->source ? item->source->set : PAPI_NULL;
	if (record->type != PAPIX_RECORD_SAMPLE && record->type != PAPIX_RECORD_THROTTLE) {
		if (!item->knows_escapes)
			find_escape(stream, item);
		return record->type;
	}
	if (!item->source)
		return false;
	record->event = papi_set_armed_member(papi_handle_peek(record->set), record->event);
	return record->event >= 0;
}

static int take_batch(PAPIX_stream_t *stream, char *records, size_t size, int max)
{
	int count = 0;

	while (count < max && count < MAX_STREAM_BATCH) {
		struct stream_item item = { .registers = stream->registers[count] };

		if (!take_item(stream, &item))
			break;
		if (finish(stream, &item))
			papi_copy_out(records + count++ * size, size, &item.record,
				      sizeof(item.record));
	}
	return count;
}

static void release_rings(PAPIX_stream_t *stream)
{
	for (int i = 0; i < stream->nr_rings; i++) {
		struct stream_ring *ring = stream->rings[i];

		if (ring->released != ring->position)
			ring->ops->release(ring);
		ring->released = ring->position;
	}
}

int PAPIX_read_records(PAPIX_stream_t *stream, PAPIX_record_t *records, size_t size, int max)
{
	int result = papi_check_size(records, size, FIRST_RECORD_SIZE);
	struct epoll_event events[16];

	if (!result && max < 1)
		return papi_fail(PAPI_EINVAL,
				 "the array of records must have at least one element");
	result = result ?: papi_stream_enter(stream);
	if (result)
		return result;
	release_rings(stream);
	result = take_batch(stream, (char *)records, size, max);
	if (!result) {
		/*
		 * Drain the epoll descriptor, so that the program's poll() blocks again. Then look
		 * once more, because that may have swallowed a new record's wakeup.
		 */
		release_rings(stream);
		while (epoll_wait(stream->epoll_fd, events, ARRAY_SIZE(events), 0) ==
		       ARRAY_SIZE(events))
			;
		result = take_batch(stream, (char *)records, size, max);
	}
	if (!result)
		papi_stream_free_exhausted(stream);
	papi_unlock();
	return result;
}
