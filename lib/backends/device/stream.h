/* SPDX-License-Identifier: BSD-3-Clause */
/* Streams on the device back end. All the sets of a stream write to one ring of the module's. */
#ifndef PAPI_BACKENDS_DEVICE_STREAM_H
#define PAPI_BACKENDS_DEVICE_STREAM_H

#include <linux/papi_stream.h>

#include "device.h"
#include "sets/stream.h"

struct device_ring {
	struct stream_ring ring;
	struct papi_stream_header *header;
	const char *data;
	uint32_t size; /* of @data */
	uint64_t key;
	uint64_t complete; /* the position up to which the stamps have been checked */
	uint64_t lost_samples, lost_side_band; /* those that have been reported */
};

/* One set. Its id is the tag of its records. */
struct device_source {
	struct stream_source source;
	const struct device_counters *device; /* NULL once the source has retired */
	/* Copies of the device's fields, which are made then. */
	int nr_parts;
	unsigned char counter_of[MAX_COUNTERS * MAX_CORE_PMUS];
};

/* stream.c. Connect a new kernel set to the stream of its options, before a counter is added. */
int papi_device_join_stream(struct device_counters *device);
/* Also after a join that has failed. */
void papi_device_leave_stream(struct device_counters *device);

/* stream_ring.c */
extern const struct stream_ring_ops papi_device_ring_ops;

#endif
