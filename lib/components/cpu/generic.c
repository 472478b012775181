// SPDX-License-Identifier: BSD-3-Clause
/* The kernel's generic events, such as perf::CYCLES, which have the same name on every CPU. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "names.h"
#include "backends/encoding.h"

#define HARDWARE(id, description, ...)                               \
	{                                                            \
		PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, description, \
		{                                                    \
			"PERF_COUNT_HW_" #id, __VA_ARGS__            \
		}                                                    \
	}
#define SOFTWARE(id, description, ...)                               \
	{                                                            \
		PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, description, \
		{                                                    \
			"PERF_COUNT_SW_" #id, __VA_ARGS__            \
		}                                                    \
	}

static const struct generic_event {
	uint32_t type;
	uint64_t config;
	const char *description;
	const char *names[3];
} generic_events[] = {
	HARDWARE(CPU_CYCLES, "Core cycles", "CYCLES", "CPU-CYCLES"),
	HARDWARE(INSTRUCTIONS, "Instructions retired", "INSTRUCTIONS"),
	HARDWARE(CACHE_REFERENCES, "Cache accesses, usually of the last level", "CACHE-REFERENCES"),
	HARDWARE(CACHE_MISSES, "Cache misses, usually of the last level", "CACHE-MISSES"),
	HARDWARE(BRANCH_INSTRUCTIONS, "Branches retired", "BRANCH-INSTRUCTIONS", "BRANCHES"),
	HARDWARE(BRANCH_MISSES, "Branches mispredicted", "BRANCH-MISSES"),
	HARDWARE(BUS_CYCLES, "Bus cycles", "BUS-CYCLES"),
	HARDWARE(STALLED_CYCLES_FRONTEND, "Cycles in which nothing was issued",
		 "STALLED-CYCLES-FRONTEND", "IDLE-CYCLES-FRONTEND"),
	HARDWARE(STALLED_CYCLES_BACKEND, "Cycles in which nothing was retired",
		 "STALLED-CYCLES-BACKEND", "IDLE-CYCLES-BACKEND"),
	HARDWARE(REF_CPU_CYCLES, "Cycles at the nominal clock rate", "REF-CYCLES"),
	SOFTWARE(CPU_CLOCK, "Time on a CPU, by that CPU's clock", "CPU-CLOCK"),
	SOFTWARE(TASK_CLOCK, "Time on a CPU, by the thread's clock", "TASK-CLOCK"),
	SOFTWARE(PAGE_FAULTS, "Page faults", "PAGE-FAULTS", "FAULTS"),
	SOFTWARE(CONTEXT_SWITCHES, "Context switches", "CONTEXT-SWITCHES", "CS"),
	SOFTWARE(CPU_MIGRATIONS, "Moves to another CPU", "CPU-MIGRATIONS", "MIGRATIONS"),
	SOFTWARE(PAGE_FAULTS_MIN, "Page faults that needed no I/O", "MINOR-FAULTS"),
	SOFTWARE(PAGE_FAULTS_MAJ, "Page faults that needed I/O", "MAJOR-FAULTS"),
	SOFTWARE(ALIGNMENT_FAULTS, "Unaligned accesses that the kernel fixed up",
		 "ALIGNMENT-FAULTS"),
	SOFTWARE(EMULATION_FAULTS, "Instructions that the kernel emulated", "EMULATION-FAULTS"),
	{ PERF_TYPE_SOFTWARE,
	  SW_CGROUP_SWITCHES,
	  "Context switches to another cgroup",
	  { "PERF_COUNT_SW_CGROUP_SWITCHES", "CGROUP-SWITCHES" } },
};

/*
 * The name of a cache event is an entry of caches[] followed by an entry of accesses[]. Both arrays
 * are in the order of the kernel's PERF_COUNT_HW_CACHE_* numbers.
 */
static const char *const caches[] = { "L1-DCACHE-", "L1-ICACHE-", "LLC-", "DTLB-",
				      "ITLB-",	    "BRANCH-",	  "NODE-" };
static const char *const accesses[] = { "LOADS",	"LOAD-MISSES", "STORES",
					"STORE-MISSES", "PREFETCHES",  "PREFETCH-MISSES" };

static void encode(const struct generic_event *generic, struct cpu_event *event)
{
	event->description = generic->description;
	if (generic->type != PERF_TYPE_SOFTWARE) {
		papi_cpu_on_every_core(event, generic->type, (uint64_t[3]){ generic->config });
		return;
	}
	event->kind = KIND_SOFTWARE;
	event->nr_parts = 1;
	event->parts[0] = (struct cpu_part){ .type = generic->type, .config[0] = generic->config };
	if (generic->config == PERF_COUNT_SW_CPU_CLOCK ||
	    generic->config == PERF_COUNT_SW_TASK_CLOCK)
		event->units = "ns";
}

static bool find_cache_event(const char *name, struct cpu_event *event)
{
	for (int cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length) != 0)
			continue;
		for (int access = 0; access < ARRAY_SIZE(accesses); access++) {
			const struct generic_event generic = {
				.type = PERF_TYPE_HW_CACHE,
				.config = cache | (access / 2) << 8 | (access % 2) << 16,
				.description =
					"A generic cache event, which the kernel maps to an event of this processor",
			};

			if (!strcasecmp(name + length, accesses[access])) {
				encode(&generic, event);
				return true;
			}
		}
	}
	return false;
}

bool papi_cpu_generic_find(const char *name, struct cpu_event *event)
{
	for (int i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const struct generic_event *generic = &generic_events[i];

		for (int n = 0; n < ARRAY_SIZE(generic->names) && generic->names[n]; n++) {
			if (!strcasecmp(name, generic->names[n])) {
				encode(generic, event);
				return true;
			}
		}
	}
	return find_cache_event(name, event);
}

static int visit_name(name_fn *visit, void *context, const char *head, const char *tail)
{
	char name[PAPI_MAX_STR_LEN];

	snprintf(name, sizeof(name), "perf::%s%s", head, tail);
	return visit(context, name);
}

int papi_cpu_generic_list(name_fn *visit, void *context)
{
	int err = PAPI_OK;

	for (int i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const struct generic_event *generic = &generic_events[i];

		for (int n = 0; !err && n < ARRAY_SIZE(generic->names) && generic->names[n]; n++)
			err = visit_name(visit, context, generic->names[n], "");
	}
	for (int cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (int access = 0; !err && access < ARRAY_SIZE(accesses); access++)
			err = visit_name(visit, context, caches[cache], accesses[access]);
	}
	return err;
}

int papi_cpu_generic_count(void)
{
	int count = ARRAY_SIZE(caches) * ARRAY_SIZE(accesses);

	for (int i = 0; i < ARRAY_SIZE(generic_events); i++) {
		for (int n = 0; n < ARRAY_SIZE(generic_events[i].names); n++)
			count += generic_events[i].names[n] != NULL;
	}
	return count;
}
