// SPDX-License-Identifier: BSD-3-Clause
/* Measuring how long the kernel has paused uncore counters; see pauses.h. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/text.h"
#include "pauses.h"
#include "sets/evaluate.h"
#include "system/probe.h"

/* The readings of a clock, in the order that read_fn gives them. */
enum {
	COUNT,
	ENABLED,
	RUNNING,
	NR_READINGS
};

/*
 * Before Linux 6.2, uncore PMUs were scheduled apart from the others, and a watch would show pauses
 * that they never had. RHEL 9 and SLES 15 call their kernels 5.14, whatever they have taken from
 * later ones, so counts there are marked when in doubt.
 */
static bool kernel_pauses_uncore(void)
{
	struct utsname system;

	return uname(&system) || strverscmp(system.release, "6.2") >= 0 ||
	       papi_starts_with(system.release, "5.14.");
}

/*
 * The module pins energy counters and the uncore events of background sets, so those stay on their
 * PMU. They are paused only if their driver stops them in its method pmu_disable().
 */
static bool is_never_paused(const char *pmu, const struct backend *backend,
			    const struct set_options *options)
{
	static const char *const without_disable[] = { "amd_*", "nest_*", "*_free_running*", "msr",
						       "cstate_*" };

	if (backend != &papi_device_backend)
		return false;
	for (int i = 0; options->background && i < ARRAY_SIZE(without_disable); i++) {
		if (!fnmatch(without_disable[i], pmu, 0))
			return true;
	}
	return strstr(pmu, "power");
}

/*
 * A driver moves an event from @cpu to the CPU of its list that shares the PMU's unit with @cpu.
 * The unit is not named anywhere, but no other CPU of the list can be nearer.
 */
static int find_serving_cpu(const char *pmu, int cpu, int *serving)
{
	static const char *const neighbours[] = { "topology/thread_siblings_list",
						  "cache/index3/shared_cpu_list",
						  "topology/die_cpus_list",
						  "topology/core_siblings_list" };
	char listed[CPU_LIST_SIZE], near[CPU_LIST_SIZE];
	int err = papi_cpu_pmu_read_cpumask(pmu, listed, sizeof(listed));

	*serving = cpu;
	if (err || !*listed || papi_cpu_list_has(listed, cpu))
		return err;
	for (int i = 0; i < ARRAY_SIZE(neighbours) && !err; i++) {
		err = papi_read_optional(near, sizeof(near), SYSFS_SYSTEM "/cpu/cpu%d/%s", cpu,
					 neighbours[i]);
		for (*serving = -1; !err && (*serving = papi_cpu_list_next(near, *serving)) >= 0;) {
			if (papi_cpu_list_has(listed, *serving))
				return PAPI_OK;
		}
	}
	*serving = papi_cpu_list_next(listed, -1);
	return err;
}

/*
 * The kernel reads the count after the running time, so a delay within a read makes the lag too
 * small, but never too large. The greatest lag so far is therefore the true one.
 */
static int measure(struct pause_watch *watch)
{
	struct counters *clock = &watch->clock->counters;
	long long now[NR_READINGS], greatest = READ_ONCE(watch->paused_ns);
	int err = clock->read(clock, now, papi_zero_base);

	while (!err && now[RUNNING] - now[COUNT] > greatest &&
	       !__atomic_compare_exchange_n(&watch->paused_ns, &greatest, now[RUNNING] - now[COUNT],
					    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	return err;
}

static int start_clock(struct cpu_counters **clock, const struct backend *backend, pid_t tid,
		       int cpu)
{
	const struct set_options options = {
		.tid = tid,
		.cpu = cpu,
		.domain = PAPI_DOM_USER,
		.granularity = PAPI_GRN_SYS,
		.attached = true,
	};
	struct cpu_request request = {
		.name = "the clock that shows pauses of uncore counters",
		.part = { .type = PERF_TYPE_SOFTWARE, .config = { PERF_COUNT_SW_CPU_CLOCK } },
		.kind = KIND_SOFTWARE,
		.domain = PAPI_DOM_USER,
	};
	struct counters *counters;
	int err = backend->open(&options, NULL, 0, clock);

	if (err)
		return err;
	(*clock)->backend = backend;
	counters = &(*clock)->counters;
	counters->nr_counters = 1;
	err = backend->add(*clock, &request) ?: counters->ops->start(counters);
	if (err)
		counters->ops->close(counters);
	return err;
}

int papi_pauses_watch(struct pause_watch **list, const struct backend *backend,
		      const struct set_options *options, uint32_t type, int cpu,
		      struct pause_watch **watch)
{
	struct pause_watch *new;
	const char *pmu;
	int serving, err;

	*watch = NULL;
	if (options->probe || options->is_energy || !kernel_pauses_uncore())
		return PAPI_OK;
	err = papi_cpu_pmu_name_of(type, &pmu);
	if (err || !pmu || is_never_paused(pmu, backend, options))
		return err;
	err = find_serving_cpu(pmu, cpu, &serving);
	if (err)
		return err;
	for (*watch = *list; *watch; *watch = (*watch)->next) {
		if ((*watch)->clock->options.cpu == serving)
			return PAPI_OK;
	}
	new = calloc(1, sizeof(*new));
	if (!new)
		return papi_fail_nomem();
	err = start_clock(&new->clock, backend, options->tid, serving);
	if (err) {
		free(new);
		return err;
	}
	new->next = *list;
	*watch = *list = new;
	return PAPI_OK;
}

int papi_pauses_measure(struct pause_watch *list)
{
	int err = PAPI_OK;

	for (struct pause_watch *watch = list; watch; watch = watch->next)
		err = measure(watch) ?: err;
	return err;
}

void papi_pauses_close(struct pause_watch *list)
{
	while (list) {
		struct pause_watch *watch = list;

		list = watch->next;
		watch->clock->counters.ops->close(&watch->clock->counters);
		free(watch);
	}
}

void papi_pauses_forget(struct pause_watch *list, bool close_descriptors)
{
	while (list) {
		struct pause_watch *watch = list;

		list = watch->next;
		watch->clock->counters.ops->forget(&watch->clock->counters, close_descriptors);
		free(watch);
	}
}
