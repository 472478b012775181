/* SPDX-License-Identifier: BSD-3-Clause */
/* The PMUs that the kernel describes in sysfs. Callers hold the library lock. */
#ifndef PAPI_BACKENDS_PMU_H
#define PAPI_BACKENDS_PMU_H

#include "base/error.h"
#include "encoding.h"

/* The PMU of one type of core. */
struct core_pmu {
	char name[64];
	uint32_t type;
	/* A list such as "0-7,16"; empty for the PMU "cpu", which covers all CPUs. */
	char cpus[1024];
};

/*
 * Read the core PMUs from sysfs, unless that is done. Call this before papi_cpu_nr_core_pmus(),
 * papi_cpu_core_pmu() or papi_cpu_core_pmu_of(). Code that has an encoding need not, because
 * papi_cpu_parse() has called it. Fails only with a transient error.
 */
must_check int papi_cpu_pmus_load(void);

/* The number of types of core; 0 if the machine has no hardware counters. */
int papi_cpu_nr_core_pmus(void);
const struct core_pmu *papi_cpu_core_pmu(int index);

/*
 * May a thread run on a type of core that no event has a part for? That is so if a core PMU had no
 * CPU when it was read, and offline CPUs existed. The kernel refuses events for such a PMU, so only
 * the events' running times can show what they have missed.
 */
bool papi_cpu_may_gain_core_type(void);

/* The index of the core PMU with the perf type @type, or -1 if there is none. */
int papi_cpu_core_pmu_of(uint32_t type);

/*
 * Parse one "pmu/term,term=value/", and append it to @event as a part. The PMU name "cpu" gives a
 * part for each type of core. Modifies @text.
 */
int papi_cpu_pmu_parse(char *text, struct cpu_event *event);

/*
 * Call @visit for each PMU whose name is @family, an underscore and a number, as uncore_imc_3 is
 * for uncore_imc. A nonzero result ends the search, and becomes its result.
 */
typedef int instance_fn(void *context, const char *pmu);
must_check int papi_cpu_for_each_instance(const char *family, instance_fn *visit, void *context);

/* Store an uncore PMU's perf type, and its list of CPUs, which has one for each socket or die. */
must_check int papi_cpu_locate_uncore_pmu(const char *pmu, uint32_t *type, char *cpus, size_t size);

/* Store the CPUs that serve the uncore PMU @pmu; "" if it does not say, and any CPU will do. */
must_check int papi_cpu_pmu_read_cpumask(const char *pmu, char *cpus, size_t size);

/* Store the name of the PMU with the perf type @type, or NULL. It is valid until the next call. */
must_check int papi_cpu_pmu_name_of(uint32_t type, const char **name);

/* Call @visit for each named event of the core PMUs, in the form "pmu/name/". */
int papi_cpu_pmu_list(name_fn *visit, void *context);

/* Call @visit for each named event of the uncore PMUs, in the same form. */
int papi_cpu_pmu_list_uncore(name_fn *visit, void *context);

/* Store the perf type of any one uncore PMU, or -1 if the machine has none. */
must_check int papi_cpu_any_uncore_pmu(long long *type);

/* What one count of "pmu/name/" stands for, as in "6.103515625e-5 MiB"; empty if unknown. */
must_check int papi_cpu_pmu_units(const char *name, char *units, size_t size);

/*
 * Is @part one of Arm's common events that this core does not implement? The library must check,
 * because Arm's driver accepts such an event and counts 0.
 */
must_check int papi_cpu_pmu_lacks(const struct cpu_part *part, bool *lacks);

/* Does the driver of the core PMU at @index list an event called @name? */
must_check int papi_cpu_pmu_has_event(int index, const char *name, bool *has);

must_check int papi_cpu_user_reads_are_off(bool *off);
int papi_cpu_fail_no_counters(void);
/* Drop what has been cached from sysfs, so that the next init reads it again. */
void papi_cpu_pmus_forget(void);

#endif
