/* SPDX-License-Identifier: BSD-3-Clause */
/* The two ways to the kernel's counters: /dev/papi and perf_event_open(). */
#ifndef PAPI_BACKENDS_BACKEND_H
#define PAPI_BACKENDS_BACKEND_H

#include "system/system.h"
#include "pmu.h"
#include "encoding.h"

/* In a set that is not multiplexed: as many slots as fit in the smallest counter page. */
#define PLAIN_CAPACITY 63

/* A debugger that single-steps changes the page at every step; the kernel can still answer. */
#define FAST_READ_ATTEMPTS 3

/* What both back ends' counters start with. */
struct cpu_counters {
	struct counters counters;
	struct set_options options;
	const struct backend *backend; /* set by the caller of its open() */
};

/* One part of a native event. */
struct cpu_request {
	const char *name;
	struct cpu_part part;
	enum cpu_kind kind;
	int domain;
	int counter; /* the reading that it adds to; counters.nr_counters includes it already */
	struct trigger *trigger;
	int precision; /* wanted; the back end replaces it with what it got */
	bool sibling_runs;
};

struct backend {
	const char *name;
	bool kernel_profile;
	bool tests_fit_alone; /* the target's other events play no part in whether an event fits */
	/* Fails, with the reason, if it cannot be used at all. */
	int (*init)(void);
	int (*get_capabilities)(struct capabilities *capabilities);
	/* Empty counters, with room for the triggers of @specs. */
	int (*open)(const struct set_options *options, const struct counter_spec *specs,
		    int nr_specs, struct cpu_counters **counters);
	int (*add)(struct cpu_counters *counters, struct cpu_request *request);
	/* Only the device has this: the descriptor of /dev/papi that holds the counters. */
	int (*module_fd)(struct cpu_counters *counters);
	/* Only the perf back end has this: how many perf events it has opened for the counters. */
	int (*nr_perf_events)(struct cpu_counters *counters, bool with_dummies);
	/* Would the creator read these running counters without a system call? */
	bool (*reads_fast)(struct cpu_counters *counters);
	/* Optional: and would their thread_time() answer? */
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
 * In backend.c. The cpu, uncore and rapl components share the choice of back ends. Each
 * calls papi_cpu_backends_init() when it starts, and papi_cpu_put_backend() when it ends.
 */
int papi_cpu_backends_init(void);
void papi_cpu_backends_shutdown(void);
void papi_cpu_put_backend(void);

/* The back end that sets try first. @why gets a sentence that says why it is that one. */
const struct backend *papi_cpu_first_backend(const char **why);

/* The back end for sets that the first one refuses, or NULL. Fails only transiently. */
must_check int papi_cpu_fallback_backend(const struct backend **backend);

/* Call @open_on with the first back end, and if that refuses the set, with the fallback. */
int papi_cpu_open_on_any(open_on_fn *open_on, const struct open_request *request,
			 struct counters **opened);

/* Is the set that thread's alone, counted exactly and from its start on? */
static inline bool papi_cpu_is_plain(const struct set_options *options)
{
	return !options->attached && options->cpu < 0 && !options->multiplex && !options->inherit &&
	       !options->from_exec;
}

/* Is @cpu of the type that the part counts on? Any is, if it is -1. */
static inline bool papi_cpu_counts_on(const struct cpu_request *request, int cpu)
{
	return cpu < 0 || request->kind != KIND_CORE || papi_cpu_nr_core_pmus() < 2 ||
	       papi_cpu_list_has(papi_cpu_core_pmu(request->part.core_pmu)->cpus, cpu);
}

/* A read is a begin, then an add for each part. Safe in a handler. */
static inline void papi_cpu_begin_read(const struct counters *counters, long long *out,
				       const long long *base)
{
	for (int i = 0; i < papi_nr_readings(counters); i++)
		out[i] = -base[i];
}

/* The parts of an event are enabled together, and run in turn. */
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

/* In failure.c: what both back ends have to say. The last four are safe in a handler. */
int papi_cpu_fail_uncountable(const struct cpu_request *request);
int papi_cpu_fail_no_room(struct cpu_counters *counters, const struct cpu_request *request);
int papi_cpu_fail_full(void);
int papi_cpu_fail_precision(const struct cpu_request *request);
int papi_cpu_fail_no_thread(pid_t tid);
int papi_cpu_fail_no_cpu(int cpu);
int papi_cpu_fail_evicted(struct counters *counters);
int papi_cpu_fail_shared(struct counters *counters);
int papi_cpu_fail_throttled(void);
int papi_cpu_fail_offline(void);

#endif
