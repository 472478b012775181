// SPDX-License-Identifier: BSD-3-Clause
#include "event_synonyms.h"

#include <stdbool.h>
#include <string.h>

#include "typed_text.h"

/* The second name is the usual one. tests/tools/diff/run checks those that papi list shows. */
static const char *const synonyms[][3] = {
	{ "PERF_COUNT_HW_CPU_CYCLES", "CYCLES", "CPU-CYCLES" },
	{ "PERF_COUNT_HW_INSTRUCTIONS", "INSTRUCTIONS" },
	{ "PERF_COUNT_HW_CACHE_REFERENCES", "CACHE-REFERENCES" },
	{ "PERF_COUNT_HW_CACHE_MISSES", "CACHE-MISSES" },
	{ "PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "BRANCH-INSTRUCTIONS", "BRANCHES" },
	{ "PERF_COUNT_HW_BRANCH_MISSES", "BRANCH-MISSES" },
	{ "PERF_COUNT_HW_BUS_CYCLES", "BUS-CYCLES" },
	{ "PERF_COUNT_HW_STALLED_CYCLES_FRONTEND", "STALLED-CYCLES-FRONTEND",
	  "IDLE-CYCLES-FRONTEND" },
	{ "PERF_COUNT_HW_STALLED_CYCLES_BACKEND", "STALLED-CYCLES-BACKEND", "IDLE-CYCLES-BACKEND" },
	{ "PERF_COUNT_HW_REF_CPU_CYCLES", "REF-CYCLES" },
	{ "PERF_COUNT_SW_CPU_CLOCK", "CPU-CLOCK" },
	{ "PERF_COUNT_SW_TASK_CLOCK", "TASK-CLOCK" },
	{ "PERF_COUNT_SW_PAGE_FAULTS", "PAGE-FAULTS", "FAULTS" },
	{ "PERF_COUNT_SW_CONTEXT_SWITCHES", "CONTEXT-SWITCHES", "CS" },
	{ "PERF_COUNT_SW_CPU_MIGRATIONS", "CPU-MIGRATIONS", "MIGRATIONS" },
	{ "PERF_COUNT_SW_PAGE_FAULTS_MIN", "MINOR-FAULTS" },
	{ "PERF_COUNT_SW_PAGE_FAULTS_MAJ", "MAJOR-FAULTS" },
	{ "PERF_COUNT_SW_ALIGNMENT_FAULTS", "ALIGNMENT-FAULTS" },
	{ "PERF_COUNT_SW_EMULATION_FAULTS", "EMULATION-FAULTS" },
	{ "PERF_COUNT_SW_CGROUP_SWITCHES", "CGROUP-SWITCHES" },
};

/* Does @text begin with the @length bytes at @start, in any letter case? */
static bool begins_with(const char *text, const char *start, size_t length)
{
	size_t i = 0;

	while (i < length && text[i] && to_lower(text[i]) == to_lower(start[i]))
		i++;
	return i == length;
}

const char *papi_without_prefix(const char *name, const char *prefix)
{
	return begins_with(name, prefix, strlen(prefix)) ? name + strlen(prefix) : name;
}

const char *papi_usual_generic_name(const char *name, size_t length)
{
	for (size_t i = 0; i < sizeof(synonyms) / sizeof(*synonyms); i++) {
		for (size_t j = 0; j < sizeof(*synonyms) / sizeof(char *) && synonyms[i][j]; j++) {
			if (begins_with(synonyms[i][j], name, length) && !synonyms[i][j][length])
				return synonyms[i][1];
		}
	}
	return NULL;
}

const char *papi_generic_event_of(const char *name)
{
	name = papi_without_prefix(papi_without_prefix(name, "perf_event:::"), "perf::");
	return papi_usual_generic_name(name, strlen(name));
}
