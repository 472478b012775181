// SPDX-License-Identifier: BSD-3-Clause
/*
 * Gives an event one part for each type of core that the machine has. Intel's driver registers a
 * PMU for each type that the CPU model can have, also if no core of that type is fitted, enabled or
 * online. Such a PMU refuses every event, with ENOMEM, so no event gets a part for it.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "names.h"
#include "base/error.h"
#include "base/text.h"
#include "backends/pmu.h"

#define GENERIC_PMU_SHIFT 32

/* A sole PMU covers all CPUs, and need not list them. */
static bool has_cpus(int index)
{
	return papi_cpu_nr_core_pmus() < 2 || *papi_cpu_core_pmu(index)->cpus;
}

int papi_cpu_nr_core_types(void)
{
	int count = 0;

	for (int i = 0; i < papi_cpu_nr_core_pmus(); i++)
		count += has_cpus(i);
	return count;
}

int papi_cpu_check_has_cpus(int index)
{
	return has_cpus(index) ? PAPI_OK :
				 papi_failf(PAPI_ENOEVNT, "the PMU %s has no CPU that is online",
					    papi_cpu_core_pmu(index)->name);
}

void papi_cpu_on_every_core(struct cpu_event *event, uint32_t type, const uint64_t *config)
{
	int nr_pmus = papi_cpu_nr_core_pmus();

	event->kind = KIND_CORE;
	event->nr_parts = 0;
	/*
	 * If sysfs shows no core PMU, make one part anyway, and let the kernel accept or refuse it.
	 */
	for (int i = 0; i < (nr_pmus ?: 1); i++) {
		struct cpu_part part = { type, { config[0], config[1], config[2] }, i };

		if (nr_pmus > 1 && type == PERF_TYPE_RAW)
			part.type = papi_cpu_core_pmu(i)->type;
		else if (nr_pmus > 1)
			part.config[0] |= (uint64_t)papi_cpu_core_pmu(i)->type << GENERIC_PMU_SHIFT;
		if (has_cpus(i))
			event->parts[event->nr_parts++] = part;
	}
}

static bool is_for_pmu(const char *text, const char *pmu)
{
	return !strncmp(text, pmu, strlen(pmu)) && text[strlen(pmu)] == '/';
}

/* Returns the index of the PMU without CPUs that "pmu/.../" names, or -1. */
static int find_pmu_without_cpus(const char *text)
{
	for (int i = 0; i < papi_cpu_nr_core_pmus(); i++) {
		if (!has_cpus(i) && is_for_pmu(text, papi_cpu_core_pmu(i)->name))
			return i;
	}
	return -1;
}

static int parse_summand(char *text, struct cpu_event *event)
{
	char renamed[sizeof(papi_cpu_core_pmu(0)->name) + PAPI_HUGE_STR_LEN];
	int err = PAPI_OK;

	if (!is_for_pmu(text, "cpu") || papi_cpu_nr_core_types() == papi_cpu_nr_core_pmus())
		return papi_cpu_pmu_parse(text, event);
	for (int i = 0; i < papi_cpu_nr_core_pmus() && !err; i++) {
		snprintf(renamed, sizeof(renamed), "%s%s", papi_cpu_core_pmu(i)->name,
			 text + strlen("cpu"));
		if (has_cpus(i))
			err = papi_cpu_pmu_parse(renamed, event);
	}
	return err;
}

int papi_cpu_parse_sum(const char *name, struct cpu_event *event)
{
	char copy[PAPI_HUGE_STR_LEN], *rest = copy;
	int err = PAPI_OK, left_out = -1;

	papi_copy_text(copy, sizeof(copy), name);
	event->nr_parts = 0;
	while (rest && !err) {
		char *summand = strsep(&rest, "+");
		int index = find_pmu_without_cpus(summand);

		if (index < 0)
			err = parse_summand(summand, event);
		else
			left_out = index;
	}
	if (err || left_out < 0 || (event->nr_parts && event->kind == KIND_CORE))
		return err;
	return papi_cpu_check_has_cpus(left_out);
}
