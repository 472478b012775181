// SPDX-License-Identifier: BSD-3-Clause
#include "counts.h"

#include "document.h"
#include "table.h"

static PAPIX_value_t value_of(const struct stat_targets *targets, const int *sources,
			      int nr_sources, int index)
{
	PAPIX_value_t value;

	check(PAPIX_meter_value_of_parts(targets->plan->meter, sources, nr_sources, index, &value,
					 sizeof(value)),
	      "cannot take a count");
	return value;
}

static json_t *name_source(const struct stat_targets *targets, int index)
{
	PAPIX_part_t source = stat_source(targets, index);

	if (source.kind != PAPIX_TARGET_CPU && source.kind != PAPIX_TARGET_THREAD)
		return NULL;
	return json_sprintf("%s %d", source.kind == PAPIX_TARGET_CPU ? "CPU" : "thread", source.id);
}

/* @thread_error, unless it is NULL, says why one of the event's threads could not be counted. */
static json_t *describe_event(const struct stat_targets *targets, PAPIX_value_t value,
			      const char *thread_error)
{
	const char *error =
		(value.scope == PAPIX_SCOPE_THREAD ? thread_error : NULL) ?: value.reason;
	double coverage = error ? 0 : value.coverage;
	json_t *row = json_pack("{so sn so sf sb sb ss sb}", "name", json_text(value.name), "count",
				"unit", json_text(value.unit), "coverage", coverage, "exact",
				coverage >= 1, "partial", !error && coverage <= 0, "scope",
				value.scope == PAPIX_SCOPE_NODE ? "node" : "target", "level",
				!!(value.flags & PAPIX_VALUE_LEVEL));

	if (targets->plan->nr_passes > 1)
		json_object_set_new(row, "pass", json_integer(value.pass + 1));
	if (value.worst_part >= 0)
		json_object_set_new(row, "worst_at", name_source(targets, value.worst_part));
	if (error)
		json_object_set_new(row, "error", json_text(error));
	else
		json_object_set_new(row, "count",
				    value.flags & PAPIX_VALUE_INTEGER ? json_integer(value.count) :
									json_number(value.value));
	return row;
}

static json_t *describe_part(const struct stat_targets *targets, int index)
{
	struct stat_part *part = &targets->parts[index];
	json_t *events = json_array();

	for (int i = 0; i < targets->plan->nr_events; i++) {
		PAPIX_value_t value =
			value_of(targets, part->sources ?: &index, part->nr_sources, i);

		if (value.scope == PAPIX_SCOPE_THREAD)
			json_array_append_new(events, describe_event(targets, value, part->error));
	}
	if (targets->target.breakdown == PER_SOCKET)
		return json_pack("{si so}", "socket", part->socket, "events", events);
	if (targets->target.breakdown == PER_CPU)
		return json_pack("{si si so}", "cpu", part->cpu, "socket", part->socket, "events",
				 events);
	if (is_being_counted(targets, part))
		read_thread_name(part->tid, part->name);
	return json_pack("{si si si so so}", "thread", index, "tid", part->tid, "pid", part->pid,
			 "name", json_text(part->name), "events", events);
}

/* Thread by thread, so that one whose read has failed does not take the others' counts with it. */
static void add_reference_counts(struct stat_targets *targets)
{
	const struct stat_plan *plan = targets->plan;

	for (int source = 0; plan->clock >= 0 && source < targets->nr_sources; source++) {
		targets->reference.nanoseconds += value_of(targets, &source, 1, plan->clock).count;
		targets->reference.faults += value_of(targets, &source, 1, plan->faults).count;
	}
}

json_t *take_stat_counts(struct stat_targets *targets, bool resets)
{
	const struct stat_plan *plan = targets->plan;
	int err = PAPIX_meter_read(plan->meter, resets ? PAPIX_METER_RESET : 0);
	json_t *parts = targets->target.breakdown ? json_array() : NULL, *events = json_array();
	const char *thread_error = NULL;

	for (int i = 0; i < targets->nr_parts; i++) {
		const struct stat_part *part = &targets->parts[i];

		thread_error = thread_error ?: part->error;
		/* A thread that exited in an earlier interval has no row. */
		if (part->error ||
		    (part->nr_sources &&
		     stat_source(targets, part->sources[0]).flags & PAPIX_PART_WAS_READ))
			json_array_append_new(parts, describe_part(targets, i));
	}
	for (int i = 0; i < plan->nr_events; i++)
		json_array_append_new(events,
				      describe_event(targets, stat_value(plan, i), thread_error));
	for (int i = 0; resets && i < targets->nr_parts; i++) {
		free(targets->parts[i].error);
		targets->parts[i].error = NULL;
	}
	if (resets) {
		add_reference_counts(targets);
		targets->has_failed |= err;
	}
	return json_pack("{so so*}", "events", events, "parts", parts);
}
