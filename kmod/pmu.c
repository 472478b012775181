// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies a PMU as core, uncore, software or refused, before any event is created on it; and
 * registers the module's own PMUs.
 */
#include <linux/device.h>
#include <linux/kmemleak.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "perf_internals.h"
#include "pmu.h"

/*
 * On a hybrid CPU, a generic hardware or cache event names its PMU in the top half of its config.
 */
#define GENERIC_PMU_SHIFT 32

/*
 * The bus of all PMUs is not exported, so it is reached through the built-in software PMU's device.
 */
static struct device *software_pmu;

static perf_overflow_handler_t default_handler;

struct pmu_search {
	u32 type;
	enum papi_pmu_class class;
	bool counts_energy;
};

static bool has_attribute(struct device *dev, const char *name)
{
	struct kernfs_node *node = sysfs_get_dirent(dev->kobj.sd, name);

	sysfs_put(node);
	return node;
}

/*
 * An allowlist, so that a new kind of PMU is refused. In sysfs, a core PMU has the file "cpus", and
 * an uncore PMU has "cpumask".
 */
static enum papi_pmu_class class_of(struct device *dev, const struct pmu *pmu)
{
	const char *name = dev_name(dev);

	if (papi_pmu_is_tracer(pmu) || str_has_prefix(name, "ibs_"))
		return PAPI_PMU_REFUSED;
	if (papi_pmu_counts_threads_in_hardware(pmu) && has_attribute(dev, "cpus"))
		return PAPI_PMU_CORE;
	if (has_attribute(dev, "cpumask") || !strcmp(name, "msr"))
		return PAPI_PMU_UNCORE;
	return PAPI_PMU_REFUSED;
}

static int match_type(struct device *dev, void *data)
{
	struct pmu_search *search = data;
	const struct pmu *pmu;
	bool found = false;

	/*
	 * The lock keeps the PMU alive: a driver that is being unloaded deletes the device, which
	 * takes this lock, before it frees the PMU.
	 */
	device_lock(dev);
	if (device_is_registered(dev)) {
		pmu = papi_pmu_of_device(dev);
		found = papi_pmu_type(pmu) == search->type;
		if (found) {
			search->class = class_of(dev, pmu);
			search->counts_energy = strstr(dev_name(dev), "power");
		}
	}
	device_unlock(dev);
	return found;
}

static enum papi_pmu_class class_of_type(u32 type)
{
	struct pmu_search search = { .type = type, .class = PAPI_PMU_REFUSED };

	if (type == PERF_TYPE_RAW)
		return PAPI_PMU_CORE;
	if (type >= PERF_TYPE_MAX)
		bus_for_each_dev(software_pmu->bus, NULL, &search, match_type);
	return search.class;
}

bool papi_pmu_counts_energy(u32 type)
{
	struct pmu_search search = { .type = type };

	bus_for_each_dev(software_pmu->bus, NULL, &search, match_type);
	return search.counts_energy;
}

enum papi_pmu_class papi_pmu_classify(u32 type, u64 config)
{
	if (type == PERF_TYPE_SOFTWARE)
		return PAPI_PMU_SOFTWARE;
	if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE)
		return class_of_type(type);

	type = config >> GENERIC_PMU_SHIFT;
	return !type || class_of_type(type) == PAPI_PMU_CORE ? PAPI_PMU_CORE : PAPI_PMU_REFUSED;
}

struct pmu *papi_pmu_register(const char *name, int (*init)(struct perf_event *),
			      int (*add)(struct perf_event *, int))
{
	struct pmu *pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);
	int err;

	if (!pmu)
		return ERR_PTR(-ENOMEM);
	/*
	 * The PMU is never freed, because some kernels can use a PMU after it has been
	 * unregistered, or has failed to register. Anyone who may call perf_event_open() could
	 * bring that about.
	 */
	kmemleak_not_leak(pmu);
	papi_pmu_init_without_events(pmu, init);
	if (add)
		papi_pmu_allow_in_core_groups(pmu, add);
	err = perf_pmu_register(pmu, name, -1);
	if (!err)
		return pmu;
	papi_pmu_retire(pmu, papi_pmu_of_device(software_pmu));
	return ERR_PTR(err);
}

void papi_pmu_unregister(struct pmu *pmu)
{
	if (!pmu)
		return;
	papi_pmu_retire(pmu, papi_pmu_of_device(software_pmu));
	perf_pmu_unregister(pmu);
}

perf_overflow_handler_t papi_pmu_default_handler(void)
{
	return default_handler;
}

int papi_pmu_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	software_pmu = papi_pmu_device(papi_event_pmu(event));
	default_handler = papi_event_default_handler(event);
	perf_event_release_kernel(event);
	return software_pmu ? 0 : -ENODEV;
}
