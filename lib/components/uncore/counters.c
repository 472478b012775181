// SPDX-License-Identifier: BSD-3-Clause
#include <sched.h>
#include <stdlib.h>

#include "base/error.h"
#include "uncore.h"
#include "sets/evaluate.h"

static struct uncore_counters *uncore_of(struct counters *counters)
{
	return container_of(counters, struct uncore_counters, counters);
}

static struct counters *group_at(struct counters *counters, int index)
{
	return &uncore_of(counters)->groups[index].counters->counters;
}

/* A set that counts a CPU is always timed. */
static int add_group_readings(struct counters *counters, int index, long long *out)
{
	const unsigned char *counter_of = uncore_of(counters)->groups[index].counter_of;
	struct counters *group = group_at(counters, index);
	long long readings[papi_nr_readings(group)];
	int err = group->read(group, readings, papi_zero_base);

	for (int i = 0; !err && i < papi_nr_readings(group); i++)
		out[i / group->nr_counters * counters->nr_counters +
		    counter_of[i % group->nr_counters]] += readings[i];
	return err;
}

int papi_uncore_read(struct counters *counters, long long *out, const long long *base)
{
	int err = PAPI_OK;

	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < uncore_of(counters)->nr_groups && !err; i++)
		err = add_group_readings(counters, i, out);
	return err;
}

static int uncore_start(struct counters *counters)
{
	int err = PAPI_OK;

	for (int i = 0; i < uncore_of(counters)->nr_groups && !err; i++)
		err = group_at(counters, i)->ops->start(group_at(counters, i));
	return err;
}

static void uncore_stop(struct counters *counters)
{
	for (int i = 0; i < uncore_of(counters)->nr_groups; i++)
		group_at(counters, i)->ops->stop(group_at(counters, i));
}

static void uncore_close(struct counters *counters)
{
	for (int i = 0; i < uncore_of(counters)->nr_groups; i++)
		group_at(counters, i)->ops->close(group_at(counters, i));
	free(uncore_of(counters)->groups);
	free(uncore_of(counters));
}

static void uncore_forget(struct counters *counters, bool close_descriptors)
{
	for (int i = 0; i < uncore_of(counters)->nr_groups; i++)
		group_at(counters, i)->ops->forget(group_at(counters, i), close_descriptors);
	free(uncore_of(counters)->groups);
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
}

static int add_group(struct uncore_counters *uncore, int cpu)
{
	struct uncore_group *groups =
		reallocarray(uncore->groups, uncore->nr_groups + 1, sizeof(*groups));
	struct set_options options = uncore->options;
	int err;

	if (!groups)
		return papi_fail_nomem();
	uncore->groups = groups;
	options.cpu = cpu;
	options.attached = true;
	err = uncore->backend->open(&options, NULL, 0, &groups[uncore->nr_groups].counters);
	if (!err)
		uncore->nr_groups++;
	/* The back end would ask for the right to count a CPU, which is the wrong one. */
	else if (err == PAPI_EPERM && uncore->backend == &papi_device_backend)
		return papi_fail(
			err,
			"this user may not count uncore and energy events; an administrator can allow it with: papi grant --user $USER uncore");
	return err;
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
	struct uncore_group *group;
	int index = 0, err;

	while (index < uncore->nr_groups && uncore->groups[index].counters->options.cpu != cpu)
		index++;
	err = index == uncore->nr_groups ? add_group(uncore, cpu) : PAPI_OK;
	if (err)
		return err;
	group = &uncore->groups[index];
	request.counter = group->counters->counters.nr_counters++;
	group->counter_of[request.counter] = (unsigned char)(uncore->counters.nr_counters - 1);
	return uncore->backend->add(group->counters, &request);
}

struct access_request {
	struct open_request open;
	uint32_t type;
};

/* The kernel checks rights before it checks the event, so the event need not be a valid one. */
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
