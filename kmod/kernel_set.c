// SPDX-License-Identifier: GPL-2.0-only
/* The sets of the API for kernel code; <linux/papi_kernel.h> describes the calls. */
#include <linux/module.h>
#include <linux/slab.h>

#include "attr.h"
#include "kernel_set.h"
#include "set.h"

static int add_event(struct papi_set *set, const struct papi_kevent *kevent)
{
	struct papi_ioc_add request = {
		.flags = kevent->modes,
		.type = kevent->type,
		.config = kevent->config,
		.config1 = kevent->config1,
		.config2 = kevent->config2,
	};

	if (!kevent->name || (kevent->modes & ~PAPI_ADD_MODES) ||
	    memchr_inv(kevent->reserved, 0, sizeof(kevent->reserved)))
		return -EINVAL;
	return papi_set_add(set, &request);
}

static int create_subset(struct papi_kset *kset, int cpu, const struct papi_kevent *events,
			 const char *module)
{
	struct papi_set *set = papi_set_create(kset->task ? 0 : PAPI_SET_CPU_WIDE, kset->task, cpu,
					       kset->nr_events, module);
	int err = 0;
	u32 i;

	if (IS_ERR(set))
		return PTR_ERR(set);
	kset->subsets[max(cpu, 0)].set = set;
	for (i = 0; !err && i < kset->nr_events; i++)
		err = add_event(set, &events[i]);
	return err;
}

struct papi_kset *__papi_kset_create(struct task_struct *task, const struct papi_kevent *events,
				     unsigned int nr_events, const char *module)
{
	u32 i, nr_subsets = task ? 1 : nr_cpu_ids;
	struct papi_kset *kset;
	int cpu, err = 0;

	if (!nr_events || nr_events > PAPI_KSET_MAX_EVENTS || !module)
		return ERR_PTR(-EINVAL);
	kset = kvzalloc(struct_size(kset, subsets, nr_subsets), GFP_KERNEL);
	if (!kset)
		return ERR_PTR(-ENOMEM);
	mutex_init(&kset->mutex);
	kset->task = task;
	kset->nr_events = nr_events;
	kset->nr_subsets = nr_subsets;

	if (task) {
		err = create_subset(kset, -1, events, module);
	} else {
		for_each_online_cpu(cpu)
			err = err ?: create_subset(kset, cpu, events, module);
	}
	if (err) {
		papi_kset_destroy(kset);
		return ERR_PTR(err);
	}

	for (i = 0; i < nr_events; i++) {
		strscpy(kset->events[i].name, events[i].name, PAPI_NAME_SIZE);
		kset->events[i].type = events[i].type;
		kset->events[i].config = events[i].config;
	}
	return kset;
}
EXPORT_SYMBOL_GPL(__papi_kset_create);

void papi_kset_destroy(struct papi_kset *kset)
{
	u32 i;

	if (!kset)
		return;
	for (i = 0; i < kset->nr_subsets; i++) {
		if (kset->subsets[i].set)
			papi_set_destroy(kset->subsets[i].set);
	}
	mutex_destroy(&kset->mutex);
	kvfree(kset);
}
EXPORT_SYMBOL_GPL(papi_kset_destroy);

/* Calls @action on every subset, even after one has failed, and returns the first error. */
static int for_all_subsets(struct papi_kset *kset, int (*action)(struct papi_kset_subset *, u64 *),
			   u64 *counts)
{
	int result, err = 0;
	u32 i;

	lockdep_assert_held(&kset->mutex);

	for (i = 0; i < kset->nr_subsets; i++) {
		result = kset->subsets[i].set ? action(&kset->subsets[i], counts) : 0;
		err = err ?: result;
	}
	return err;
}

static int subset_add_counts(struct papi_kset_subset *subset, u64 *counts)
{
	struct papi_value values[PAPI_KSET_MAX_EVENTS];
	u32 i, nr_values = ARRAY_SIZE(values);
	int err = papi_set_read(subset->set, values, &nr_values);

	for (i = 0; i < nr_values; i++)
		counts[i] += values[i].count - subset->base[i];
	return err;
}

static int subset_start(struct papi_kset_subset *subset, u64 *unused)
{
	if (subset->set->running)
		return -EBUSY;
	/*
	 * Adding the counts since the base to the base itself makes it the present reading. The
	 * result is ignored, because a loss in the last run no longer matters.
	 */
	subset_add_counts(subset, subset->base);
	return papi_set_start(subset->set, false);
}

static int subset_stop(struct papi_kset_subset *subset, u64 *unused)
{
	return papi_set_stop(subset->set);
}

int papi_kset_start(struct papi_kset *kset)
{
	int err;

	mutex_lock(&kset->mutex);
	err = for_all_subsets(kset, subset_start, NULL);
	mutex_unlock(&kset->mutex);
	return err;
}
EXPORT_SYMBOL_GPL(papi_kset_start);

int papi_kset_stop(struct papi_kset *kset)
{
	int err;

	mutex_lock(&kset->mutex);
	err = for_all_subsets(kset, subset_stop, NULL);
	if (!err)
		WRITE_ONCE(kset->nr_stops, kset->nr_stops + 1);
	mutex_unlock(&kset->mutex);
	return err;
}
EXPORT_SYMBOL_GPL(papi_kset_stop);

/* A CPU that came online after the set was made has no counters, so a sum would be short. */
static bool covers_online_cpus(const struct papi_kset *kset)
{
	int cpu;

	for_each_online_cpu(cpu) {
		if (!kset->subsets[cpu].set)
			return false;
	}
	return true;
}

int papi_kset_read(struct papi_kset *kset, u64 *counts)
{
	int err;

	memset(counts, 0, kset->nr_events * sizeof(*counts));
	mutex_lock(&kset->mutex);
	err = for_all_subsets(kset, subset_add_counts, counts);
	mutex_unlock(&kset->mutex);
	if (!err && !kset->task && !covers_online_cpus(kset))
		return -ENODATA;
	return err;
}
EXPORT_SYMBOL_GPL(papi_kset_read);

static int read_local(struct papi_kset *kset, u64 *counts)
{
	struct papi_kset_subset *subset = &kset->subsets[kset->task ? 0 : smp_processor_id()];
	int err;
	u32 i;

	if (kset->task && kset->task != current)
		return -ESRCH;
	if (!subset->set)
		return -ENODEV;

	if (likely(subset->set->page.has_reliable_hook))
		err = papi_page_read_local(subset->set, counts);
	else
		err = papi_page_read_checked(subset->set, counts);
	for (i = 0; !err && i < kset->nr_events; i++)
		counts[i] -= subset->base[i];
	return err;
}

int papi_kset_read_local(struct papi_kset *kset, u64 *counts)
{
	int err;

	preempt_disable();
	err = read_local(kset, counts);
	preempt_enable();
	return err;
}
EXPORT_SYMBOL_GPL(papi_kset_read_local);
