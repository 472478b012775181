// SPDX-License-Identifier: BSD-3-Clause
/*
 * Recognising the events that need a companion. The rules are those of intel_pmu_hw_config() in the
 * kernel. An event is known by its encoding, so that every spelling of it is served. The same
 * numbers mean other events on other cores, so the driver must also list the companion in sysfs.
 */
#include <linux/perf_event.h>

#include "companion.h"

#define EVENT_SELECT 0x00ff
#define EVENT_AND_UMASK 0xffff

#define SLOTS 0x0400
#define FIRST_METRIC 0x8000 /* event select 0, and a unit mask of 0x80 or more */
#define MEM_LOADS 0x01cd
#define MEM_LOADS_AUX 0x8203

static enum part_role role_by_encoding(const struct cpu_part *part, int precision)
{
	uint64_t code = part->config[0] & EVENT_AND_UMASK;

	if (part->type == PERF_TYPE_HARDWARE || part->type == PERF_TYPE_HW_CACHE ||
	    part->type == PERF_TYPE_SOFTWARE)
		return ROLE_NONE;
	if (!(code & EVENT_SELECT) && code >= FIRST_METRIC)
		return ROLE_METRIC;
	if (code == SLOTS)
		return ROLE_SLOTS;
	return code == MEM_LOADS && precision ? ROLE_LOAD_LATENCY : ROLE_NONE;
}

int papi_cpu_role_of(const struct cpu_part *part, int precision, enum part_role *role)
{
	bool is_listed;
	int err;

	*role = role_by_encoding(part, precision);
	if (*role == ROLE_NONE)
		return PAPI_OK;
	err = papi_cpu_pmu_has_event(
		part->core_pmu, *role == ROLE_LOAD_LATENCY ? "mem-loads-aux" : "slots", &is_listed);
	if (!is_listed)
		*role = ROLE_NONE;
	return err;
}

struct cpu_part papi_cpu_companion_of(const struct cpu_part *part, enum part_role role)
{
	return (struct cpu_part){
		.type = part->type,
		.config = { role == ROLE_METRIC ? SLOTS : MEM_LOADS_AUX },
		.core_pmu = part->core_pmu,
	};
}
