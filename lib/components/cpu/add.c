// SPDX-License-Identifier: BSD-3-Clause
/*
 * Adding events to a back end's counters: one request for each part of each event, in the group
 * that the event set asks for, and after the companion that the kernel asks for.
 */
#include <unistd.h>

#include "add.h"
#include "backends/perf_clock.h"
#include "backends/sampling_limit.h"
#include "base/error.h"
#include "companion.h"
#include "events/native.h"
#include "names.h"

/*
 * An event can have several parts, one for each type of core or for each CPU. The parts are enabled
 * and read one after the other, so their running times do not add up exactly to the enabled time.
 * Each part after the first may add this much difference before the event counts as multiplexed.
 * The value is well below the kernel's shortest multiplexing interval of 1 ms.
 */
#define SKEW_PER_PART_NS 250000LL

/* One call of papi_cpu_add_specs(). */
struct addition {
	struct cpu_counters *counters;
	const struct counter_spec *specs;
	int nr_specs;
	bool sibling_runs;
	int group; /* the group that the next core event joins, or 0 */
	/* The requests that have added the companions. Their @group is 0 until then. */
	struct cpu_request slots, load_companion;
};

static const struct cpu_event *event_of(const struct counter_spec *spec)
{
	return spec->native->encoding;
}

static int domain_of(const struct addition *addition, const struct counter_spec *spec)
{
	const struct cpu_event *event = event_of(spec);

	return (event->domain_on ?: addition->counters->options.domain) & ~event->domain_off;
}

static int precision_of(const struct counter_spec *spec)
{
	return spec->trigger ? spec->trigger->precision ?: event_of(spec)->precision : 0;
}

/* A request for @spec, which still lacks its part and its counter. */
static struct cpu_request request_for(const struct addition *addition,
				      const struct counter_spec *spec)
{
	return (struct cpu_request){
		.name = spec->native->name,
		.kind = event_of(spec)->kind,
		.domain = domain_of(addition, spec),
		.sibling_runs = addition->sibling_runs,
	};
}

/* Store the part of @spec that has @wanted as its role and can count on the set's CPU, or NULL. */
static int find_part(const struct addition *addition, const struct counter_spec *spec,
		     enum part_role wanted, const struct cpu_part **found)
{
	const struct cpu_event *event = event_of(spec);
	struct cpu_request request = request_for(addition, spec);
	int err = PAPI_OK;

	*found = NULL;
	for (int i = 0; i < event->nr_parts && !err; i++) {
		enum part_role role;

		request.part = event->parts[i];
		err = papi_cpu_role_of(&request.part, precision_of(spec), &role);
		if (role == wanted && papi_cpu_counts_on(&request, addition->counters->options.cpu))
			*found = &event->parts[i];
	}
	return err;
}

/* A core has one slots counter. So if the program counts slots too, that counter is the leader. */
static int share_slots(const struct addition *addition, struct cpu_request *slots)
{
	for (int i = 0; i < addition->nr_specs; i++) {
		const struct counter_spec *spec = &addition->specs[i];
		const struct cpu_part *part;
		int err = find_part(addition, spec, ROLE_SLOTS, &part);

		if (err)
			return err;
		if (part && !spec->trigger && domain_of(addition, spec) == slots->domain) {
			slots->part = *part;
			slots->counter = i;
			break;
		}
	}
	return PAPI_OK;
}

/* If a part of @spec has @role, add its companion, unless an earlier event has done that. */
static int add_companion(struct addition *addition, const struct counter_spec *spec,
			 enum part_role role)
{
	struct cpu_request *request =
		role == ROLE_METRIC ? &addition->slots : &addition->load_companion;
	struct cpu_counters *counters = addition->counters;
	const struct cpu_part *part;
	int err = find_part(addition, spec, role, &part);

	if (err || !part || request->group || !domain_of(addition, spec))
		return err;
	if (counters->counters.nr_counters)
		return MUST_REOPEN;
	*request = request_for(addition, spec);
	request->part = papi_cpu_companion_of(part, role);
	request->counter = NO_COUNTER;
	request->group = role == ROLE_METRIC ? GROUP_OF_TOPDOWN : GROUP_OF_LOAD_LATENCY;
	counters->has_companions = true;
	err = role == ROLE_METRIC ? share_slots(addition, request) : PAPI_OK;
	return err ?: counters->backend->add(counters, request);
}

/* A companion must lead its group, so the companions are added before all other parts. */
static int add_companions(struct addition *addition)
{
	const struct cpu_counters *counters = addition->counters;
	bool is_extension = counters->counters.nr_counters;
	int err = PAPI_OK;

	for (int i = 0; i < addition->nr_specs && !err; i++) {
		const struct counter_spec *spec = &addition->specs[i];
		const struct cpu_part *slots = NULL;

		if (is_extension && counters->has_companions)
			err = find_part(addition, spec, ROLE_SLOTS, &slots);
		if (slots)
			return MUST_REOPEN;
		err = err ?: add_companion(addition, spec, ROLE_METRIC);
		err = err ?: add_companion(addition, spec, ROLE_LOAD_LATENCY);
	}
	return err;
}

/* @first is the first spec of a group. Events that are grouped with a metric join the metrics. */
static int begin_group(struct addition *addition, const struct counter_spec *first)
{
	const struct counter_spec *end = addition->specs + addition->nr_specs;
	const struct cpu_part *metric = NULL;
	int err = PAPI_OK;

	for (const struct counter_spec *spec = first;
	     first->group && spec < end && spec->group == first->group && !metric && !err; spec++)
		err = find_part(addition, spec, ROLE_METRIC, &metric);
	addition->group = metric ? GROUP_OF_TOPDOWN : first->group;
	return err;
}

/* Add a part to the present group. If it does not fit there and @may_split, begin another. */
static int add_to_group(struct addition *addition, struct cpu_request *request, bool may_split)
{
	struct cpu_counters *counters = addition->counters;
	struct saved_error before;
	int err;

	request->group = addition->group;
	papi_error_save(&before);
	err = counters->backend->add(counters, request);
	if (!may_split || (err != PAPI_ECNFLCT && err != PAPI_ENOSUPP))
		return err;
	papi_error_restore(&before);
	request->group = addition->group = papi_group_from(request->counter);
	return counters->backend->add(counters, request);
}

static int add_part(struct addition *addition, struct cpu_request *request, bool may_split)
{
	struct cpu_counters *counters = addition->counters;
	enum part_role role;
	bool lacks;
	int err;

	request->group = 0;
	if (request->kind != KIND_CORE)
		return counters->backend->add(counters, request);
	err = papi_cpu_pmu_lacks(&request->part, &lacks) ?:
		      papi_cpu_role_of(&request->part, request->precision, &role);
	if (err || lacks)
		return err ?: papi_cpu_fail_uncountable(request);

	if (role == ROLE_SLOTS && addition->slots.group &&
	    addition->slots.counter == request->counter)
		return PAPI_OK;
	/* The kernel would accept such a metric, and count it in the leader's modes. */
	if (role == ROLE_METRIC && request->domain != addition->slots.domain)
		return papi_failf(
			PAPI_ECOMBO,
			"%s must count in the same modes as %s, because both use one hardware counter",
			request->name, addition->slots.name);
	if (role == ROLE_METRIC)
		request->group = GROUP_OF_TOPDOWN;
	else if (role == ROLE_LOAD_LATENCY)
		request->group = GROUP_OF_LOAD_LATENCY;
	/* An armed event leaves the group, because the kernel may throttle a group as a whole. */
	else if (addition->group && !request->trigger)
		return add_to_group(addition, request, may_split);
	return counters->backend->add(counters, request);
}

static int check_event(const struct cpu_event *event, const struct cpu_request *request,
		       const struct cpu_counters *counters)
{
	const struct set_options *options = &counters->options;
	const char *name = request->name;

	if (!event->nr_parts)
		return papi_failf(PAPI_EATTR, "%s needs a unit mask; see papi_native_avail -e %s",
				  name, name);
	if (!request->domain)
		return papi_failf(PAPI_EINVAL_DOM, "the modifiers of %s leave no mode to count in",
				  name);
	if (event->cpu >= 0 && event->cpu != options->cpu)
		return papi_failf(PAPI_ECOMBO,
				  "%s needs a set attached to CPU %d by PAPI_CPU_ATTACH", name,
				  event->cpu);
	/*
	 * On a hybrid CPU, the time that the thread spends on other types of core would look like
	 * time lost to multiplexing, and the count would wrongly be scaled up.
	 */
	if (event->kind == KIND_CORE && event->nr_parts < papi_cpu_nr_core_types() &&
	    options->cpu < 0 && !options->probe && counters->counters.timed)
		return papi_failf(
			PAPI_ECOMBO,
			"%s counts on only some types of core, so a set that may scale its counts cannot take it; add an event for each other type of core, joined with +",
			name);
	return PAPI_OK;
}

static int add_event(struct addition *addition, const struct counter_spec *spec)
{
	struct cpu_counters *counters = addition->counters;
	const struct set_options *options = &counters->options;
	const struct cpu_event *event = event_of(spec);
	struct cpu_request request = request_for(addition, spec);
	int nr_added = 0, least_precision = PAPIX_PRECISION_EXACT;
	int err = check_event(event, &request, counters);

	if (!err && spec->trigger && spec->trigger->is_rate)
		err = papi_check_sampling_rate(spec->trigger->period);
	request.counter = counters->counters.nr_counters++;
	request.trigger = spec->trigger;
	for (int i = 0; i < event->nr_parts && !err; i++) {
		request.part = event->parts[i];
		if (!papi_cpu_counts_on(&request, options->cpu))
			continue;
		request.precision = precision_of(spec);
		err = add_part(addition, &request, spec->may_split);
		if (request.precision < least_precision)
			least_precision = request.precision;
		nr_added++;
	}
	if (!err && !nr_added)
		return papi_failf(PAPI_ENOEVNT, "%s is for another type of core than CPU %d",
				  request.name, options->cpu);
	if (!err && event->kind == KIND_CORE)
		papi_cpu_check_perf_clock(&counters->counters);
	if (!err && spec->trigger)
		spec->trigger->precision_obtained = least_precision;
	/* The module reads all parts at one instant, unless they are inherited. */
	if (nr_added > 1 && options->multiplex &&
	    (options->inherit || counters->backend == &papi_perf_backend))
		counters->counters.staggered = true;
	/* The perf back end samples such an event with one perf event for each CPU. */
	if (spec->trigger && (options->inherit || options->stream) &&
	    counters->backend == &papi_perf_backend)
		nr_added = (int)sysconf(_SC_NPROCESSORS_ONLN);
	if ((nr_added - 1) * SKEW_PER_PART_NS > counters->counters.time_skew)
		counters->counters.time_skew = (nr_added - 1) * SKEW_PER_PART_NS;
	if (nr_added > 1 && counters->counters.timed && !options->multiplex)
		counters->counters.staggered = true;
	return err;
}

int papi_cpu_add_specs(struct cpu_counters *counters, const struct counter_spec *specs,
		       int nr_specs, bool sibling_runs)
{
	struct addition addition = {
		.counters = counters,
		.specs = specs,
		.nr_specs = nr_specs,
		.sibling_runs = sibling_runs,
	};
	int err = add_companions(&addition);

	for (int i = 0; i < nr_specs && !err; i++) {
		if (!i || specs[i].group != specs[i - 1].group)
			err = begin_group(&addition, &specs[i]);
		err = err ?: add_event(&addition, &specs[i]);
	}
	return err;
}
