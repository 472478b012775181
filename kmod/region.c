// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kernel regions: named stretches of kernel code, each with totals of a set's counts over all
 * passes. <linux/papi_kernel.h> describes the calls.
 */
#include <asm/local64.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "region.h"

/*
 * The words of a mark: the counts at the begin, then run_and_cpu(), then whether the read failed.
 */
#define MARK_RUN_AND_CPU PAPI_KSET_MAX_EVENTS
#define MARK_FAILED (PAPI_KSET_MAX_EVENTS + 1)

/* One CPU's totals. They are local64_t because a pass in an NMI may interrupt an update. */
struct tally {
	local64_t calls, dropped;
	local64_t counts[PAPI_KSET_MAX_EVENTS];
};

struct papi_region {
	struct papi_kset *kset;
	struct tally __percpu *tallies;
	u32 id;
	char name[PAPI_NAME_SIZE];
};

/* A region that is in the array cannot be freed while the lock is held. */
static DEFINE_MUTEX(regions_lock);
static DEFINE_XARRAY_ALLOC(regions);

struct papi_region *papi_region_create(struct papi_kset *kset, const char *name)
{
	struct papi_region *region;
	int err = -ENOMEM;

	if (!*name || strlen(name) >= PAPI_NAME_SIZE)
		return ERR_PTR(-EINVAL);
	region = kzalloc(sizeof(*region), GFP_KERNEL);
	if (!region)
		return ERR_PTR(-ENOMEM);
	region->kset = kset;
	strscpy(region->name, name, sizeof(region->name));

	region->tallies = alloc_percpu(struct tally);
	if (region->tallies)
		err = xa_alloc(&regions, &region->id, region, xa_limit_31b, GFP_KERNEL);
	if (err) {
		free_percpu(region->tallies);
		kfree(region);
		return ERR_PTR(err);
	}
	return region;
}
EXPORT_SYMBOL_GPL(papi_region_create);

void papi_region_destroy(struct papi_region *region)
{
	if (!region)
		return;
	mutex_lock(&regions_lock);
	xa_erase(&regions, region->id);
	mutex_unlock(&regions_lock);
	free_percpu(region->tallies);
	kfree(region);
}
EXPORT_SYMBOL_GPL(papi_region_destroy);

/*
 * Identifies the set's present run and, for a per-CPU set, the CPU. Two reads can be subtracted
 * only if this value is the same for both.
 */
static u64 run_and_cpu(const struct papi_kset *kset)
{
	return (u64)READ_ONCE(kset->nr_stops) << 32 | (kset->task ? 0 : smp_processor_id());
}

void papi_region_begin(struct papi_region *region, struct papi_region_mark *mark)
{
	preempt_disable();
	mark->opaque[MARK_RUN_AND_CPU] = run_and_cpu(region->kset);
	mark->opaque[MARK_FAILED] = !!papi_kset_read_local(region->kset, mark->opaque);
	preempt_enable();
}
EXPORT_SYMBOL_GPL(papi_region_begin);

void papi_region_end(struct papi_region *region, const struct papi_region_mark *mark)
{
	struct tally *tally = get_cpu_ptr(region->tallies);
	u64 counts[PAPI_KSET_MAX_EVENTS];
	u32 i;

	if (papi_kset_read_local(region->kset, counts) || mark->opaque[MARK_FAILED] ||
	    mark->opaque[MARK_RUN_AND_CPU] != run_and_cpu(region->kset)) {
		local64_inc(&tally->dropped);
	} else {
		local64_inc(&tally->calls);
		for (i = 0; i < region->kset->nr_events; i++)
			local64_add(counts[i] - mark->opaque[i], &tally->counts[i]);
	}
	put_cpu_ptr(region->tallies);
}
EXPORT_SYMBOL_GPL(papi_region_end);

static void sum_tallies(const struct papi_region *region, struct papi_region_totals *totals)
{
	struct tally *tally;
	int cpu;
	u32 i;

	*totals = (struct papi_region_totals){ .name = region->name, .kset = region->kset };
	for_each_possible_cpu(cpu) {
		tally = per_cpu_ptr(region->tallies, cpu);
		totals->calls += local64_read(&tally->calls);
		totals->dropped += local64_read(&tally->dropped);
		for (i = 0; i < region->kset->nr_events; i++)
			totals->counts[i] += local64_read(&tally->counts[i]);
	}
}

int papi_regions_for_each(unsigned long *next,
			  int (*action)(const struct papi_region_totals *totals, void *context),
			  void *context)
{
	struct papi_region_totals totals;
	struct papi_region *region;
	unsigned long id;
	int err = 0;

	mutex_lock(&regions_lock);
	xa_for_each_start(&regions, id, region, *next) {
		sum_tallies(region, &totals);
		err = action(&totals, context);
		if (err)
			break;
		*next = id + 1;
	}
	mutex_unlock(&regions_lock);
	return err;
}
