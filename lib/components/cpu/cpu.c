// SPDX-License-Identifier: BSD-3-Clause
/* The cpu component: the processor's core events, and the kernel's software events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "add.h"
#include "names.h"
#include "backends/backend.h"
#include "base/error.h"
#include "base/text.h"
#include "events/native.h"
#include "backends/pmu.h"
#include "system/system.h"
#include "components/encoding.h"

/* More than any existing PMU has. */
#define MAX_HARDWARE_COUNTERS 32
#define PROBE_PERIOD 1000000

static const char *cpu_backend(const char **why)
{
	return papi_cpu_first_backend(why)->name;
}

static int add_fallback_capabilities(struct capabilities *capabilities)
{
	struct capabilities more = { 0 };
	const struct backend *fallback;
	int err;

	if ((capabilities->domains & PAPI_DOM_KERNEL) && capabilities->cpu)
		return PAPI_OK;
	err = papi_cpu_fallback_backend(&fallback);
	if (err || !fallback)
		return err;
	err = fallback->get_capabilities(&more);
	capabilities->domains |= more.domains;
	capabilities->cpu |= more.cpu;
	return err;
}

static int cpu_get_capabilities(struct capabilities *capabilities)
{
	capabilities->granularities = PAPI_GRN_THR | PAPI_GRN_SYS;
	capabilities->max_multiplexed = MAX_COUNTERS;
	/* Even without a PMU, since software events have all of these. */
	capabilities->attach = true;
	capabilities->inherit = true;
	capabilities->hardware_overflow = true;
	return papi_cpu_first_backend(NULL)->get_capabilities(capabilities) ?:
		       add_fallback_capabilities(capabilities);
}

static int fail_uncore_event(const char *name)
{
	static const char uncore[] = "perf_event_uncore";

	return papi_component_use(papi_component_named(uncore, strlen(uncore)), PAPI_ENOEVNT) ?:
		       papi_failf(PAPI_ENOEVNT, "%s is an event of the %s component", name, uncore);
}

static int cpu_find(const char *name, void **encoding)
{
	struct cpu_event event;
	int err = papi_cpu_parse(name, &event);

	if (err)
		return err;
	/* Users see this message for a name without a component prefix, so make it helpful. */
	if (event.kind == KIND_UNCORE)
		return fail_uncore_event(name);
	return papi_keep_encoding(encoding, &event, sizeof(event));
}

static const struct {
	const char *suffix, *description;
} domain_qualifiers[] = {
	{ ":u=0", "count in user mode" },
	{ ":k=0", "count in kernel mode" },
	{ ":h=0", "count in the hypervisor" },
};

static void cpu_describe(const struct native *native, struct event_description *description)
{
	const char *name = native->own_name, *mask = NULL;
	const struct cpu_event *event = native->encoding;

	for (int i = 0; i < ARRAY_SIZE(domain_qualifiers); i++) {
		if (!strcmp(name + papi_cpu_stem_length(name), domain_qualifiers[i].suffix))
			mask = domain_qualifiers[i].description;
	}
	if (event->pfm_index >= 0)
		papi_cpu_pfm_describe(name, event->pfm_index, description->text,
				      sizeof(description->text));
	else
		snprintf(description->text, sizeof(description->text), "%s%s%s", event->description,
			 mask ? ", masks:" : "", mask ? mask : "");
	papi_copy_text(description->units, sizeof(description->units), event->units ?: "");
}

static int cpu_list(name_fn *visit, void *context)
{
	int err = papi_cpu_pmus_load() ?: papi_cpu_generic_list(visit, context);

	if (err || !papi_cpu_nr_core_pmus())
		return err;
	return papi_cpu_pfm_list(KIND_CORE, visit, context) ?: papi_cpu_pmu_list(visit, context);
}

static int count_name(void *count, const char *name maybe_unused)
{
	++*(int *)count;
	return PAPI_OK;
}

/* Without a PMU only the generic events are listed, and the kernel is quick to refuse most. */
static int cpu_count_names(void)
{
	int in_sysfs = 0, err = papi_cpu_pmus_load();

	if (err || !papi_cpu_nr_core_pmus())
		return err;
	return papi_cpu_pmu_list(count_name, &in_sysfs) ?:
		       papi_cpu_generic_count() + papi_cpu_pfm_count(KIND_CORE) + in_sysfs;
}

static int cpu_list_qualifiers(const char *name, name_fn *visit, void *context)
{
	char stem[PAPI_HUGE_STR_LEN / 2], qualified[PAPI_HUGE_STR_LEN];
	struct cpu_event event;
	int err;

	snprintf(stem, sizeof(stem), "%.*s", (int)papi_cpu_stem_length(name), name);
	err = papi_cpu_parse(stem, &event);
	if (!err && event.pfm_index >= 0)
		return papi_cpu_pfm_list_qualifiers(stem, event.pfm_index, visit, context);
	for (int i = 0; !err && i < ARRAY_SIZE(domain_qualifiers); i++) {
		snprintf(qualified, sizeof(qualified), "%s%s", stem, domain_qualifiers[i].suffix);
		err = visit(context, qualified);
	}
	return err;
}

static bool cpu_is_stem(const struct native *native)
{
	return !((const struct cpu_event *)native->encoding)->nr_parts;
}

static int cpu_add_specs(struct counters *counters, const struct counter_spec *specs, int nr_specs,
			 bool sibling_runs)
{
	return papi_cpu_add_specs(container_of(counters, struct cpu_counters, counters), specs,
				  nr_specs, sibling_runs);
}

static int open_on(const struct backend *backend, const struct open_request *request,
		   struct counters **opened)
{
	const struct counter_spec *specs = request->specs;
	struct cpu_counters *counters;
	int err = papi_cpu_pmus_load() ?:
			  backend->open(request->options, specs, request->nr_specs, &counters);

	if (err)
		return err;
	counters->backend = backend;
	err = papi_cpu_add_specs(counters, specs, request->nr_specs, request->sibling_runs);
	if (err)
		counters->counters.ops->close(&counters->counters);
	else
		*opened = &counters->counters;
	return err;
}

static int cpu_open(const struct set_options *options, const struct counter_spec *specs,
		    int nr_specs, bool sibling_runs, struct counters **opened)
{
	const struct open_request request = { options, specs, nr_specs, sibling_runs };

	return papi_cpu_open_on_any(open_on, &request, opened);
}

/*
 * Open empty counters for the calling thread, to probe the hardware with. @trigger may be NULL.
 * *@opened is NULL if this user may not count. Returns only transient errors.
 */
static int open_trial(struct trigger *trigger, struct cpu_counters **opened)
{
	const struct set_options options = { .cpu = -1, .domain = PAPI_DOM_USER };
	const struct backend *backend = papi_cpu_first_backend(NULL);
	const struct counter_spec spec = { .trigger = trigger };
	int err = papi_cpu_pmus_load() ?: backend->open(&options, &spec, 1, opened);

	if (err && !papi_is_transient(err)) {
		int cause = papi_cpu_fallback_backend(&backend);

		if (cause || backend)
			err = cause ?: backend->open(&options, &spec, 1, opened);
	}
	if (err)
		*opened = NULL;
	else
		(*opened)->backend = backend;
	return papi_transient_only(err);
}

static void close_trial(struct cpu_counters *counters)
{
	if (counters)
		counters->counters.ops->close(&counters->counters);
}

/* Add the event @name if it fits beside the others. Returns only transient errors. */
static int try_event(struct cpu_counters *counters, const char *name, struct trigger *trigger,
		     bool *fits)
{
	struct cpu_event event;
	union {
		struct native native;
		char with_name[sizeof(struct native) + 1];
	} nameless = { .with_name = { 0 } };
	const struct counter_spec spec = { .native = &nameless.native, .trigger = trigger };
	int err, nr_before;

	*fits = false;
	if (!counters)
		return PAPI_OK;
	nr_before = counters->counters.nr_counters;
	nameless.native.encoding = &event;
	err = papi_cpu_parse(name, &event) ?: papi_cpu_add_specs(counters, &spec, 1, true);
	*fits = !err;
	if (err && !trigger)
		counters->counters.ops->truncate(&counters->counters, nr_before);
	return papi_transient_only(err);
}

/*
 * Add events until no more fit. The CPU's own figure would be too high, because hypervisors hide
 * counters and the NMI watchdog holds one.
 */
static int cpu_count_counters(void)
{
	static const char *const kinds[] = { "INSTRUCTIONS", "CYCLES", "REF-CYCLES" };
	struct cpu_counters *counters;
	int count = 0, err = open_trial(NULL, &counters);

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (bool fits = true; fits && !err && count < MAX_HARDWARE_COUNTERS; count += fits)
			err = try_event(counters, kinds[i], NULL, &fits);
	}
	close_trial(counters);
	return err ?: count;
}

static int test_precise_overflow(bool *works)
{
	struct trigger precise = {
		.kind = TRIGGER_SAMPLE,
		.period = PROBE_PERIOD,
		.precision = PAPIX_PRECISION_CONSTANT,
		.precision_required = true,
		.capacity = 1,
		.wakeup = 1,
	};
	struct cpu_counters *counters;
	int err = open_trial(&precise, &counters) ?: try_event(counters, "CYCLES", &precise, works);

	close_trial(counters);
	return err;
}

static int cpu_get_facts(struct component_facts *facts)
{
	struct cpu_counters *counters;
	bool counts = false, off = true;
	int err = open_trial(NULL, &counters) ?: try_event(counters, "CYCLES", NULL, &counts);
	const struct backend *backend = counts ? counters->backend : papi_cpu_first_backend(NULL);

	if (counts && backend->reads_fast(counters))
		err = papi_cpu_user_reads_are_off(&off);
	facts->fast_read = !off;
	facts->fast_thread_time = !off && backend->tells_time && backend->tells_time(counters);
	close_trial(counters);
	facts->kernel_profile = backend->kernel_profile;
	facts->unit_masks = true;
	papi_cpu_pfm_get_facts(KIND_CORE, facts);
	return err ?: test_precise_overflow(&facts->precise_overflow);
}

static const struct component_ops cpu_ops = {
	.init = papi_cpu_backends_init,
	.shutdown = papi_cpu_backends_shutdown,
	.get_capabilities = cpu_get_capabilities,
	.get_facts = cpu_get_facts,
	.count_counters = cpu_count_counters,
	.find = cpu_find,
	.describe = cpu_describe,
	.list = cpu_list,
	.count_names = cpu_count_names,
	.list_qualifiers = cpu_list_qualifiers,
	.is_stem = cpu_is_stem,
	.open = cpu_open,
	.add_specs = cpu_add_specs,
	.has_pmu = papi_cpu_pfm_has_pmu,
	.backend = cpu_backend,
};

/* Programs look the component up by upstream's name, so that name is used for both back ends. */
struct component papi_cpu_component = {
	.name = "perf_event",
	.short_name = "perf",
	.description = "Processor counters and the kernel's software events",
	.ops = &cpu_ops,
	.has_plain_events = true,
	.scope = PAPIX_SCOPE_THREAD,
};
