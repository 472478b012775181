// SPDX-License-Identifier: BSD-3-Clause
#include <strings.h>

#include "document.h"
#include "messages.h"
#include "metrics/metric.h"
#include "node.h"
#include "plan.h"
#include "source.h"
#include "text.h"

#define DEFAULT_LIST "default"
#define RAPL_PACKAGE ":PACKAGE"

/*
 * The default list, most useful first: a name is left out if its events do not fit on the PMU beside
 * the earlier ones. The module's reserved counters go to the first events too.
 */
static const char *const default_events[] = { "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_FP_OPS" };
static const char *const default_metrics[] = {
	"ipc",	       "flops",		 "core_dram_bytes", "core_dram_bandwidth",
	"dram_bytes",  "dram_bandwidth", "package_energy",  "package_power",
	"dram_energy", "dram_power",
};
/* Only without a PMU, since before Linux 6.2 reading them would interrupt each CPU a second time. */
static const char *const software_events[] = { "perf::PAGE-FAULTS", "perf::CONTEXT-SWITCHES" };

struct planner {
	struct catalog *catalog;
	const struct monitored_node *node;
	unsigned int flags;
	bool is_first; /* the monitor is starting */
	bool is_default; /* the present name is from the default list */
};

unsigned int meter_flags_of(const struct monitor_settings *settings)
{
	return settings->gives_way ? PAPIX_METER_BACKGROUND : 0;
}

/* The library begins a reason with the event. Without that, one line serves for many names. */
static void leave_out(const struct planner *planner, const char *name, const char *reason)
{
	int length = 0;

	sscanf(reason, "cannot count %*s %n", &length);
	sscanf(reason, "PAPI_%*s %n", &length);
	if (length > 2 && reason[length - 2] == ':')
		reason += length;
	json_object_set_new(planner->catalog->left_out, name, json_text(reason));
	planner->catalog->lacks_named |= !planner->is_default;
}

static void replace_text(char **field, const char *text)
{
	free(*field);
	*field = format_text("%s", text);
}

/* Only an uncore event that stands for all instances of its PMU can be added without a CPU. */
static bool counts_on_each_socket(const struct planner *planner, const char *spelling)
{
	const struct monitored_node *node = planner->node;
	bool does = !strstr(spelling, ":cpu=");

	for (int i = 0; i < node->nr_sockets && does; i++) {
		int cpu = first_cpu_of(node, &node->sockets[i]);
		char *on_socket = spell_for_socket(spelling, cpu);

		does = cpu < 0 || !try_event(on_socket, cpu, planner->flags);
		free(on_socket);
	}
	return does;
}

static void locate_event(const struct planner *planner, struct monitored_event *event)
{
	const char *component = PAPI_get_component_info(event->component)->name;
	const char *package = strstr(strrchr(event->spelling, ':') ?: "", RAPL_PACKAGE);

	event->reach = event->component == CPU_COMPONENT ? REACH_CPU : REACH_NODE;
	event->serves_all_sockets = !strcmp(component, "perf_event_uncore");
	if (event->serves_all_sockets && counts_on_each_socket(planner, event->spelling))
		event->reach = REACH_SOCKET;
	/* The platform's energy has a package in its name, but is that of the whole node. */
	if (!strcmp(component, "rapl") && package && !strstr(event->spelling, "PSYS")) {
		event->reach = REACH_SOCKET;
		event->socket = (int)strtol(package + strlen(RAPL_PACKAGE), NULL, 10);
	}
}

/* Returns NULL if the monitor can count @event, and otherwise the reason. */
static const char *examine_event(const struct planner *planner, struct monitored_event *event)
{
	PAPI_event_info_t info;
	int code;

	if (PAPI_event_name_to_code(event->spelling, &code) || PAPI_get_event_info(code, &info))
		return PAPIX_last_error();
	if (strstr(info.derived, "_PS") || strchr(info.postfix, '/'))
		return "its formula divides, so it has no total; define a metric instead";
	if (try_event(event->spelling, hwloc_bitmap_first(planner->node->account.cpus),
		      planner->flags))
		return PAPIX_last_error();
	event->component = info.component_index;
	locate_event(planner, event);
	return NULL;
}

static bool has_input(const struct quantity *quantity, int event)
{
	for (int i = 0; quantity && i < quantity->nr_inputs; i++) {
		if (quantity->inputs[i] == event)
			return true;
	}
	return false;
}

/*
 * How many turns on a core's PMU the chosen events need, together with those of @extra, if any.
 * Returns 0 if they cannot be counted.
 */
static int count_turns(const struct catalog *catalog, const struct quantity *extra)
{
	PAPIX_meter_t *meter = NULL;
	int err = PAPIX_meter_create(&meter, PAPIX_METER_PASSES);
	int nr_turns = 0;

	for (int i = 0; i < catalog->nr_events && !err; i++) {
		const struct monitored_event *event = &catalog->events[i];

		if (event->reach == REACH_CPU && (event->is_counted || has_input(extra, i)))
			err = PAPIX_meter_add_event(meter, event->spelling);
	}
	if (!err)
		nr_turns = PAPIX_meter_num_values(meter) ? PAPIX_meter_num_passes(meter) : 1;
	PAPIX_meter_destroy(meter);
	return nr_turns < 0 ? 0 : nr_turns;
}

static void plan_quantity(const struct planner *planner, struct quantity quantity)
{
	struct catalog *catalog = planner->catalog;
	const char *reason = NULL;
	bool needs_counters = false;

	for (int i = 0; i < quantity.nr_inputs && !reason; i++) {
		struct monitored_event *event = &catalog->events[quantity.inputs[i]];

		reason = event->is_counted ? NULL : examine_event(planner, event);
		needs_counters |= !event->is_counted && event->reach == REACH_CPU;
	}
	if (!reason && planner->is_default && needs_counters &&
	    count_turns(catalog, &quantity) != 1)
		reason =
			"the PMU has too few counters left, and the default list is never multiplexed";
	if (reason) {
		leave_out(planner, quantity.name, reason);
		free_quantity(&quantity);
		return;
	}
	for (int i = 0; i < quantity.nr_inputs; i++)
		catalog->events[quantity.inputs[i]].is_counted = true;
	json_object_del(catalog->left_out, quantity.name);
	store_quantity(catalog, quantity);
}

/* Enter the events of @meter in the catalog. Returns NULL, or why the monitor cannot have them. */
static const char *adopt_events(struct catalog *catalog, const PAPIX_meter_t *meter)
{
	PAPIX_value_t value;

	for (int i = 0; !PAPIX_meter_value(meter, i, &value, sizeof(value)) && !value.metric; i++) {
		int position = find_or_add_event(catalog, value.name);
		struct monitored_event *event = &catalog->events[position];

		if (value.scope == PAPIX_SCOPE_PROCESS)
			return "it belongs to a process, and not to a CPU or to the node";
		if (event->is_counted && strcmp(event->spelling, value.spelling) != 0)
			return "another event has the same label";
		replace_text(&event->spelling, value.spelling);
		replace_text(&event->unit, value.unit);
		event->is_level = value.flags & PAPIX_VALUE_LEVEL;
	}
	return NULL;
}

static void plan_values(const struct planner *planner, const PAPIX_meter_t *meter, const char *name,
			bool is_metric)
{
	struct catalog *catalog = planner->catalog;
	PAPIX_value_t value;

	for (int i = 0; !PAPIX_meter_value(meter, i, &value, sizeof(value)); i++) {
		/* "ipc" and "flops" also name groups, whose other metrics are no defaults. */
		if (is_metric &&
		    (!value.metric || (planner->is_default && strcmp(value.name, name) != 0)))
			continue;
		if (value.flags & PAPIX_VALUE_LEFT_OUT)
			leave_out(planner, value.name, value.reason);
		else if (is_metric)
			plan_quantity(planner, quantity_of_metric(catalog, value.metric));
		else
			plan_quantity(
				planner,
				quantity_of_event(catalog, find_or_add_event(catalog, value.name)));
	}
}

static void plan_name(const struct planner *planner, const char *name, bool is_metric)
{
	PAPIX_meter_t *meter = NULL;
	int err = PAPIX_meter_create(&meter, 0);
	const char *reason;

	err = err ?: (is_metric ? PAPIX_meter_add_metric : PAPIX_meter_add_event)(meter, name);
	if (err == PAPI_ENOEVNT && is_metric && planner->is_first && !planner->is_default)
		exit_with_text("%s", PAPIX_last_error());
	reason = err ? PAPIX_last_error() : adopt_events(planner->catalog, meter);
	if (reason)
		leave_out(planner, name, reason);
	else
		plan_values(planner, meter, name, is_metric);
	PAPIX_meter_destroy(meter);
}

static void plan_defaults(struct planner *planner)
{
	const struct catalog *catalog = planner->catalog;

	planner->is_default = true;
	for (size_t i = 0; i < ARRAY_SIZE(default_events); i++)
		plan_name(planner, default_events[i], false);
	for (size_t i = 0; i < ARRAY_SIZE(default_metrics); i++)
		plan_name(planner, default_metrics[i], true);
	/* An event that has been exported once stays, or it would look lost. */
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++) {
		if (!quantity_named(catalog, *default_events) ||
		    quantity_named(catalog, software_events[i]))
			plan_name(planner, software_events[i], false);
	}
	planner->is_default = false;
}

static bool names_defaults(const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		if (!strcasecmp(json_string_value(json_array_get(names, i)), DEFAULT_LIST))
			return true;
	}
	return false;
}

static void plan_names(const struct planner *planner, const json_t *names, bool are_metrics)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (strcasecmp(name, DEFAULT_LIST) != 0)
			plan_name(planner, name, are_metrics);
	}
}

static void log_plan(const struct catalog *catalog)
{
	json_t *sentences = explain_left_out(catalog->left_out);

	for (int i = 0; PAPIX_warning(i); i++)
		say_once("warning: %s", PAPIX_warning(i));
	for (size_t i = 0; i < json_array_size(sentences); i++)
		say_once("%s", json_string_value(json_array_get(sentences, i)));
	if (catalog->nr_turns > 1)
		say_once(
			"the events do not fit on the PMU at once, so they take turns, for which the kernel interrupts every CPU at each timer tick");
	json_decref(sentences);
}

void plan_catalog(struct catalog *catalog, const struct monitor_settings *settings,
		  const struct monitored_node *node)
{
	struct planner planner = { catalog, node, meter_flags_of(settings), !catalog->left_out,
				   false };

	/* The library chooses its back end, and finds out what each component has, only once. */
	if (PAPI_is_initialized())
		PAPI_shutdown();
	check(PAPI_library_init(PAPI_VER_CURRENT), "cannot start the library");
	json_decref(catalog->left_out);
	catalog->left_out = json_object();
	catalog->lacks_named = false;
	for (int i = 0; i < catalog->nr_events; i++)
		catalog->events[i].is_counted = false;
	if (names_defaults(settings->events) || names_defaults(settings->metrics) ||
	    !(json_array_size(settings->events) + json_array_size(settings->metrics)))
		plan_defaults(&planner);
	plan_names(&planner, settings->events, false);
	plan_names(&planner, settings->metrics, true);
	catalog->nr_turns = count_turns(catalog, NULL) ?: 1;
	log_plan(catalog);
}
