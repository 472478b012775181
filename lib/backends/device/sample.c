// SPDX-License-Identifier: BSD-3-Clause
/*
 * Overflows on the device back end. The module either queues a record in the set's ring, or, for
 * PAPI_profil(), increments a bucket in the set's histogram. This file creates and drains both.
 * <linux/papi_maps.h> has their layouts, and calls an address range a "region".
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "device.h"

_Static_assert(PAPIX_SAMPLE_EXACT == PAPI_RECORD_EXACT &&
		       PAPIX_SAMPLE_DEFERRED == PAPI_RECORD_DEFERRED &&
		       PAPIX_SAMPLE_KERNEL == PAPI_RECORD_KERNEL &&
		       PAPIX_SAMPLE_DATA_ADDRESS == PAPI_RECORD_DATA_ADDRESS &&
		       PAPIX_SAMPLE_LATENCY == PAPI_RECORD_LATENCY &&
		       PAPIX_SAMPLE_DATA_SOURCE == PAPI_RECORD_DATA_SOURCE,
	       "a record's flags are passed on as they are");

/* Create and map one histogram, with the @nr_regions address ranges of all of device->profiles. */
static bool create_histogram(struct device_counters *device, uint32_t nr_regions)
{
	struct papi_histogram_region *regions = calloc(nr_regions, sizeof(*regions)),
				     *end = regions;
	struct papi_ioc_histogram histogram = {
		.size = sizeof(histogram),
		.flags = PAPI_HISTOGRAM_SUMMARY,
		.nr_regions = nr_regions,
		.regions_ptr = (uintptr_t)regions,
	};
	bool created;

	for (int i = 0; regions && i < device->nr_profiles; i++)
		end = mempcpy(end, device->profiles[i]->regions,
			      device->profiles[i]->nr_regions * sizeof(*regions));
	created = regions && !ioctl(device->fd, PAPI_IOC_HISTOGRAM, &histogram);
	for (uint32_t i = 0; created && i < nr_regions; i++)
		device->nr_buckets += regions[i].nr_buckets;
	free(regions);
	device->histogram.size = histogram.map_size;
	return created && !papi_device_map(device, &device->histogram, PAPI_MAP_HISTOGRAM);
}

/*
 * Ask the module to keep the histograms of the set's profile triggers. If that fails, as it does
 * for very large buffers, nr_profiles stays 0, and the library fills the buffers from the ring in
 * its signal handler.
 */
static void offer_profiles(struct device_counters *device, const struct counter_spec *specs,
			   int nr_specs)
{
	uint32_t nr_regions = 0;

	for (int i = 0; i < nr_specs; i++) {
		if (!specs[i].trigger || specs[i].trigger->kind != TRIGGER_PROFILE)
			continue;
		if (!device->profiles)
			device->profiles = calloc(nr_specs, sizeof(struct trigger *));
		if (!device->profiles)
			return;
		device->profiles[device->nr_profiles++] = specs[i].trigger;
		nr_regions += specs[i].trigger->nr_regions;
	}
	if (nr_regions && !create_histogram(device, nr_regions))
		device->nr_profiles = 0;
}

/* Fill in what the module is to do at an overflow: count it in the histogram, or queue a record. */
void papi_device_choose_action(const struct device_counters *device, const struct trigger *trigger,
			       struct papi_ioc_add *add)
{
	uint32_t first_region = 0;

	add->action = device->source ? PAPI_ACTION_STREAM : PAPI_ACTION_RECORD;
	for (int i = 0; i < device->nr_profiles; i++) {
		if (device->profiles[i] == trigger) {
			add->action = PAPI_ACTION_HISTOGRAM;
			add->first_region = first_region;
			add->nr_regions = trigger->nr_regions;
		}
		first_region += device->profiles[i]->nr_regions;
	}
}

/*
 * Create the histogram and the ring that the triggers in @specs need, before any counter is added.
 * Returns 0, or -1 with errno set, which the caller turns into an error message.
 */
int papi_device_prepare_triggers(struct device_counters *device, const struct counter_spec *specs,
				 int nr_specs)
{
	struct papi_ioc_ring ring = { .size = sizeof(ring), .nr_records = 1 };
	uint64_t capacity = 0;

	offer_profiles(device, specs, nr_specs);
	for (int i = 0; i < nr_specs; i++) {
		const struct trigger *trigger = specs[i].trigger;

		if (!trigger || (trigger->kind == TRIGGER_PROFILE && device->nr_profiles))
			continue;
		capacity += trigger->capacity;
		if (!ring.wakeup_records || trigger->wakeup < ring.wakeup_records)
			ring.wakeup_records = trigger->wakeup;
		if (trigger->kind != TRIGGER_SAMPLE)
			ring.signal = OVERFLOW_SIGNAL;
	}
	if (!capacity)
		return 0;

	while (ring.nr_records < capacity && ring.nr_records < MAX_SAMPLE_CAPACITY)
		ring.nr_records *= 2;
	if (ioctl(device->fd, PAPI_IOC_RING, &ring))
		return -1;
	device->ring.size = ring.map_size;
	return papi_device_map(device, &device->ring, PAPI_MAP_RING) ? -1 : 0;
}

bool papi_device_take_sample(struct counters *counters, PAPIX_sample_t *sample)
{
	const struct device_counters *device = papi_device_of(counters);
	struct papi_ring_header *ring = device->ring.address;
	const struct papi_record *record;

	if (!ring)
		return false;
	record = (const void *)((const char *)ring + ring->records_offset +
				(size_t)(ring->tail & (ring->nr_records - 1)) * ring->record_size);
	/* Pairs with the smp_wmb() before the store of the stamp in kmod/ring.c. */
	if (load_acquire(record->stamp) != ring->tail + 1)
		return false;

	*sample = (PAPIX_sample_t){
		.event = device->counter_of[record->counter],
		.flags = record->flags,
		.address = record->address,
		.pid = (int)record->pid,
		.tid = (int)record->tid,
		.cpu = (int)record->cpu,
		.time = (long long)record->time,
		.period = (long long)record->period,
		.data_address = record->data_address,
		.latency = record->latency,
		.data_source = record->data_source,
	};
	/*
	 * Lets the module reuse the record. Pairs with the load of the tail and the following
	 * cmpxchg in kmod/ring.c.
	 */
	store_release(ring->tail, ring->tail + 1);
	return true;
}

/*
 * Find the profile and the address range that @bucket, an index into the whole histogram, belongs
 * to, and pass its hits to @deliver.
 */
static void deliver_bucket(const struct device_counters *device, uint32_t bucket, uint32_t hits,
			   hits_fn *deliver)
{
	for (int i = 0; i < device->nr_profiles; i++) {
		struct trigger *trigger = device->profiles[i];

		for (int region = 0; region < trigger->nr_regions; region++) {
			if (bucket < trigger->regions[region].nr_buckets) {
				deliver(trigger, region, bucket, hits);
				return;
			}
			bucket -= trigger->regions[region].nr_buckets;
		}
	}
}

/*
 * Deliver and zero all the buckets under @node of the summary tree in <linux/papi_maps.h>. The
 * exchanges pair with the atomics in papi_histogram_hit() of the module, which increments a bucket
 * first and then sets the bits above it. Since this clears from the top down, a hit that arrives
 * meanwhile is either delivered now or stays marked for the next call.
 */
static void take_node(const struct device_counters *device, uint64_t node, hits_fn *deliver)
{
	uint32_t *buckets = device->histogram.address, *summary = buckets + device->nr_buckets;
	uint32_t nr_words = papi_summary_words(device->nr_buckets), value;

	if (node < nr_words) {
		value = __atomic_exchange_n(&summary[node], 0, __ATOMIC_ACQ_REL);
		for (; value; value &= value - 1)
			take_node(device, PAPI_SUMMARY_FANOUT * node + 1 + __builtin_ctz(value),
				  deliver);
	} else if (node - nr_words < device->nr_buckets) {
		value = __atomic_exchange_n(&buckets[node - nr_words], 0, __ATOMIC_ACQ_REL);
		deliver_bucket(device, (uint32_t)(node - nr_words), value, deliver);
	}
}

void papi_device_take_hits(struct counters *counters, hits_fn *deliver)
{
	const struct device_counters *device = papi_device_of(counters);

	if (device->nr_profiles)
		take_node(device, 0, deliver);
}
