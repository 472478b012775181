// SPDX-License-Identifier: BSD-3-Clause
/* Measuring how long the kernel has paused uncore counters; see pauses.h. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/text.h"
#include "pauses.h"
#include "sets/evaluate.h"
#include "system/probe.h"

/*
 * Pauses are charged once they exceed GRACE_NS plus one part in TOLERANCE of the time. A clock also
 * falls behind by a few microseconds for other reasons, as when another cpu-clock event starts on its
 * CPU. And a charge makes PAPI_read() fail, which a program that counts both its thread and the uncore
 * must not get for the odd context switch.
 */
#define GRACE_NS 100000
#define TOLERANCE 400
/* A running time of 0 would say that the counter has counted nothing. */
#define MAX_SHARE 0.99

/* The readings of a clock, in the order that read_fn gives them. */
enum {
	COUNT,
	ENABLED,
	RUNNING,
	NR_READINGS
};

/* A cpu-clock event, which runs until the set is closed. */
struct pause_watch {
	struct cpu_counters *clock;
	long long running; /* at the latest read */
	/*
	 * The most that the count has trailed the running time. The kernel reads the count last, so
	 * a delay within a read makes the lag too small, but never too large.
	 */
	long long lag;
	long long uncharged; /* paused time that the tolerance has not absorbed yet */
	double share; /* of the time between the two latest reads, that is charged as paused */
};

/*
 * Before Linux 6.2, uncore PMUs were scheduled apart from the others, but the clock was not.
 * RHEL 9 and SLES 15 call their kernels 5.14, whatever they have taken from later ones.
 */
static bool kernel_pauses_uncore(void)
{
	struct utsname system;

	return uname(&system) || strverscmp(system.release, "6.2") >= 0 ||
	       papi_starts_with(system.release, "5.14.");
}

/*
 * The module pins energy counters and the uncore events of background sets, so those stay on their
 * PMU. They are paused only by a driver with the method pmu_disable(). Intel's and most of Arm's
 * uncore drivers have that, but not AMD's, POWER's or those for energy.
 */
static bool is_never_paused(const char *pmu, const struct backend *backend,
			    const struct set_options *options)
{
	if (backend != &papi_device_backend)
		return false;
	return strstr(pmu, "power") || (options->background && (papi_starts_with(pmu, "amd_") ||
								papi_starts_with(pmu, "nest_")));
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

/* Returns false if the clock has stopped. It then shows no pauses. */
static bool measure(struct pause_watch *watch)
{
	struct counters *clock = &watch->clock->counters;
	long long now[NR_READINGS], elapsed, charge;

	watch->share = 0;
	if (clock->read(clock, now, papi_zero_base))
		return false;
	elapsed = now[RUNNING] - watch->running;
	if (elapsed <= 0)
		return false;
	watch->running = now[RUNNING];
	if (now[RUNNING] - now[COUNT] > watch->lag) {
		watch->uncharged += now[RUNNING] - now[COUNT] - watch->lag;
		watch->lag = now[RUNNING] - now[COUNT];
	}
	if (watch->uncharged > GRACE_NS + elapsed / TOLERANCE) {
		charge = (long long)(MAX_SHARE * (double)elapsed);
		charge = watch->uncharged < charge ? watch->uncharged : charge;
		watch->share = (double)charge / (double)elapsed;
	} else {
		charge = elapsed / TOLERANCE;
	}
	watch->uncharged = watch->uncharged > charge ? watch->uncharged - charge : 0;
	return true;
}

static int add_watch(struct pause_watches *pauses, int cpu, const struct backend *backend,
		     const struct set_options *of_set)
{
	const struct set_options options = {
		.tid = of_set->tid,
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
	struct pause_watch *watches =
		reallocarray(pauses->watches, pauses->count + 1, sizeof(*watches));
	struct cpu_counters *clock;
	int err;

	if (!watches)
		return papi_fail_nomem();
	pauses->watches = watches;
	err = backend->open(&options, NULL, 0, &clock);
	if (err)
		return err;
	clock->counters.nr_counters = 1;
	err = backend->add(clock, &request) ?: clock->counters.ops->start(&clock->counters);
	if (err) {
		clock->counters.ops->close(&clock->counters);
		return err;
	}
	watches[pauses->count] = (struct pause_watch){ .clock = clock };
	/* This takes in the delay of the clock's start. */
	measure(&watches[pauses->count++]);
	return PAPI_OK;
}

int papi_pauses_watch(struct pause_watches *pauses, struct pause_account *account, int cpu,
		      const struct backend *backend, const struct set_options *options)
{
	int index = 0, serving, err;
	const char *pmu;

	account->watch = -1;
	if (options->is_energy || !kernel_pauses_uncore())
		return PAPI_OK;
	err = papi_cpu_pmu_name_of(account->pmu_type, &pmu);
	if (err || !pmu || is_never_paused(pmu, backend, options))
		return err;
	err = find_serving_cpu(pmu, cpu, &serving);
	if (err)
		return err;
	while (index < pauses->count && pauses->watches[index].clock->options.cpu != serving)
		index++;
	err = index == pauses->count ? add_watch(pauses, serving, backend, options) : PAPI_OK;
	if (!err)
		account->watch = index;
	return err;
}

bool papi_pauses_restart(struct pause_watches *pauses)
{
	bool all_run = true;

	pauses->has_charged = false;
	for (int i = 0; i < pauses->count; i++) {
		all_run &= measure(&pauses->watches[i]);
		pauses->watches[i].uncharged = 0;
	}
	return all_run;
}

void papi_pauses_measure(struct pause_watches *pauses)
{
	for (int i = 0; i < pauses->count; i++)
		measure(&pauses->watches[i]);
}

/* A multiplexed counter was paused only in its own turns, so it gets a share of its running time. */
void papi_pauses_charge(struct pause_watches *pauses, struct pause_account *account,
			long long running)
{
	double share = account->watch < 0 ? 0 : pauses->watches[account->watch].share;

	if (share > 0 && running > account->running) {
		WRITE_ONCE(account->paused,
			   account->paused +
				   (long long)(share * (double)(running - account->running)));
		WRITE_ONCE(pauses->has_charged, true);
	}
	account->running = running;
}

void papi_pauses_close(struct pause_watches *pauses)
{
	for (int i = 0; i < pauses->count; i++)
		pauses->watches[i].clock->counters.ops->close(&pauses->watches[i].clock->counters);
	free(pauses->watches);
	*pauses = (struct pause_watches){ 0 };
}

void papi_pauses_forget(struct pause_watches *pauses, bool close_descriptors)
{
	for (int i = 0; i < pauses->count; i++) {
		struct counters *clock = &pauses->watches[i].clock->counters;

		clock->ops->forget(clock, close_descriptors);
	}
	free(pauses->watches);
}
