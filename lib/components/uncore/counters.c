// SPDX-License-Identifier: BSD-3-Clause
/* The counters of an event set of the uncore or rapl component; see uncore.h. */
#include <sched.h>
#include <stdlib.h>

#include "backends/perf_clock.h"
#include "base/error.h"
#include "uncore.h"
#include "sets/evaluate.h"

/* For each part of a counter; see counters.pause_grace. */
#define PAUSE_GRACE_NS 100000

static struct uncore_counters *uncore_of(struct counters *counters)
{
	return container_of(counters, struct uncore_counters, counters);
}

static struct counters *cpu_set_at(struct counters *counters, int index)
{
	return &uncore_of(counters)->cpu_sets[index].counters->counters;
}

/*
 * Add the readings of the per-CPU set @index to @out. CPU-wide counters are always timed, so both
 * arrays hold the counts, then the enabled times, then the running times. In @out the paused times
 * follow.
 */
static int add_cpu_set_readings(struct counters *counters, int index, long long *out)
{
	const unsigned char *counter_of = uncore_of(counters)->cpu_sets[index].counter_of;
	struct pause_watch *const *watch_of = uncore_of(counters)->cpu_sets[index].watch_of;
	struct counters *cpu_set = cpu_set_at(counters, index);
	long long readings[papi_nr_readings(cpu_set)];
	int err = cpu_set->read(cpu_set, readings, papi_zero_base);

	for (int i = 0; !err && i < papi_nr_readings(cpu_set); i++)
		out[i / cpu_set->nr_counters * counters->nr_counters +
		    counter_of[i % cpu_set->nr_counters]] += readings[i];
	for (int i = 0; i < cpu_set->nr_counters; i++) {
		if (watch_of[i])
			out[3 * counters->nr_counters + counter_of[i]] +=
				READ_ONCE(watch_of[i]->paused_ns);
	}
	return err;
}

int papi_uncore_read(struct counters *counters, long long *out, const long long *base)
{
	int err = papi_pauses_measure(uncore_of(counters)->watches);

	/* A monitor is never started again, but opens new counters after a read has failed. */
	if (err && !uncore_of(counters)->options.background) {
		WRITE_ONCE(
			counters->why_inexact,
			"the uncore counts may lack pauses that were not measured, because the CPU that served them went offline or a right was revoked; start the set again, or get the estimates from PAPIX_read_with_coverage()");
		err = PAPI_OK;
	}
	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < uncore_of(counters)->nr_cpu_sets && !err; i++)
		err = add_cpu_set_readings(counters, i, out);
	return err;
}

static int uncore_start(struct counters *counters)
{
	/* If a watch has stopped, its error makes the set open new counters. */
	int err = papi_pauses_measure(uncore_of(counters)->watches);

	for (int i = 0; i < uncore_of(counters)->nr_cpu_sets && !err; i++)
		err = cpu_set_at(counters, i)->ops->start(cpu_set_at(counters, i));
	return err;
}

static void uncore_stop(struct counters *counters)
{
	for (int i = 0; i < uncore_of(counters)->nr_cpu_sets; i++)
		cpu_set_at(counters, i)->ops->stop(cpu_set_at(counters, i));
}

static void uncore_close(struct counters *counters)
{
	for (int i = 0; i < uncore_of(counters)->nr_cpu_sets; i++)
		cpu_set_at(counters, i)->ops->close(cpu_set_at(counters, i));
	papi_pauses_close(uncore_of(counters)->watches);
	free(uncore_of(counters)->cpu_sets);
	free(uncore_of(counters));
}

static void uncore_forget(struct counters *counters, bool close_descriptors)
{
	for (int i = 0; i < uncore_of(counters)->nr_cpu_sets; i++)
		cpu_set_at(counters, i)->ops->forget(cpu_set_at(counters, i), close_descriptors);
	papi_pauses_forget(uncore_of(counters)->watches, close_descriptors);
	free(uncore_of(counters)->cpu_sets);
	free(uncore_of(counters));
}

static const struct counters_ops uncore_ops = {
	.start = uncore_start,
	.stop = uncore_stop,
	.close = uncore_close,
	.forget = uncore_forget,
};

void papi_uncore_counters_init(struct uncore_counters *uncore, const struct backend *backend,
			       const struct set_options *options)
{
	uncore->backend = backend;
	uncore->options = *options;
	uncore->counters = (struct counters){
		.read_own = papi_uncore_read,
		.read = papi_uncore_read,
		.ops = &uncore_ops,
		.timed = true,
	};
	papi_cpu_check_perf_clock(&uncore->counters);
}

static int add_cpu_set(struct uncore_counters *uncore, int cpu)
{
	struct uncore_cpu_set *cpu_sets =
		reallocarray(uncore->cpu_sets, uncore->nr_cpu_sets + 1, sizeof(*cpu_sets));
	struct set_options options = uncore->options;
	int err;

	if (!cpu_sets)
		return papi_fail_nomem();
	uncore->cpu_sets = cpu_sets;
	options.cpu = cpu;
	options.attached = true;
	err = uncore->backend->open(&options, NULL, 0, &cpu_sets[uncore->nr_cpu_sets].counters);
	if (!err)
		cpu_sets[uncore->nr_cpu_sets++].counters->backend = uncore->backend;
	/* The back end's own message would name the "cpu" right, but "uncore" is the one needed. */
	else if (err == PAPI_EPERM && uncore->backend == &papi_device_backend)
		return papi_fail(
			err,
			"this user may not count uncore and energy events; an administrator can allow it with: papi grant --user $USER uncore");
	return err;
}

/* A counter's times are the sums of its parts', and so is its grace. */
static void widen_pause_grace(struct uncore_counters *uncore)
{
	long long grace = 0;

	for (int i = 0; i < uncore->nr_cpu_sets; i++) {
		const struct uncore_cpu_set *cpu_set = &uncore->cpu_sets[i];

		for (int part = 0; part < cpu_set->counters->counters.nr_counters; part++) {
			if (cpu_set->counter_of[part] == uncore->counters.nr_counters - 1)
				grace += PAUSE_GRACE_NS;
		}
	}
	if (grace > uncore->counters.pause_grace)
		uncore->counters.pause_grace = grace;
}

int papi_uncore_add_part(struct uncore_counters *uncore, const char *name,
			 const struct cpu_part *part, int cpu)
{
	struct cpu_request request = {
		.name = name,
		.part = *part,
		.kind = KIND_UNCORE,
		.domain = PAPI_DOM_USER,
	};
	struct uncore_cpu_set *cpu_set;
	int index = 0, err;

	while (index < uncore->nr_cpu_sets && uncore->cpu_sets[index].counters->options.cpu != cpu)
		index++;
	err = index == uncore->nr_cpu_sets ? add_cpu_set(uncore, cpu) : PAPI_OK;
	if (err)
		return err;
	cpu_set = &uncore->cpu_sets[index];
	if (cpu_set->counters->counters.nr_counters == MAX_COUNTERS)
		return papi_failf(PAPI_ECOUNT, "a set holds at most %d counters for each CPU",
				  MAX_COUNTERS);
	request.counter = cpu_set->counters->counters.nr_counters++;
	cpu_set->counter_of[request.counter] = (unsigned char)(uncore->counters.nr_counters - 1);
	cpu_set->watch_of[request.counter] = NULL;
	err = uncore->backend->add(cpu_set->counters, &request) ?:
		      papi_pauses_watch(&uncore->watches, uncore->backend, &uncore->options,
					part->type, cpu, &cpu_set->watch_of[request.counter]);
	if (cpu_set->watch_of[request.counter])
		widen_pause_grace(uncore);
	return err;
}

struct access_request {
	struct open_request open;
	uint32_t type;
};

/*
 * Open a dummy event of the PMU, and fail only on PAPI_EPERM or a transient error. The kernel
 * checks rights before it checks the event, so the event does not have to be valid.
 */
static int try_access(const struct backend *backend, const struct open_request *request,
		      struct counters **opened)
{
	const struct cpu_part part = {
		.type = container_of(request, struct access_request, open)->type
	};
	struct uncore_counters *uncore = calloc(1, sizeof(*uncore));
	int err;

	if (!uncore)
		return papi_fail_nomem();
	papi_uncore_counters_init(uncore, backend, request->options);
	uncore->counters.nr_counters = 1;
	err = papi_uncore_add_part(uncore, "uncore and energy events", &part, sched_getcpu());
	if (err == PAPI_EPERM || papi_is_transient(err)) {
		uncore_close(&uncore->counters);
		return err;
	}
	*opened = &uncore->counters;
	return PAPI_OK;
}

int papi_uncore_check_access(uint32_t type)
{
	const struct set_options options = { .probe = true };
	const struct access_request request = { .open.options = &options, .type = type };
	struct counters *counters;
	int err = papi_cpu_open_on_any(try_access, &request.open, &counters);

	if (!err)
		uncore_close(counters);
	return err;
}
