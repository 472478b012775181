/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The interface of the two back ends, /dev/papi and perf_event_open(), through which the cpu,
 * uncore and rapl components reach the kernel's counters; and the helpers that both share.
 */
#ifndef PAPI_BACKENDS_BACKEND_H
#define PAPI_BACKENDS_BACKEND_H

#include <linux/perf_event.h>

#include "system/system.h"
#include "pmu.h"
#include "encoding.h"

/* The most counters in a set that is not multiplexed: as many slots as fit in a 4 KiB page. */
#define PLAIN_CAPACITY 63

/*
 * How often a read with rdpmc is tried before the kernel is asked instead. There must be a limit:
 * under a debugger that single-steps, the page changes at every instruction.
 */
#define FAST_READ_ATTEMPTS 3

/* The counter of a companion: a part that only the kernel needs, and whose count is dropped. */
#define NO_COUNTER 255
_Static_assert(NO_COUNTER >= MAX_COUNTERS, "NO_COUNTER must not be a counter's index");

/* The groups that companions lead. The numbers follow those of struct counter_spec. */
#define GROUP_OF_TOPDOWN (MAX_COUNTERS + 1)
#define GROUP_OF_LOAD_LATENCY (MAX_COUNTERS + 2)
/* On the perf back end, the group of the parts that count for IBS samplers. */
#define GROUP_OF_IBS_COUNT (MAX_COUNTERS + 3)

/* The common base of struct device_counters and struct perf_counters. */
struct cpu_counters {
	struct counters counters;
	struct set_options options;
	const struct backend *backend; /* set by the caller of backend->open() */
	/*
	 * Some part is a companion. The parts are then not in the counters' order, and only the
	 * kernel may read them: rdpmc does not give the counts of Intel's topdown events.
	 */
	bool has_companions;
};

/* A request to add one part of a native event to a set's counters. */
struct cpu_request {
	const char *name; /* of the native event, for error messages */
	struct cpu_part part;
	enum cpu_kind kind;
	int domain;
	int counter; /* index of the counter that the part adds to, or NO_COUNTER */
	/*
	 * The part joins the earlier parts that have this number and the same type of core, or is
	 * the first of them. With 0, the back end groups the parts of a set as it sees fit.
	 */
	int group;
	struct trigger *trigger; /* NULL if the event is not armed */
	int precision; /* the precision wanted; add() replaces it with the precision obtained */
	bool sibling_runs; /* a running set of the calling thread holds hardware counters */
};

struct backend {
	const char *name;
	bool kernel_profile; /* can keep the histograms of PAPI_profil() in the kernel */
	/* Add() tests whether a set fits the PMU without regard to the target's other events. */
	bool tests_fit_alone;
	/* Check that this user can use the back end. If not, the error message says why. */
	int (*init)(void);
	/* Perf only: release what the back end keeps between sets. */
	void (*shutdown)(void);
	int (*get_capabilities)(struct capabilities *capabilities);
	/* Create counters with no events yet, and prepare what the triggers in @specs need. */
	int (*open)(const struct set_options *options, const struct counter_spec *specs,
		    int nr_specs, struct cpu_counters **counters);
	/*
	 * If the part cannot join its group, fails with PAPI_ECNFLCT or PAPI_ENOSUPP and leaves the
	 * counters as they were.
	 */
	int (*add)(struct cpu_counters *counters, struct cpu_request *request);
	/* Device only: the descriptor of /dev/papi that holds the counters. */
	int (*module_fd)(struct cpu_counters *counters);
	/*
	 * Perf only: how many perf events are open for the counters. With @with_dummies, the
	 * descriptors of the events that count nothing are included.
	 */
	int (*nr_perf_events)(struct cpu_counters *counters, bool with_dummies);
	/* Can the counted thread read these running counters without a system call? */
	bool (*reads_fast)(struct cpu_counters *counters);
	/* Optional; call it only if reads_fast(). Does thread_time() work for these counters? */
	bool (*tells_time)(struct cpu_counters *counters);
};

extern const struct backend papi_device_backend, papi_perf_backend;

/* The arguments of component_ops.open(). */
struct open_request {
	const struct set_options *options;
	const struct counter_spec *specs;
	int nr_specs;
	bool sibling_runs;
};

typedef int open_on_fn(const struct backend *backend, const struct open_request *request,
		       struct counters **opened);

/*
 * choice.c. The cpu, uncore and rapl components share one choice of back ends, which
 * papi_cpu_backends_init() makes at its first call. At shutdown the cpu component calls
 * papi_cpu_backends_shutdown(). The other two call papi_cpu_put_backend(), which keeps the choice
 * if the cpu component is still in use.
 */
int papi_cpu_backends_init(void);
void papi_cpu_backends_shutdown(void);
void papi_cpu_put_backend(void);

/* The preferred back end, which each set tries first. @why, unless NULL, gets the reason. */
const struct backend *papi_cpu_first_backend(const char **why);

/*
 * Store the back end for sets that the preferred back end refuses, or NULL if there is none. Fails
 * only with a transient error.
 */
must_check int papi_cpu_fallback_backend(const struct backend **backend);

/* Call @open_on with the preferred back end and, if that refuses the set, with the fallback. */
int papi_cpu_open_on_any(open_on_fn *open_on, const struct open_request *request,
			 struct counters **opened);

/* Does the set count its owner and nothing else, from each start? It may be multiplexed. */
static inline bool papi_cpu_counts_only_owner(const struct set_options *options)
{
	return !options->attached && options->cpu < 0 && !options->inherit && !options->from_exec;
}

/*
 * A plain set counts only the thread that created it, and has none of the options that would make
 * its counts estimates. A stream is one: on the perf back end it takes a part on each CPU.
 */
static inline bool papi_cpu_is_plain(const struct set_options *options)
{
	return papi_cpu_counts_only_owner(options) && !options->multiplex && !options->stream;
}

static inline bool papi_cpu_has_trigger(const struct counter_spec *specs, int nr_specs)
{
	while (nr_specs && !specs[nr_specs - 1].trigger)
		nr_specs--;
	return nr_specs;
}

/* Is the requested part one of the kernel's software clocks, which count nanoseconds? */
static inline bool papi_cpu_is_clock(const struct cpu_request *request)
{
	return request->kind == KIND_SOFTWARE &&
	       (request->part.config[0] == PERF_COUNT_SW_CPU_CLOCK ||
		request->part.config[0] == PERF_COUNT_SW_TASK_CLOCK);
}

/* Can the requested part count on @cpu? Always true for -1, which stands for any CPU. */
static inline bool papi_cpu_counts_on(const struct cpu_request *request, int cpu)
{
	return cpu < 0 || request->kind != KIND_CORE || papi_cpu_nr_core_pmus() < 2 ||
	       papi_cpu_list_has(papi_cpu_core_pmu(request->part.core_pmu)->cpus, cpu);
}

/*
 * A back end's read_fn calls papi_cpu_begin_read() once, and then papi_cpu_add_reading() for each
 * part. That leaves in @out the readings less @base. Both are async-signal-safe.
 */
static inline void papi_cpu_begin_read(const struct counters *counters, long long *out,
				       const long long *base)
{
	int nr_readings = papi_nr_readings(counters);

	for (int i = 0; i < nr_readings; i++)
		out[i] = -base[i];
}

/*
 * Add one part to its counter. The parts of an event are enabled together, but only one runs at a
 * time. So counts and running times are summed, and the enabled time is the parts' maximum.
 */
static inline void papi_cpu_add_reading(const struct counters *counters, long long *out,
					const long long *base, int counter, uint64_t count,
					uint64_t enabled, uint64_t running)
{
	int enabled_at = counter + counters->nr_counters;

	out[counter] += (long long)count;
	if (!counters->timed)
		return;
	if ((long long)enabled - base[enabled_at] > out[enabled_at])
		out[enabled_at] = (long long)enabled - base[enabled_at];
	out[enabled_at + counters->nr_counters] += (long long)running;
}

/* failure.c: errors that both back ends report. Each records a message and returns its code. */
int papi_cpu_fail_uncountable(const struct cpu_request *request);
int papi_cpu_fail_no_room(struct cpu_counters *counters, const struct cpu_request *request);
int papi_cpu_fail_full(void);
int papi_cpu_fail_precision(const struct cpu_request *request);
int papi_cpu_fail_no_thread(pid_t tid);
int papi_cpu_fail_no_cpu(int cpu);
int papi_cpu_fail_no_background(void);
/* These report counts that were lost while a set ran, and are async-signal-safe. */
int papi_cpu_fail_evicted(struct counters *counters);
int papi_cpu_fail_shared(struct counters *counters);
int papi_cpu_fail_offline(void);
/* The message for counts that lack a child after its privileged exec. */
extern const char papi_cpu_child_escaped[];

#endif
