// SPDX-License-Identifier: BSD-3-Clause
/* Turning the readings of event sets into the rows of a result. */
#include "counts.h"
#include "document.h"
#include "groups.h"
#include "table.h"

/* One event's sum over some of the sets that count it. */
struct event_total {
	int nr_sets;
	long long count;
	double real_count;
	/* An average would let an idle CPU that is counted hide a busy one that is not. */
	double worst_coverage;
	char worst_place[PLACE_SIZE];
	char *error;
};

static void add_total(struct event_total *sum, const struct event_total *term)
{
	if (!term->nr_sets)
		return;
	if (!sum->nr_sets || term->worst_coverage < sum->worst_coverage) {
		sum->worst_coverage = term->worst_coverage;
		memcpy(sum->worst_place, term->worst_place, PLACE_SIZE);
	}
	if (term->error && !sum->error)
		sum->error = format_text("%s", term->error);
	sum->nr_sets += term->nr_sets;
	sum->count += term->count;
	sum->real_count += term->real_count;
}

static void add_totals(const struct stat_plan *plan, struct event_total *sums,
		       const struct event_total *terms)
{
	for (int i = 0; terms && i < plan->nr_events; i++)
		add_total(&sums[i], &terms[i]);
}

static struct event_total *new_totals(const struct stat_plan *plan)
{
	return allocate(plan->nr_events, sizeof(struct event_total));
}

static void free_totals(const struct stat_plan *plan, struct event_total *totals)
{
	for (int i = 0; totals && i < plan->nr_events; i++)
		free(totals[i].error);
	free(totals);
}

/* Add the counts of @set to @totals, which has an entry for each event of the plan. */
static void read_set(struct stat_meter *meter, const struct metered_set *set, bool resets,
		     struct event_total *totals)
{
	const struct stat_plan *plan = meter->plan;
	int room = plan->nr_events + plan->nr_cpu_members + NR_REFERENCE_EVENTS;
	long long *values = allocate(room, sizeof(*values));
	double *coverage = allocate(room, sizeof(*coverage));
	int err = (resets ? PAPIX_accum_with_coverage : PAPIX_read_with_coverage)(set->handle,
										  values, coverage);
	struct event_total term = { .nr_sets = 1,
				    .error = err ? (char *)PAPIX_last_error() : NULL };

	memcpy(term.worst_place, set->place, PLACE_SIZE);
	meter->has_failed |= err && resets;
	if (!err && resets && set->faults != NO_MEMBER) {
		meter->reference.nanoseconds += values[set->clock];
		meter->reference.faults += values[set->faults];
	}
	if (!err && set->component == CPU_COMPONENT)
		align_stat_groups(plan, values, coverage);
	for (int i = 0; i < plan->nr_events; i++) {
		int member = plan->events[i].member;

		if (plan->events[i].component != set->component)
			continue;
		if (!err && set->earlier && plan->events[i].is_total) {
			values[member] -= set->earlier[member];
			set->earlier[member] += resets ? values[member] : 0;
		}
		term.count = plan->events[i].is_double ? 0 : values[member];
		if (plan->events[i].is_double)
			memcpy(&term.real_count, &values[member], sizeof(term.real_count));
		term.worst_coverage = err ? 0 : coverage[member];
		add_total(&totals[i], &term);
		term.real_count = 0;
	}
	free(coverage);
	free(values);
}

static struct event_total *last_counts_of(const struct stat_meter *meter, int part)
{
	struct event_total **counts = &meter->parts[part].last_counts;

	*counts = *counts ?: new_totals(meter->plan);
	return *counts;
}

void keep_last_counts(struct stat_meter *meter, const struct metered_set *set)
{
	read_set(meter, set, true, last_counts_of(meter, set->part));
}

void keep_error(struct stat_meter *meter, int part, const char *error)
{
	struct event_total term = { .nr_sets = 1, .error = (char *)error };

	for (int i = 0; i < meter->plan->nr_events; i++) {
		if (meter->plan->events[i].component == CPU_COMPONENT)
			add_total(&last_counts_of(meter, part)[i], &term);
	}
	meter->has_failed = true;
}

void free_last_counts(const struct stat_meter *meter, struct metered_part *part)
{
	free_totals(meter->plan, part->last_counts);
	part->last_counts = NULL;
}

/* Nothing can be estimated for a set that never got a counter, so its total is only partial. */
static json_t *describe_event_total(const struct planned_event *event,
				    const struct event_total *total)
{
	double coverage = total->nr_sets ? total->worst_coverage : 1;
	bool has_count = !total->error && (coverage > 0 || total->count || total->real_count != 0);
	json_t *row = json_pack("{so sn so sf sb sb ss sb}", "name", json_text(event->name),
				"count", "unit", json_text(event->unit), "coverage", coverage,
				"exact", coverage >= 1, "partial", has_count && coverage <= 0,
				"scope", event->scope == PAPIX_SCOPE_NODE ? "node" : "target",
				"level", event->is_level);

	if (coverage < 1 && total->nr_sets > 1 && *total->worst_place)
		json_object_set_new(row, "worst_at", json_string(total->worst_place));
	if (has_count)
		json_object_set_new(row, "count",
				    event->is_double ? json_number(total->real_count) :
						       json_integer(total->count));
	else
		json_object_set_new(
			row, "error",
			json_text(total->error ?: "multiplexing never scheduled the event"));
	return row;
}

static json_t *describe_totals(const struct stat_plan *plan, const struct event_total *totals,
			       bool is_part)
{
	json_t *rows = json_array();

	for (int i = 0; i < plan->nr_events; i++) {
		if (!is_part || plan->events[i].component == CPU_COMPONENT)
			json_array_append_new(rows,
					      describe_event_total(&plan->events[i], &totals[i]));
	}
	return rows;
}

static json_t *describe_part(const struct stat_meter *meter, int index,
			     const struct event_total *totals)
{
	struct metered_part *part = &meter->parts[index];
	json_t *events = describe_totals(meter->plan, totals, true);

	if (meter->target.breakdown == PER_SOCKET)
		return json_pack("{si so}", "socket", part->socket, "events", events);
	if (meter->target.breakdown == PER_CPU)
		return json_pack("{si si so}", "cpu", part->cpu, "socket", part->socket, "events",
				 events);
	if (!part->last_counts)
		read_thread_name(part->tid, part->name);
	return json_pack("{si si si so so}", "thread", index, "tid", part->tid, "pid", part->pid,
			 "name", json_text(part->name), "events", events);
}

json_t *take_stat_counts(struct stat_meter *meter, bool resets)
{
	const struct stat_plan *plan = meter->plan;
	struct event_total **of_parts = allocate(meter->nr_parts + 1, sizeof(struct event_total *));
	struct event_total *totals = new_totals(plan);
	json_t *parts = meter->target.breakdown ? json_array() : NULL, *result;

	/* Read all sets before describing any, so that the readings are close in time. */
	for (const struct metered_set *set = meter->sets; set < meter->sets + meter->nr_sets;
	     set++) {
		if (set->part != NO_PART && !of_parts[set->part])
			of_parts[set->part] = new_totals(plan);
		read_set(meter, set, resets, set->part == NO_PART ? totals : of_parts[set->part]);
	}
	for (int i = 0; i < meter->nr_parts; i++) {
		struct metered_part *part = &meter->parts[i];

		/* This thread exited in an earlier interval. */
		if (!of_parts[i] && !part->last_counts)
			continue;
		of_parts[i] = of_parts[i] ?: new_totals(plan);
		add_totals(plan, of_parts[i], part->last_counts);
		add_totals(plan, totals, of_parts[i]);
		json_array_append_new(parts, describe_part(meter, i, of_parts[i]));
		free_totals(plan, of_parts[i]);
		if (resets)
			free_last_counts(meter, part);
	}
	result = json_pack("{so so*}", "events", describe_totals(plan, totals, false), "parts",
			   parts);
	free_totals(plan, totals);
	free(of_parts);
	return result;
}
