// SPDX-License-Identifier: BSD-3-Clause
/* The check "counters": how many hardware counters are free, and what holds the rest. */
#include <sched.h>
#include <sys/param.h>

#include "doctor.h"
#include "events.h"

/* More counters than any PMU has. */
#define MAX_TRIED 40

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define INTEL_PERFMON_LEAF 0xa
#define AMD_FEATURE_LEAF 0x80000001
#define AMD_PERFMON_LEAF 0x80000022
#define AMD_HAS_SIX_COUNTERS (1 << 23)
#define AMD_HAS_PERFMON_V2 1

/*
 * Returns the number of hardware counters that count_free() could fill, or 0 if unknown. Of Intel's
 * fixed counters, only the first three take the events that count_free() tries.
 */
static int count_present(void)
{
	unsigned int a, b, c, d;

	if (__get_cpuid_count(INTEL_PERFMON_LEAF, 0, &a, &b, &c, &d) && (a & 0xff) >= 2)
		return (int)((a >> 8 & 0xff) + MIN(d & 0x1f, 3));
	if (__get_cpuid(AMD_PERFMON_LEAF, &a, &b, &c, &d) && (a & AMD_HAS_PERFMON_V2))
		return (int)(b & 0xf);
	return __get_cpuid(AMD_FEATURE_LEAF, &a, &b, &c, &d) && (c & AMD_HAS_SIX_COUNTERS) ? 6 : 0;
}
#else
/* Other processors do not tell user mode how many counters they have. */
static int count_present(void)
{
	return 0;
}
#endif

/*
 * Returns the number of free counters, found by adding events until no more fit, or -1 if the
 * events cannot be counted at all. Three kinds of event are tried, because a fixed counter accepts
 * only one kind.
 */
static int count_free(void)
{
	static const char *const kinds[] = { "INSTRUCTIONS", "CYCLES", "REF-CYCLES" };
	int set = create_set(NULL, 0), count = 0;
	bool is_full = false;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int err = PAPI_OK;

		while (!err && count < MAX_TRIED) {
			/* ":period" has no effect, but lets the set hold the event again. */
			char *name = format_text("perf::%s:period=%d", kinds[i], count);

			err = PAPI_add_named_event(set, name);
			count += !err;
			free(name);
		}
		is_full |= err == PAPI_ECNFLCT;
	}
	destroy_set(set);
	return count || is_full ? count : -1;
}

struct busiest_cpu {
	int cpu, nr_free, nr_present;
};

/* Find the CPU with the fewest free counters. Other programs may pin counters on only some CPUs. */
static struct busiest_cpu find_busiest_cpu(void)
{
	struct busiest_cpu busiest = { sched_getcpu(), count_free(), count_present() };
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return busiest;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int nr_free;

		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (!CPU_ISSET(cpu, &allowed) || sched_setaffinity(0, sizeof(one), &one))
			continue;
		nr_free = count_free();
		if (nr_free < busiest.nr_free)
			busiest = (struct busiest_cpu){ cpu, nr_free, count_present() };
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return busiest;
}

void diagnose_counters(struct diagnosis *diagnosis)
{
	struct busiest_cpu found = find_busiest_cpu();
	int nr_held = found.nr_present - found.nr_free;
	/* On some kernels the NMI watchdog works without a counter. */
	bool watchdog = read_number_setting("/proc/sys/kernel/nmi_watchdog", 0) > 0 &&
			(nr_held > 0 || !found.nr_present);

	if (found.nr_free < 0)
		return;
	if (!found.nr_free || nr_held > watchdog) {
		char of_all[16] = "";

		if (found.nr_present)
			snprintf(of_all, sizeof(of_all), " of %d", found.nr_present);
		add_finding(
			diagnosis, found.nr_free ? VERDICT_NOTE : VERDICT_FAIL, "counters-held",
			"only %d%s counters are free on CPU %d; other programs have pinned the rest",
			found.nr_free, of_all, found.cpu);
		add_fix(diagnosis,
			"stop the monitor or profiler that holds the counters; to find it: sudo ls -l /proc/[0-9]*/fd | grep -E '^/proc|perf_event'");
	} else {
		add_finding(diagnosis, VERDICT_OK, "ok", "%d counters are free on each CPU",
			    found.nr_free);
	}
	if (watchdog) {
		add_finding(diagnosis, VERDICT_NOTE, "watchdog",
			    "the NMI watchdog holds one counter");
		add_fix(diagnosis, "sudo sysctl kernel.nmi_watchdog=0");
	}
}
