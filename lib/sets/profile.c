// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_profil() and PAPI_sprofil(): counting overflows in buckets by program counter. */
#include <linux/papi_maps.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"
#include "profile.h"
#include "trigger.h"

#define KNOWN_FLAGS                                                                               \
	(PAPI_PROFIL_RANDOM | PAPI_PROFIL_WEIGHTED | PAPI_PROFIL_COMPRESS | PAPI_PROFIL_BUCKETS | \
	 PAPI_PROFIL_FORCE_SW)
#define MAX_WEIGHT 255
#define MAX_PLAIN_SCALE 65536

static size_t bucket_size(int flags)
{
	if (flags & PAPI_PROFIL_BUCKET_64)
		return sizeof(uint64_t);
	return flags & PAPI_PROFIL_BUCKET_32 ? sizeof(uint32_t) : sizeof(uint16_t);
}

/* 16 bits from a linear congruential generator, because rand() is not async-signal-safe. */
static unsigned int random_16(struct trigger *trigger)
{
	trigger->random = trigger->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (unsigned int)(trigger->random >> 48);
}

static bool is_dropped(struct trigger *trigger, uint64_t bucket_value)
{
	if ((trigger->profile_flags & PAPI_PROFIL_RANDOM) && random_16(trigger) < 65536 / 4)
		return true;
	return (trigger->profile_flags & PAPI_PROFIL_COMPRESS) && random_16(trigger) < bucket_value;
}

static void add(struct trigger *trigger, int region, size_t bucket, unsigned int hits,
		unsigned int weight)
{
	size_t size = bucket_size(trigger->profile_flags);
	uint64_t value, full = UINT64_MAX >> (64 - 8 * size);
	uint16_t *narrow = trigger->buffers[region];
	uint32_t *medium = trigger->buffers[region];
	uint64_t *wide = trigger->buffers[region];

	value = size == sizeof(*wide)	? wide[bucket] :
		size == sizeof(*medium) ? medium[bucket] :
					  narrow[bucket];
	for (; hits && value < full; hits--) {
		if (!is_dropped(trigger, value))
			value = full - value > weight ? value + weight : full;
	}

	if (size == sizeof(*wide))
		wide[bucket] = value;
	else if (size == sizeof(*medium))
		medium[bucket] = (uint32_t)value;
	else
		narrow[bucket] = (uint16_t)value;
}

void papi_profile_add(struct trigger *trigger, int region, size_t bucket, unsigned int hits)
{
	add(trigger, region, bucket, hits, 1);
}

static unsigned int weight_of(const struct trigger *trigger, long long overshoot)
{
	if (!(trigger->profile_flags & PAPI_PROFIL_WEIGHTED))
		return 1;
	if (overshoot >= trigger->period)
		return MAX_WEIGHT;
	return (unsigned int)(overshoot * MAX_WEIGHT / trigger->period) ?: 1;
}

void papi_profile_hit(struct trigger *trigger, unsigned long long address, long long overshoot)
{
	__u32 region;
	__s64 bucket =
		papi_histogram_bucket(trigger->regions, trigger->nr_regions, address, &region);

	if (bucket < 0)
		return;
	/* The bucket is numbered across all address ranges; make it relative to its own. */
	for (__u32 i = 0; i < region; i++)
		bucket -= trigger->regions[i].nr_buckets;
	add(trigger, (int)region, bucket, 1, weight_of(trigger, overshoot));
}

/*
 * An address range at offset 0 with scale 2 is the catch-all bin, which counts every address in its
 * first bucket. By convention its size is given as 1, meaning one bucket and not one byte.
 */
static size_t count_buckets(const PAPI_sprofil_t *region, int flags)
{
	if (!region->pr_off && region->pr_scale == PAPI_REGION_MIN_SCALE && region->pr_size == 1)
		return 1;
	return region->pr_size / bucket_size(flags);
}

static int check_region(const PAPI_sprofil_t *region)
{
	if (!region->pr_base)
		return papi_fail_null();
	if (region->pr_scale != PAPI_REGION_MAX_SCALE &&
	    (region->pr_scale < PAPI_REGION_MIN_SCALE || region->pr_scale > MAX_PLAIN_SCALE))
		return papi_failf(PAPI_EINVAL, "the scale is %u, but must be 2 to 65536, or 131072",
				  region->pr_scale);
	return PAPI_OK;
}

static int copy_regions(struct trigger *trigger, const PAPI_sprofil_t *regions, int count)
{
	int flags = trigger->profile_flags, widths = flags & PAPI_PROFIL_BUCKETS;

	if (flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
		return papi_fail(
			PAPI_ENOSUPP,
			"PAPI_PROFIL_DATA_EAR and PAPI_PROFIL_INST_EAR need Itanium's event address registers; use PAPIX_sample()");
	if ((flags & ~KNOWN_FLAGS) || (widths & (widths - 1)))
		return papi_fail(PAPI_EINVAL,
				 "unknown profile flags, or more than one bucket width");
	if (!regions || count <= 0)
		return papi_fail(PAPI_EINVAL, "a profile needs at least one buffer");

	trigger->regions = calloc(count, sizeof(*trigger->regions));
	trigger->buffers = calloc(count, sizeof(*trigger->buffers));
	if (!trigger->regions || !trigger->buffers)
		return papi_fail_nomem();

	for (int i = 0; i < count; i++) {
		size_t nr_buckets = count_buckets(&regions[i], flags);
		int err;

		/* Skip an empty buffer, such as programs pass for a library without code. */
		if (!nr_buckets)
			continue;
		err = check_region(&regions[i]);
		if (err)
			return err;
		trigger->buffers[trigger->nr_regions] = regions[i].pr_base;
		trigger->regions[trigger->nr_regions++] = (struct papi_histogram_region){
			.start = (uintptr_t)regions[i].pr_off,
			.scale = regions[i].pr_scale,
			.nr_buckets = nr_buckets,
		};
	}
	if (!trigger->nr_regions)
		return papi_fail(PAPI_EINVAL, "no profile buffer is as large as one bucket");
	return PAPI_OK;
}

int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int handle, int event_code, int threshold,
		 int flags)
{
	struct trigger *trigger;
	struct eventset *set;
	int err = papi_set_begin_change(handle, &set);

	if (err)
		return err;
	trigger = malloc(sizeof(*trigger));
	if (!trigger)
		return papi_set_end_change(set, papi_fail_nomem());
	*trigger = (struct trigger){
		.kind = TRIGGER_PROFILE,
		.period = threshold,
		.emulated = flags & PAPI_PROFIL_FORCE_SW,
		.capacity = SIGNALLED_SAMPLES,
		.wakeup = 1,
		.profile_flags = flags,
		.random = PAPI_get_real_nsec(),
	};

	err = papi_set_check_bound(set);
	if (!err && threshold > 0)
		err = copy_regions(trigger, regions, count);
	if (err)
		papi_trigger_free(trigger);
	return papi_set_end_change(set, err ?: papi_set_arm(set, event_code, trigger));
}

int PAPI_profil(void *buffer, unsigned int size, vptr_t offset, unsigned int scale, int handle,
		int event_code, int threshold, int flags)
{
	PAPI_sprofil_t region = { buffer, size, offset, scale };

	return PAPI_sprofil(&region, 1, handle, event_code, threshold, flags);
}
