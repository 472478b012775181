/* SPDX-License-Identifier: BSD-3-Clause */
/* The PMUs that the kernel shows in sysfs. The lock is held. */
#ifndef PAPI_BACKENDS_PMU_H
#define PAPI_BACKENDS_PMU_H

#include "base/error.h"
#include "encoding.h"

struct core_pmu {
	char name[64];
	uint32_t type;
	char cpus[1024]; /* as a list; empty if it is the only type of core */
};

/*
 * Find the core PMUs, unless they are known. The next three functions answer from what this has
 * found. papi_cpu_parse() calls it, so code that has an encoding need not. Fails only transiently.
 */
must_check int papi_cpu_pmus_load(void);

/* 0 if the machine has no hardware counters. */
int papi_cpu_nr_core_pmus(void);
const struct core_pmu *papi_cpu_core_pmu(int index);

/* -1 if @type is not a core PMU's. */
int papi_cpu_core_pmu_of(uint32_t type);

/* One "pmu/term,term=value/", which becomes one more part, or one for each core if "cpu". */
int papi_cpu_pmu_parse(char *text, struct cpu_event *event);

/* The core PMUs' named events, as "pmu/name/". */
int papi_cpu_pmu_list(name_fn *visit, void *context);

/* Likewise those of all other PMUs. */
int papi_cpu_pmu_list_uncore(name_fn *visit, void *context);

/* The type of some uncore PMU, or -1. */
must_check int papi_cpu_any_uncore_pmu(long long *type);

/* What one count of "pmu/name/" stands for, as in "6.103515625e-5 MiB"; empty if unknown. */
must_check int papi_cpu_pmu_units(const char *name, char *units, size_t size);

/* Arm's driver takes any common event, and counts 0 for those that the core lacks. */
must_check int papi_cpu_pmu_lacks(const struct cpu_part *part, bool *lacks);

must_check int papi_cpu_user_reads_are_off(bool *off);
int papi_cpu_fail_no_counters(void);
void papi_cpu_pmus_forget(void);

#endif
