/* SPDX-License-Identifier: BSD-3-Clause */
/* The device back end, which counts through the papi module's /dev/papi. */
#ifndef PAPI_BACKENDS_DEVICE_DEVICE_H
#define PAPI_BACKENDS_DEVICE_DEVICE_H

#include <linux/papi_maps.h>

#include "backends/backend.h"

/* One of the memory areas of <linux/papi_maps.h>. */
struct mapping {
	void *address; /* NULL while the area is not mapped */
	size_t size;
};

/* The counters of one event set. The kernel set has one counter, and one slot, for each part. */
struct device_counters {
	struct cpu_counters cpu;
	const struct papi_page *page; /* the counter page; NULL until it is mapped */
	int fd; /* the open file of /dev/papi that holds the kernel set */
	int nr_parts;
	bool all_on_page; /* every part can be read through the page, without an ioctl */
	bool is_stopped; /* stop() has been called since the last start(); a pause does not count */
	bool has_software; /* some part is a software event */
	/*
	 * If @all_on_page: a bit for each counter that is a software clock, and its last reading.
	 */
	uint64_t clocks;
	long long latest_clock[PLAIN_CAPACITY];
	struct mapping page_mapping, ring, histogram, parking;
	struct device_source *source; /* NULL unless the set writes to a stream */

	/*
	 * Cache for papi_device_thread_time(): the thread's CPU time was @time nanoseconds at the
	 * tick @stamp. Valid only while the page's cpu_stamp still equals @page_stamp.
	 */
	struct {
		uint64_t page_stamp, stamp;
		long long time;
	} cpu_time;

	/*
	 * The PAPI_profil() triggers that share the module's histogram, in the order in which their
	 * address ranges lie in it.
	 */
	struct trigger **profiles;
	int nr_profiles;
	uint32_t nr_buckets; /* of the whole histogram */

	/* For each part, its group and its type of core; or 0 if it did not ask for a group. */
	unsigned short *group_of;
	unsigned char counter_of[]; /* for each part, the index of the counter that it adds to */
};

static inline struct device_counters *papi_device_of(struct counters *counters)
{
	return container_of(counters, struct device_counters, cpu.counters);
}

/* device.c. Returns a new open file of the device, or an error code. */
int papi_device_open_file(void);
/* Turn the errno of @command into an error, for the causes that do not depend on the event. */
int papi_device_fail_target(const struct set_options *options, unsigned long command);
/* Map @mapping->size bytes at @offset, which is a PAPI_MAP_* constant. */
int papi_device_map(const struct device_counters *device, struct mapping *mapping, off_t offset);

/* read.c; all of these are async-signal-safe. */
int papi_device_fail_call(void);
read_fn papi_device_read, papi_device_read_in_order, papi_device_read_timed_in_order;
int papi_device_fail_shared(struct counters *counters);
int papi_device_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals);

/* page.c */
void papi_device_choose_reader(struct device_counters *device);
long long papi_device_thread_time(struct counters *counters);

/* sample.c */
int papi_device_prepare_triggers(struct device_counters *device, const struct counter_spec *specs,
				 int nr_specs);
void papi_device_choose_action(const struct device_counters *device, const struct trigger *trigger,
			       struct papi_ioc_add *add);
bool papi_device_take_sample(struct counters *counters, PAPIX_sample_t *sample);
void papi_device_take_hits(struct counters *counters, hits_fn *deliver);

#endif
