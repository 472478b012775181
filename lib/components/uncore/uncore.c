// SPDX-License-Identifier: BSD-3-Clause
/* The uncore component: memory controllers, interconnects and other PMUs outside the cores. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/cpu/names.h"
#include "backends/pmu.h"
#include "base/error.h"
#include "events/native.h"
#include "system/probe.h"
#include "uncore.h"
#include "components/encoding.h"

#define ALL_MODES (PAPI_DOM_USER | PAPI_DOM_KERNEL)
#define CPU_QUALIFIER ":cpu=0"

static int uncore_init(void)
{
	long long type;
	int err = papi_cpu_any_uncore_pmu(&type);

	if (err)
		return err;
	if (type < 0)
		return papi_fail(
			PAPI_ENOSUPP,
			"the kernel shows no uncore PMU; load its driver, such as intel_uncore or amd_uncore (virtual machines have none)");
	papi_uncore_component.default_granularity = PAPI_GRN_SYS;
	return papi_uncore_check_access((uint32_t)type);
}

static int uncore_get_capabilities(struct capabilities *capabilities)
{
	capabilities->domains = ALL_MODES | PAPI_DOM_SUPERVISOR;
	capabilities->granularities = PAPI_GRN_SYS;
	capabilities->max_multiplexed = MAX_COUNTERS;
	capabilities->cpu = true;
	return PAPI_OK;
}

static int uncore_get_facts(struct component_facts *facts)
{
	facts->unit_masks = true;
	papi_cpu_pfm_get_facts(KIND_UNCORE, facts);
	return PAPI_OK;
}

/* Each uncore PMU has its own counters, so report how many events a set can hold for each CPU. */
static int uncore_count_counters(void)
{
	return PLAIN_CAPACITY;
}

static int uncore_find(const char *name, void **encoding)
{
	struct cpu_event event;
	int err = papi_cpu_parse(name, &event);

	if (err)
		return err;
	if (event.kind != KIND_UNCORE)
		return papi_failf(PAPI_ENOEVNT, "%s is an event of the perf_event component", name);
	return papi_keep_encoding(encoding, &event, sizeof(event));
}

static void uncore_describe(const struct native *native, struct event_description *description)
{
	const struct cpu_event *event = native->encoding;
	const char *name = native->own_name;

	description->location = PAPI_LOCATION_UNCORE;
	if (event->pfm_index >= 0) {
		papi_cpu_pfm_describe(name, event->pfm_index, description->text,
				      sizeof(description->text));
		return;
	}
	snprintf(description->text, sizeof(description->text), "%s%s", event->description,
		 event->cpu >= 0 ? ", masks:the CPU whose part of the machine is counted" : "");
}

static int uncore_read_units(const struct native *native, char *units, size_t size)
{
	const struct cpu_event *event = native->encoding;

	return event->pfm_index < 0 ? papi_cpu_pmu_units(native->own_name, units, size) : PAPI_OK;
}

static int uncore_list(name_fn *visit, void *context)
{
	return papi_cpu_pfm_list(KIND_UNCORE, visit, context) ?:
		       papi_cpu_pmu_list_uncore(visit, context);
}

static int uncore_list_qualifiers(const char *name, name_fn *visit, void *context)
{
	char stem[PAPI_HUGE_STR_LEN / 2], qualified[PAPI_HUGE_STR_LEN];
	struct cpu_event event;
	int err;

	snprintf(stem, sizeof(stem), "%.*s", (int)papi_cpu_stem_length(name), name);
	err = papi_cpu_parse(stem, &event);
	if (!err && event.pfm_index >= 0)
		return papi_cpu_pfm_list_qualifiers(stem, event.pfm_index, visit, context);
	snprintf(qualified, sizeof(qualified), "%s" CPU_QUALIFIER, stem);
	return err ?: visit(context, qualified);
}

static bool uncore_is_stem(const struct native *native)
{
	return !((const struct cpu_event *)native->encoding)->nr_parts;
}

struct addition {
	struct uncore_counters *uncore;
	const struct native *native;
	long long socket; /* the only one to count on, or -1 for all */
	int nr_parts;
};

static int read_socket(long long *socket, int cpu)
{
	return papi_read_number(socket, SYSFS_SYSTEM "/cpu/cpu%d/topology/physical_package_id",
				cpu);
}

static int add_instance(void *context, const char *pmu)
{
	struct addition *addition = context;
	const struct cpu_event *event = addition->native->encoding;
	struct cpu_part part = event->parts[0];
	char cpus[CPU_LIST_SIZE];
	int err = papi_cpu_locate_uncore_pmu(pmu, &part.type, cpus, sizeof(cpus));

	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cpus, cpu)) >= 0;) {
		long long socket = -1;

		err = addition->socket < 0 ? PAPI_OK : read_socket(&socket, cpu);
		if (err || socket != addition->socket)
			continue;
		err = papi_uncore_add_part(addition->uncore, addition->native->name, &part, cpu);
		addition->nr_parts++;
	}
	return err;
}

static int add_all_instances(struct uncore_counters *uncore, const struct native *native)
{
	const struct cpu_event *event = native->encoding;
	struct addition addition = { uncore, native, .socket = -1 };
	char family[NAME_MAX + 1];
	int err = event->cpu < 0 ? PAPI_OK : read_socket(&addition.socket, event->cpu);

	if (err)
		return err;
	if (event->cpu < 0 && uncore->options.attached)
		return papi_failf(
			PAPI_ECOMBO,
			"%s counts on all sockets; to choose one, add :cpu=N, or name the PMU with its number",
			native->name);
	if (event->cpu >= 0 && addition.socket < 0)
		return papi_failf(PAPI_EINVAL, "CPU %d is not online", event->cpu);
	snprintf(family, sizeof(family), "%.*s", (int)strcspn(native->own_name, "/"),
		 native->own_name);
	uncore->counters.nr_counters++;
	err = papi_cpu_for_each_instance(family, add_instance, &addition);
	if (!err && !addition.nr_parts)
		return papi_failf(PAPI_ENOEVNT, "the socket of CPU %d has no PMU %s", event->cpu,
				  family);
	return err;
}

static int uncore_add(struct counters *counters, const struct native *native,
		      bool sibling_runs maybe_unused)
{
	struct uncore_counters *uncore = container_of(counters, struct uncore_counters, counters);
	const struct set_options *options = &uncore->options;
	const struct cpu_event *event = native->encoding;
	int cpu = event->cpu;

	if (!event->nr_parts)
		return papi_failf(PAPI_EATTR, "%s needs a unit mask; see papi_native_avail -e %s",
				  native->name, native->name);
	if (((event->domain_on ?: ALL_MODES) & ~event->domain_off & ALL_MODES) != ALL_MODES)
		return papi_failf(PAPI_EINVAL_DOM, "%s cannot tell modes apart; drop :u and :k",
				  native->name);
	if (event->on_all_instances)
		return add_all_instances(uncore, native);
	/*
	 * Without :cpu=N, use the set's CPU only if the program attached the set. Otherwise that is
	 * merely the CPU on which the thread happened to run. A probe may use any CPU.
	 */
	if (cpu < 0 && (options->attached || options->probe))
		cpu = options->cpu < 0 ? sched_getcpu() : options->cpu;
	if (cpu < 0)
		return papi_failf(
			PAPI_ECOMBO,
			"%s belongs to no thread; add :cpu=N, or attach the set with PAPI_CPU_ATTACH",
			native->name);
	if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
		return papi_failf(PAPI_EINVAL, "there is no CPU %d", cpu);
	counters->nr_counters++;
	return papi_uncore_add_part(uncore, native->name, &event->parts[0], cpu);
}

static int open_on(const struct backend *backend, const struct open_request *request,
		   struct counters **opened)
{
	struct uncore_counters *uncore = calloc(1, sizeof(*uncore));
	int err = PAPI_OK;

	if (!uncore)
		return papi_fail_nomem();
	papi_uncore_counters_init(uncore, backend, request->options);
	for (int i = 0; i < request->nr_specs && !err; i++)
		err = uncore_add(&uncore->counters, request->specs[i].native, false);
	if (err)
		uncore->counters.ops->close(&uncore->counters);
	else
		*opened = &uncore->counters;
	return err;
}

static int uncore_open(const struct set_options *options, const struct counter_spec *specs,
		       int nr_specs, bool sibling_runs, struct counters **opened)
{
	const struct open_request request = { options, specs, nr_specs, sibling_runs };

	return papi_cpu_open_on_any(open_on, &request, opened);
}

static const struct component_ops uncore_ops = {
	.init = uncore_init,
	.shutdown = papi_cpu_put_backend,
	.get_capabilities = uncore_get_capabilities,
	.get_facts = uncore_get_facts,
	.count_counters = uncore_count_counters,
	.find = uncore_find,
	.describe = uncore_describe,
	.read_units = uncore_read_units,
	.list = uncore_list,
	.list_qualifiers = uncore_list_qualifiers,
	.is_stem = uncore_is_stem,
	.open = uncore_open,
	.add = uncore_add,
};

struct component papi_uncore_component = {
	.name = "perf_event_uncore",
	.short_name = "peu",
	.description = "Counters outside the cores: memory controllers, caches and links",
	.ops = &uncore_ops,
};
