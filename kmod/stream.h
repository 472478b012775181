/* SPDX-License-Identifier: GPL-2.0-only */
/* The mapped ring of records of varying sizes: written by many sets in any context, read by one. */
#ifndef PAPI_STREAM_H
#define PAPI_STREAM_H

#include <linux/irq_work.h>
#include <linux/papi_stream.h>
#include <linux/refcount.h>
#include <linux/wait.h>

#include "buffer.h"

/*
 * User space can write the whole buffer. So the module keeps its own copy of the size, the key and
 * the head. It reads only the tail from the buffer, and does not trust that: a wrong tail makes
 * writers drop or overwrite records, but never leave the buffer.
 *
 * There is no lock. All but @references, @head and @reader_waits is constant.
 */
struct papi_stream {
	/*
	 * One for the set that the stream was given to, and one for each connection. All those sets
	 * have the same quota account, and drop their reference first, so the account outlasts the
	 * stream. A mapping holds the first set's file, and so that set's reference.
	 */
	refcount_t references;
	struct papi_buffer buffer;
	struct papi_stream_header *header;
	void *data;
	u32 size; /* of @data; a power of two */
	u32 wakeup_size;
	u64 key;
	atomic64_t head; /* the bytes that writers have reserved */

	atomic_t reader_waits; /* set by poll(), and cleared by the writer that queues @notify */
	struct irq_work notify;
	wait_queue_head_t readers;
};

struct papi_stream *papi_stream_create(struct papi_quota *quota,
				       const struct papi_ioc_stream *request);
struct papi_stream *papi_stream_get(struct papi_stream *stream);
/* The caller's set writes no more records. May sleep. Accepts NULL. */
void papi_stream_put(struct papi_stream *stream);

/* Whether records of @size bytes fit in the stream, wherever its head is. */
bool papi_stream_can_hold(const struct papi_stream *stream, u32 size);

/*
 * Writing a record, in any context. @record is the caller's own copy of the record's fixed part,
 * with its type, time and fixed_size filled in.
 *
 * papi_stream_reserve() returns where to put the @rest_size bytes that follow the fixed part, or
 * NULL if the record is lost. Otherwise papi_stream_commit() must follow, which copies the fixed
 * part. Preemption stays off in between, because the reader cannot get past an unfinished record.
 */
void *papi_stream_reserve(struct papi_stream *stream, struct papi_stream_record *record,
			  u32 rest_size);
void papi_stream_commit(struct papi_stream *stream, const struct papi_stream_record *record);

/* For poll(), after poll_wait(). Asks the writers for a wakeup. */
bool papi_stream_is_readable(struct papi_stream *stream);

#endif
