// SPDX-License-Identifier: BSD-3-Clause
/*
 * Whatever closes a source, the accounts stay, and the time until the source is open again is missed.
 * So hotplug, a revoke or a reload of the module lowers the coverage, and makes no total jump.
 */
#include <math.h>

#include "messages.h"
#include "monitor.h"
#include "plan.h"
#include "text.h"

#define RELEASE_SECONDS 60

void init_monitor(struct monitor *monitor, const struct monitor_settings *settings)
{
	*monitor = (struct monitor){ .settings = settings, .planned_cpus = new_cpu_set() };
	init_account(&monitor->node.account, REACH_NODE);
	init_job_table(&monitor->jobs, settings, &monitor->node);
	update_node(&monitor->node);
}

static void add_cpu_inputs(const struct catalog *catalog, struct source *source)
{
	for (int i = 0; i < catalog->nr_events; i++) {
		const struct monitored_event *event = &catalog->events[i];

		if (event->is_counted && event->reach == REACH_CPU)
			add_source_input(source, i, ANY_SOCKET, format_text("%s", event->spelling));
	}
}

static void add_online_cpus(struct monitor *monitor)
{
	int first = monitor->nr_cpus;

	monitor->cpus = extend_array(monitor->cpus, &monitor->nr_cpus,
				     hwloc_bitmap_last(monitor->node.account.cpus) + 1,
				     sizeof(*monitor->cpus));
	for (int number = first; number < monitor->nr_cpus; number++) {
		struct monitored_cpu *cpu = &monitor->cpus[number];

		cpu->user_seconds = NAN;
		cpu->source.cpu = number;
		cpu->source.read_nsec = monitor->interval_start_nsec;
		add_cpu_inputs(&monitor->catalog, &cpu->source);
	}
}

static void add_component_inputs(struct monitor *monitor, int position)
{
	const struct monitored_event *event = &monitor->catalog.events[position];
	const struct monitored_node *node = &monitor->node;
	struct source *source;

	monitor->components = extend_array(monitor->components, &monitor->nr_components,
					   event->component + 1, sizeof(*source));
	source = &monitor->components[event->component];
	source->cpu = hwloc_bitmap_first(node->account.cpus);
	source->read_nsec = monitor->interval_start_nsec;
	if (event->reach == REACH_NODE || event->socket != ANY_SOCKET) {
		add_source_input(source, position, event->socket,
				 format_text("%s", event->spelling));
		return;
	}
	for (int i = 0; i < node->nr_sockets; i++) {
		int cpu = first_cpu_of(node, &node->sockets[i]);

		if (cpu >= 0)
			add_source_input(source, position, node->sockets[i].id,
					 spell_for_socket(event->spelling, cpu));
	}
}

static void for_each_source(struct monitor *monitor, void (*visit)(struct source *source))
{
	for (int i = 0; i < monitor->nr_cpus; i++)
		visit(&monitor->cpus[i].source);
	for (int i = 0; i < monitor->nr_components; i++)
		visit(&monitor->components[i]);
}

static void plan_sources(struct monitor *monitor)
{
	const struct catalog *catalog = &monitor->catalog;
	size_t nr_left_out = json_object_size(catalog->left_out);

	for_each_source(monitor, clear_source);
	monitor->conditions = present_conditions();
	hwloc_bitmap_copy(monitor->planned_cpus, monitor->node.account.cpus);
	monitor->needs_plan = false;
	plan_catalog(&monitor->catalog, monitor->settings, &monitor->node);
	if (json_object_size(catalog->left_out) < nr_left_out) {
		warn_text("more events can be counted now");
		forget_messages();
	}
	for (int i = 0; i < monitor->nr_cpus; i++)
		add_cpu_inputs(catalog, &monitor->cpus[i].source);
	for (int i = 0; i < catalog->nr_events; i++) {
		if (catalog->events[i].is_counted && catalog->events[i].reach != REACH_CPU)
			add_component_inputs(monitor, i);
	}
}

static void open_sources(struct monitor *monitor)
{
	hwloc_const_bitmap_t online = monitor->node.account.cpus;
	unsigned int flags = meter_flags_of(monitor->settings);

	for (int cpu = 0; cpu < monitor->nr_cpus; cpu++) {
		if (hwloc_bitmap_isset(online, cpu))
			open_source(&monitor->cpus[cpu].source, flags);
		else
			close_source(&monitor->cpus[cpu].source);
	}
	/* The plan names the CPU through which each socket is counted, which may have gone offline. */
	for (int i = 0; i < monitor->nr_components; i++) {
		if (!open_source(&monitor->components[i], flags))
			monitor->needs_plan |= !hwloc_bitmap_isequal(online, monitor->planned_cpus);
	}
}

void start_monitor(struct monitor *monitor)
{
	add_online_cpus(monitor);
	plan_sources(monitor);
	open_sources(monitor);
	/* The time since a saved state is an interval of its own, which is missed and not exported. */
	if (monitor->interval_start_nsec) {
		close_monitor_interval(monitor);
		monitor->closed_at = (struct timespec){ 0 };
	} else {
		monitor->interval_start_nsec = monotonic_nsec();
		take_first_reading(monitor, monitor->interval_start_nsec);
	}
	follow_jobs(monitor, true);
}

void follow_jobs(struct monitor *monitor, bool is_thorough)
{
	hwloc_bitmap_t changed = new_cpu_set();
	long long now;

	survey_jobs(&monitor->jobs, is_thorough, changed);
	now = monotonic_nsec();
	if (!hwloc_bitmap_iszero(changed))
		take_monitor_reading(monitor, changed, now);
	settle_jobs(&monitor->jobs, now);
	hwloc_bitmap_free(changed);
}

static void close_fixed_account(const struct monitor *monitor, struct account *account,
				long long now)
{
	account->open_seconds = (double)(now - monitor->interval_start_nsec) / 1e9;
	close_interval(&monitor->node, account, &monitor->catalog);
}

void close_monitor_interval(struct monitor *monitor)
{
	struct monitored_node *node = &monitor->node;
	hwloc_bitmap_t cpus = new_cpu_set();
	long long now;

	/* A CPU that has come or gone in this interval is read too, so that its time is missed. */
	hwloc_bitmap_copy(cpus, node->account.cpus);
	update_node(node);
	hwloc_bitmap_or(cpus, cpus, node->account.cpus);
	add_online_cpus(monitor);
	follow_jobs(monitor, true);

	now = monotonic_nsec();
	clock_gettime(CLOCK_REALTIME, &monitor->closed_at);
	take_monitor_reading(monitor, cpus, now);
	for (int i = 0; i < monitor->nr_cpus; i++)
		monitor->cpus[i].source.read_nsec = now;
	close_fixed_account(monitor, &node->account, now);
	for (int i = 0; i < node->nr_sockets; i++)
		close_fixed_account(monitor, &node->sockets[i].account, now);
	close_job_intervals(&monitor->jobs, &monitor->catalog, now);
	monitor->interval_start_nsec = now;
	hwloc_bitmap_free(cpus);
}

void adapt_monitor(struct monitor *monitor)
{
	struct conditions conditions;

	if (monotonic_nsec() < monitor->released_until_nsec &&
	    loaded_module() == monitor->conditions.module)
		return;
	monitor->released_until_nsec = 0;
	conditions = present_conditions();
	/* A CPU that the plan has not seen may bring a socket, or a type of core. */
	monitor->needs_plan |=
		!hwloc_bitmap_isincluded(monitor->node.account.cpus, monitor->planned_cpus);
	if (monitor->needs_plan || !are_same_conditions(&conditions, &monitor->conditions))
		plan_sources(monitor);
	open_sources(monitor);
}

void release_module(struct monitor *monitor)
{
	long long now = monotonic_nsec();

	monitor->conditions.module = loaded_module();
	if (!monitor->conditions.module)
		return;
	take_monitor_reading(monitor, monitor->node.account.cpus, now);
	for_each_source(monitor, close_source);
	monitor->released_until_nsec = now + RELEASE_SECONDS * NSEC_PER_SEC;
	monitor->needs_plan = true;
}
