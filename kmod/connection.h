/* SPDX-License-Identifier: GPL-2.0-only */
/* A set's connection to a stream: what the set writes there, and who may see it. */
#ifndef PAPI_CONNECTION_H
#define PAPI_CONNECTION_H

#include "observer.h"
#include "stream.h"

#define PAPI_CONNECT_FRAMES (PAPI_CONNECT_USER_FRAMES | PAPI_CONNECT_KERNEL_FRAMES)
#define PAPI_CONNECT_FLAGS \
	(PAPI_CONNECT_SIDE_BAND | PAPI_CONNECT_DATA_MAPPINGS | PAPI_CONNECT_FRAMES)

struct papi_set;

/*
 * A set keeps its connection until the set is freed, which is after its last overflow handler and
 * side-band hook have returned. Those take no lock, and all but @side_band_dropped is constant.
 */
struct papi_connection {
	struct papi_stream *stream; /* holds a reference */
	struct papi_observer observer;
	u32 flags; /* PAPI_CONNECT_*; with PAPI_CONNECT_SIDE_BAND it is a user of the hooks */
	u32 stack_size;
	u32 max_frames;
	u64 tag;
	atomic64_t side_band_dropped; /* since the last start */
};

/*
 * @holder is the set that has the stream, and may be @set. Call this without the sets' mutexes: it
 * waits for the target's exec, and may install the hooks.
 */
struct papi_connection *papi_connection_create(const struct papi_set *set,
					       const struct papi_set *holder,
					       const struct papi_ioc_connect *request);

/* Accepts NULL. */
void papi_connection_destroy(struct papi_connection *connection);

/* The side-band records that were lost since the last start; at least 1 if the hooks are silent. */
u64 papi_connection_side_band_losses(struct papi_connection *connection);

/* The start of a record of @set about @task, without flags. Call with preemption off. */
struct papi_stream_record papi_connection_record(const struct papi_set *set, u16 type,
						 u16 fixed_size, struct task_struct *task);

#endif
