/* SPDX-License-Identifier: BSD-3-Clause */
/* The back end on /dev/papi. */
#ifndef PAPI_BACKENDS_DEVICE_DEVICE_H
#define PAPI_BACKENDS_DEVICE_DEVICE_H

#include <linux/papi_maps.h>

#include "backends/backend.h"

struct mapping {
	void *address; /* NULL if there is none */
	size_t size;
};

struct device_counters {
	struct cpu_counters cpu;
	const struct papi_page *page; /* once it is mapped */
	int fd;
	int nr_parts;
	bool all_on_page; /* no part needs the kernel to read it */
	struct mapping page_mapping, ring, histogram, parking;

	/* The thread's CPU time at a tick of the clock, good while the page has this cpu_stamp. */
	struct {
		uint64_t page_stamp, stamp;
		long long time;
	} cpu_time;

	/* Those whose profiles the kernel keeps, in the order of their regions. */
	struct trigger **profiles;
	int nr_profiles;
	uint32_t nr_buckets; /* of all of those together */

	unsigned char counter_of[]; /* for each part */
};

static inline struct device_counters *papi_device_of(struct counters *counters)
{
	return container_of(counters, struct device_counters, cpu.counters);
}

/* In device.c. */
int papi_device_map(const struct device_counters *device, struct mapping *mapping, off_t offset);

/* In device_read.c. These are safe in a handler. */
int papi_device_fail_call(void);
read_fn papi_device_read;
int papi_device_fail_shared(struct counters *counters);
int papi_device_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals);

/* In device_page.c. */
void papi_device_choose_reader(struct device_counters *device);
long long papi_device_thread_time(struct counters *counters);

/* In device_sample.c. */
int papi_device_prepare_triggers(struct device_counters *device, const struct counter_spec *specs,
				 int nr_specs);
void papi_device_choose_action(const struct device_counters *device, const struct trigger *trigger,
			       struct papi_ioc_add *add);
bool papi_device_take_sample(struct counters *counters, PAPIX_sample_t *sample);
void papi_device_take_hits(struct counters *counters, hits_fn *deliver);

#endif
