// SPDX-License-Identifier: BSD-3-Clause
/* Reducing an event's name to one spelling. */
#include <ctype.h>

#include "event_spelling.h"
#include "tool.h"

/* perf's modifiers. Unlike the rest of a name they depend on case, as :p and :P do. */
#define MODIFIERS "ukhpPHDSWebGI"

/* The kernel's generic events. tests/tools/diff/run checks those that papi list shows. */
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

static const char *without_prefix(const char *name, const char *prefix)
{
	return strncasecmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

/* Returns the usual synonym, which is the second, of the @length bytes at @name, or NULL. */
static const char *find_generic(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(*synonyms) && synonyms[i][j]; j++) {
			if (!strncasecmp(name, synonyms[i][j], length) && !synonyms[i][j][length])
				return synonyms[i][1];
		}
	}
	return NULL;
}

/*
 * The prefix of another PMU stays, because a hybrid processor has one name in two PMUs. So do the
 * names of other components, which hold those of devices and of a program's own counters.
 */
char *event_key(const char *name)
{
	const char *generic;
	size_t length;
	char *key;

	name = without_prefix(name, "perf_event:::");
	if (strstr(name, ":::") || strchr(name, '/'))
		return format_text("%s", name);
	name = without_prefix(name, "perf::");
	length = strcspn(name, ":");
	generic = find_generic(name, length);
	key = format_text("%s%s", generic ?: "", generic ? name + length : name);
	for (char *next = key; *next; next++) {
		length = strcspn(next + 1, ":");
		if (*next == ':' && strspn(next + 1, MODIFIERS) == length)
			next += length;
		else
			*next = (char)toupper((unsigned char)*next);
	}
	return key;
}

char *usual_event_name(const char *name)
{
	char *key = event_key(name);
	char *usual = find_generic(key, strlen(key)) ? format_text("perf::%s", key) : NULL;

	free(key);
	return usual;
}

bool is_same_event(const char *a, const char *b)
{
	char *key_a = event_key(a), *key_b = event_key(b);
	bool is_same = !strcmp(key_a, key_b);

	free(key_a);
	free(key_b);
	return is_same;
}
