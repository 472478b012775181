/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A stream, as the back ends see it. The stream owns rings, which the back ends give it when they
 * first need them: one for all the sets on the device, and one for each CPU on the perf back end.
 * A record in a ring names its source by a number, which leads to the event set.
 *
 * Everything here needs the library lock. A set keeps its stream from being closed, so a set's
 * counters may keep pointers to the stream and its rings.
 */
#ifndef PAPI_SETS_STREAM_H
#define PAPI_SETS_STREAM_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stdint.h>

/* The most records that one PAPIX_read_records() returns. */
#define MAX_STREAM_BATCH 256

/* The most threads that can be between an exec and its first mapping at one time. */
#define MAX_PENDING_EXECS 1024

/* The start of a back end's allocation for whatever writes records with one id. */
struct stream_source {
	uint64_t id;
	int set; /* the handle */
	int target; /* the set's thread, if the ring does not know escapes */
	/* Has any thread, and has that one, run a privileged program, as far as the stream is read? */
	bool has_escape, target_has_escaped;
	/* Once its counters are closed: when that was, and the next such source. */
	long long retired_at;
	struct stream_source *next_retired;
};

/* A record on its way from a ring to the caller. */
struct stream_item {
	PAPIX_record_t record; /* @record.event is the index of a counter, not yet of a member */
	struct stream_source *source; /* NULL if its set has been changed since */
	bool knows_escapes; /* the ring sets PAPIX_RECORD_ESCAPED itself */
	unsigned long long *registers; /* room for them, if the ring has them in another order */
};

struct stream_ring;

struct stream_ring_ops {
	/* The position up to which the ring has complete records. */
	uint64_t (*find_end)(struct stream_ring *ring);
	/* The time of the record at the ring's position. Any value will do for a malformed one. */
	long long (*next_time)(const struct stream_ring *ring);
	/*
	 * Decode that record into the zeroed @item->record, and advance the position. The type
	 * stays 0 for a record that the caller is not to get.
	 */
	void (*take)(struct stream_ring *ring, struct stream_item *item);
	/* Optional, for a ring that does not report losses in records. Returns false if none is new. */
	bool (*take_loss)(struct stream_ring *ring, PAPIX_record_t *record);
	/* Let the kernel overwrite all that is before the ring's position. */
	void (*release)(struct stream_ring *ring);
};

/* The start of a back end's allocation for one ring. Positions count bytes, and never wrap. */
struct stream_ring {
	const struct stream_ring_ops *ops;
	PAPIX_stream_t *stream;
	int fd;
	void *mapping;
	size_t mapping_size;
	uint64_t position; /* of the next record to take; also read without the lock */
	uint64_t released; /* the position at the last release */
	uint64_t due, end; /* the two ends of the present round; see stream_read.c */
	long long next_time; /* valid while @position is before @end */
};

struct PAPIX_stream {
	PAPIX_stream_options_t options; /* with the defaults filled in */
	bool has_default_capacity; /* so a back end may settle for less */
	PAPIX_stream_t *next;
	int nr_sets;
	int epoll_fd;
	struct stream_ring **rings;
	int nr_rings;
	void *sources; /* a tsearch() tree */
	struct stream_source *retired; /* a list of those in the tree that write no more */

	/* The reader's state. */
	int nr_due_rings; /* the rings whose position is before their @due */
	long long latest_time; /* of the records taken */
	/* Execs that no mapping has followed yet. A set's reads look at them without the lock. */
	int nr_pending_execs;
	struct pending_exec {
		int set, tid;
		long long time;
	} pending_execs[MAX_PENDING_EXECS];
	unsigned long long registers[MAX_STREAM_BATCH][PAPIX_NR_REGISTERS];
};

/* stream_calls.c. Take the lock, and check that @stream is open. On failure the lock is not held. */
int papi_stream_enter(const PAPIX_stream_t *stream);

/* The rest is in stream.c. @options have been checked. */
int papi_stream_create(PAPIX_stream_t **created, const PAPIX_stream_options_t *options);
void papi_stream_destroy(PAPIX_stream_t *stream);

/* Fail unless @stream, which comes from the program, is open. */
int papi_stream_check(const PAPIX_stream_t *stream);

/*
 * Give the stream a ring from malloc(), with its descriptor and its mapping. If that fails, all
 * three are released.
 */
int papi_stream_add_ring(PAPIX_stream_t *stream, struct stream_ring *ring);

/* Free the stream's rings from position @first on, which nothing writes to. */
void papi_stream_drop_rings(PAPIX_stream_t *stream, int first);

/* A zeroed source of @size bytes, which the stream owns. NULL, with the error recorded, on failure. */
struct stream_source *papi_stream_add_source(PAPIX_stream_t *stream, size_t size, uint64_t id,
					     int set);
/*
 * The source's counters are being closed. A start can do that unasked, as when another thread makes
 * it, so the source stays for the sake of its unread samples.
 */
void papi_stream_retire_source(PAPIX_stream_t *stream, struct stream_source *source);
/* Free the retired sources of a set that has changed, and so skip their samples. Accepts NULL. */
void papi_stream_discard_retired(PAPIX_stream_t *stream, int set);
/* The rings are empty: free the retired sources that can have no more records. */
void papi_stream_free_exhausted(PAPIX_stream_t *stream);
struct stream_source *papi_stream_find_source(const PAPIX_stream_t *stream, uint64_t id);

/* An upper bound on the bytes that one sample takes in a ring. */
size_t papi_stream_sample_size(const PAPIX_stream_options_t *options);

/* After the sets have been freed: free all streams. A forked child has none of their mappings. */
void papi_streams_shutdown(void);
void papi_streams_forget(bool close_descriptors);

#endif
