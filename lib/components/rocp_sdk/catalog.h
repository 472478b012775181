/* SPDX-License-Identifier: BSD-3-Clause */
/* The counters that rocprofiler-sdk has for each GPU, and the events that name them. */
#ifndef PAPI_ROCP_CATALOG_H
#define PAPI_ROCP_CATALOG_H

#include "events/component.h"
#include "sdk.h"

#define MAX_DIMENSIONS 8
#define MAX_INPUTS 32

/* How a counter's value depends on the GPU's work. */
enum rocp_kind {
	ROCP_CONSTANT, /* not at all, as the number of compute units */
	ROCP_ADDITIVE, /* the value for an interval is the sum of those for its parts */
	ROCP_QUOTIENT, /* in any other way, as a ratio or a maximum; read as a double */
};

/* The counters of one GPU. Their strings belong to the SDK. */
struct rocp_catalog {
	struct rocp_gpu *gpu;
	struct rocp_counter_info *counters;
	size_t nr_counters;
};

/* The encoding of a native event. */
struct rocp_event {
	int device;
	const struct rocp_counter_info *counter;
	enum rocp_kind kind;
	/* The event is the sum of the counter's instances that are at these positions. */
	int nr_positions;
	struct {
		uint64_t dimension;
		size_t index;
	} positions[MAX_DIMENSIONS];
	/* The hardware counters that the value comes from, which may be just @counter. */
	int nr_inputs;
	struct rocp_id inputs[MAX_INPUTS];
};

/* In catalog.c. The GPU of a device, whose number must be valid. */
struct rocp_gpu *papi_rocp_gpu(int device);

/* These need the library lock. */
int papi_rocp_catalog_init(void);
void papi_rocp_catalog_shutdown(void);
int papi_rocp_find(const char *name, void **encoding);
void papi_rocp_describe(const struct native *native, struct event_description *description);
int papi_rocp_list(name_fn *visit, void *context);
int papi_rocp_list_dimensions(const char *name, name_fn *visit, void *context);

/* In expression.c. The name is the first @length bytes of @name. Returns NULL if there is none. */
const struct rocp_counter_info *papi_rocp_look_up(const struct rocp_catalog *catalog,
						  const char *name, size_t length);
/* Work out the kind and the inputs of @event from its counter. */
void papi_rocp_analyse(const struct rocp_catalog *catalog, struct rocp_event *event);

#endif
