// SPDX-License-Identifier: BSD-3-Clause
/*
 * The topdown component: the built-in metrics of that name, as events with upstream PAPI's names.
 * Each is a percentage of the slots since the set's start or reset. A set of this component wraps
 * counters of the cpu component, and evaluates the metrics' formulas at each read.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "events/event.h"
#include "metrics/choice.h"
#include "sets/evaluate.h"
#include "sets/start_stop.h"
#include "components/encoding.h"

#define GROUP "topdown"
#define MAX_INPUT_EVENTS 32

static const struct share {
	const char *event, *metric;
} shares[] = {
	{ "TOPDOWN_RETIRING_PERC", "retiring" },
	{ "TOPDOWN_BAD_SPEC_PERC", "bad_speculation" },
	{ "TOPDOWN_FE_BOUND_PERC", "frontend_bound" },
	{ "TOPDOWN_BE_BOUND_PERC", "backend_bound" },
	{ "TOPDOWN_HEAVY_OPS_PERC", "heavy_operations" },
	{ "TOPDOWN_BR_MISPREDICT_PERC", "branch_mispredicts" },
	{ "TOPDOWN_FETCH_LAT_PERC", "fetch_latency" },
	{ "TOPDOWN_MEM_BOUND_PERC", "memory_bound" },
	{ "TOPDOWN_LIGHT_OPS_PERC", "light_operations" },
	{ "TOPDOWN_MACHINE_CLEARS_PERC", "machine_clears" },
	{ "TOPDOWN_FETCH_BAND_PERC", "fetch_bandwidth" },
	{ "TOPDOWN_CORE_BOUND_PERC", "core_bound" },
};

/* The encoding of an event. */
struct definition_ref {
	const struct metric_group *group;
	const PAPIX_metric_t *metric;
};

/* The state at a start or a reset. */
struct origin {
	long long readings[3 * MAX_INPUT_EVENTS];
	/* The times that reads have reported so far, which must go on growing. */
	long long enabled, running;
};

struct topdown_counters {
	struct counters counters;
	struct counters *inputs; /* of the cpu component */
	PAPIX_formula_t *formulas[MAX_COUNTERS];
	bool is_level[MAX_COUNTERS];
	/*
	 * A reset fills the origin that is not in use, and then increments @sequence. So a read in
	 * another thread or a signal handler never waits; it repeats if @sequence has changed.
	 */
	struct origin origins[2];
	unsigned int sequence;
};

/* The events that a set's formulas need. */
struct input_list {
	struct counter_spec specs[MAX_INPUT_EVENTS];
	const char *keys[MAX_INPUT_EVENTS];
	int count;
};

static struct component *cpu_component(void)
{
	return papi_components[CPU_COMPONENT];
}

static struct topdown_counters *topdown_of(struct counters *counters)
{
	return container_of(counters, struct topdown_counters, counters);
}

/* A user's file may replace the group for meters, but these events must keep their meaning. */
static struct definition_ref find_built_in(const char *name)
{
	const struct metric_group *group = papi_built_in_metrics;
	const struct metric_definition *definition;

	while (strcmp(group->name, GROUP) != 0)
		group++;
	for (definition = group->metrics; strcmp(definition->metric.name, name) != 0;)
		definition++;
	return (struct definition_ref){ group, &definition->metric };
}

static int check_countable(struct definition_ref definition, int code)
{
	struct expanded_metric resolved;
	int err = papi_metric_resolve(definition.group, definition.metric, &resolved);

	papi_expanded_free(&resolved);
	return !err || papi_is_transient(err) ? err : papi_failf(code, "%s", papi_last_message());
}

static int topdown_init(void)
{
	return check_countable(find_built_in(shares->metric), PAPI_ENOSUPP);
}

static int topdown_get_capabilities(struct capabilities *capabilities)
{
	int err = papi_component_capabilities(cpu_component(), capabilities);

	capabilities->hardware_overflow = false;
	return err;
}

static int topdown_count_counters(void)
{
	return ARRAY_SIZE(shares);
}

static int topdown_find(const char *name, void **encoding)
{
	const struct share *share = shares;
	struct definition_ref definition;
	int err;

	while (share < shares + ARRAY_SIZE(shares) && strcmp(share->event, name) != 0)
		share++;
	if (share == shares + ARRAY_SIZE(shares))
		return papi_failf(PAPI_ENOEVNT,
				  "there is no event \"%s\"; papi_native_avail lists them", name);
	definition = find_built_in(share->metric);
	err = check_countable(definition, PAPI_ENOEVNT);
	if (err)
		return err;
	return papi_keep_encoding(encoding, &definition, sizeof(definition));
}

static void topdown_describe(const struct native *native, struct event_description *description)
{
	const struct definition_ref *definition = native->encoding;

	snprintf(description->text, sizeof(description->text), "The top-down metric %s: %s",
		 definition->metric->name, definition->metric->description);
	papi_copy_text(description->units, sizeof(description->units), definition->metric->unit);
	description->data_type = PAPI_DATATYPE_FP64;
	description->value_type = PAPI_VALUETYPE_ABSOLUTE;
}

static int topdown_list(name_fn *visit, void *context)
{
	int err = PAPI_OK;

	for (int i = 0; i < ARRAY_SIZE(shares) && !err; i++)
		err = visit(context, shares[i].event);
	return err;
}

/* Store the inputs' readings since the origin in @since.readings, and the times to report. */
static speculative int read_since_origin(struct topdown_counters *topdown, read_fn *read,
					 struct origin *since, unsigned int sequence)
{
	const struct origin *origin = &topdown->origins[sequence & 1];
	int count = topdown->inputs->nr_counters;
	int err = read(topdown->inputs, since->readings, origin->readings);
	long long enabled = 0, missed = 0;

	/* The shares are as doubtful as the input that has missed the most time. */
	for (int i = 0; !err && topdown->inputs->timed && i < count; i++) {
		long long own_enabled = since->readings[count + i];
		long long own_missed = own_enabled - since->readings[2 * count + i];

		enabled = own_enabled > enabled ? own_enabled : enabled;
		missed = own_missed > missed ? own_missed : missed;
	}
	since->enabled = origin->enabled + enabled;
	since->running = origin->running + enabled - missed;
	return err;
}

static double estimate(const struct counters *inputs, const long long *readings, int index)
{
	const long long *enabled = readings + inputs->nr_counters;
	const long long *running = enabled + inputs->nr_counters;

	if (!inputs->timed)
		return (double)readings[index];
	return running[index] > 0 ?
		       (double)papi_scale(readings[index], enabled[index], running[index]) :
		       __builtin_nan("");
}

static int read_shares(struct topdown_counters *topdown, read_fn *read, long long *out,
		       const long long *base)
{
	int count = topdown->counters.nr_counters, err;
	double counts[MAX_INPUT_EVENTS];
	unsigned int sequence;
	struct origin since;

	do {
		/* Pairs with the release in move_origin(). */
		sequence = load_acquire(topdown->sequence);
		err = read_since_origin(topdown, read, &since, sequence);
		order_loads();
	} while (sequence != READ_ONCE(topdown->sequence));
	if (err)
		return err;
	for (int i = 0; i < topdown->inputs->nr_counters; i++)
		counts[i] = estimate(topdown->inputs, since.readings, i);
	for (int i = 0; i < count; i++) {
		double share = PAPIX_formula_value(topdown->formulas[i], counts, 0);

		memcpy(&out[i], &share, sizeof(share));
		if (!topdown->counters.timed)
			continue;
		out[count + i] = since.enabled - base[count + i];
		out[2 * count + i] = since.running - base[2 * count + i];
	}
	return PAPI_OK;
}

static int topdown_read(struct counters *counters, long long *out, const long long *base)
{
	return read_shares(topdown_of(counters), topdown_of(counters)->inputs->read, out, base);
}

static int topdown_read_own(struct counters *counters, long long *out, const long long *base)
{
	return read_shares(topdown_of(counters), topdown_of(counters)->inputs->read_own, out, base);
}

static int move_origin(struct topdown_counters *topdown)
{
	unsigned int sequence = topdown->sequence;
	struct origin *next = &topdown->origins[~sequence & 1];
	int err;

	/* A slow reader may still be in @next. If it sees these stores, it must see @sequence changed. */
	order_stores();
	err = read_since_origin(topdown, topdown->inputs->read, next, sequence);
	if (err)
		return err;
	for (int i = 0; i < papi_nr_readings(topdown->inputs); i++)
		next->readings[i] += topdown->origins[sequence & 1].readings[i];
	store_release(topdown->sequence, sequence + 1);
	return PAPI_OK;
}

static int topdown_start(struct counters *counters)
{
	struct counters *inputs = topdown_of(counters)->inputs;
	int err;

	papi_switch_off_own_parked_set(cpu_component());
	err = inputs->ops->start(inputs);
	return err ?: move_origin(topdown_of(counters));
}

/* A reset cannot fail. A loss of counts stays until the next start, so the next read reports it. */
static void topdown_reset(struct counters *counters)
{
	move_origin(topdown_of(counters));
}

static void topdown_stop(struct counters *counters)
{
	struct counters *inputs = topdown_of(counters)->inputs;

	inputs->ops->stop(inputs);
}

static void free_topdown(struct topdown_counters *topdown)
{
	for (int i = 0; i < topdown->counters.nr_counters; i++)
		PAPIX_formula_destroy(topdown->formulas[i]);
	free(topdown);
}

static void topdown_close(struct counters *counters)
{
	struct counters *inputs = topdown_of(counters)->inputs;

	inputs->ops->close(inputs);
	free_topdown(topdown_of(counters));
}

static void topdown_forget(struct counters *counters, bool close_descriptors)
{
	struct counters *inputs = topdown_of(counters)->inputs;

	inputs->ops->forget(inputs, close_descriptors);
	free_topdown(topdown_of(counters));
}

static int topdown_has_children(struct counters *counters)
{
	struct counters *inputs = topdown_of(counters)->inputs;

	return inputs->ops->has_children ? inputs->ops->has_children(inputs) : 0;
}

static const struct counters_ops topdown_counters_ops = {
	.start = topdown_start,
	.stop = topdown_stop,
	.close = topdown_close,
	.forget = topdown_forget,
	.has_children = topdown_has_children,
	.reset = topdown_reset,
};

static int add_input(struct input_list *list, const char *name, bool is_multiplexed)
{
	const struct native *native;
	struct event event;
	int code, err = papi_event_find(name, &code) ?: papi_event_resolve(code, &event);

	if (err)
		return err;
	native = papi_event_native(&event, 0);
	for (int i = 0; i < list->count; i++) {
		if (list->specs[i].native == native)
			return PAPI_OK;
	}
	if (papi_event_is_derived(&event) || native->component != cpu_component() ||
	    list->count == MAX_INPUT_EVENTS)
		return papi_failf(PAPI_ECOMBO, "%s has been redefined, and is no single counter",
				  name);
	list->keys[list->count] =
		event.native && native->label ? native->label : papi_event_name(code);
	list->specs[list->count++] = (struct counter_spec){
		.native = native,
		.group = is_multiplexed ? papi_group_from(0) : 0,
		.may_split = true,
	};
	return PAPI_OK;
}

static int add_share(struct topdown_counters *topdown, struct input_list *list,
		     const struct definition_ref *definition, bool is_multiplexed)
{
	int index = topdown->counters.nr_counters++;
	struct expanded_metric resolved;
	int err = papi_metric_resolve(definition->group, definition->metric, &resolved);

	for (int i = 0; i < resolved.nr_events && !err; i++)
		err = add_input(list, resolved.events[i], is_multiplexed);
	err = err   ?:
		      PAPIX_formula_create(&topdown->formulas[index], resolved.formula, list->keys,
					   list->count);
	topdown->is_level[index] = true;
	papi_expanded_free(&resolved);
	return err;
}

static int topdown_open(const struct set_options *options, const struct counter_spec *specs,
			int nr_specs, bool sibling_runs, struct counters **opened)
{
	struct topdown_counters *topdown = calloc(1, sizeof(*topdown));
	struct input_list list = { 0 };
	struct counters *inputs;
	int err = PAPI_OK;

	if (!topdown)
		return papi_fail_nomem();
	for (int i = 0; i < nr_specs && !err; i++)
		err = add_share(topdown, &list, specs[i].native->encoding, options->multiplex);
	sibling_runs |= !papi_switch_off_own_parked_set(cpu_component());
	err = err   ?:
		      cpu_component()->ops->open(options, list.specs, list.count, sibling_runs,
						 &inputs);
	if (err) {
		free_topdown(topdown);
		return err;
	}
	topdown->inputs = inputs;
	topdown->counters = (struct counters){
		.read_own = topdown_read_own,
		.read = topdown_read,
		.ops = &topdown_counters_ops,
		.nr_counters = nr_specs,
		.is_level = topdown->is_level,
		.timed = inputs->timed,
		.time_skew = inputs->time_skew,
		.own_read_is_slow = inputs->own_read_is_slow,
	};
	*opened = &topdown->counters;
	return PAPI_OK;
}

static const struct component_ops topdown_ops = {
	.init = topdown_init,
	.get_capabilities = topdown_get_capabilities,
	.count_counters = topdown_count_counters,
	.find = topdown_find,
	.describe = topdown_describe,
	.list = topdown_list,
	.open = topdown_open,
};

struct component papi_topdown_component = {
	.name = GROUP,
	.short_name = GROUP,
	.description = "What became of the core's issue slots, in percent",
	.ops = &topdown_ops,
	.prefixed = true,
	.metric_group = GROUP,
	.scope = PAPIX_SCOPE_THREAD,
};
