// SPDX-License-Identifier: BSD-3-Clause
/* Choosing, among a metric's definitions, the first whose events this machine can count. */
#include "choice.h"

#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "base/state.h"
#include "binding.h"
#include "events/event.h"
#include "system/probe.h"

#define USUAL_LINE_SIZE 64

static int describe_machine(struct machine *machine)
{
	const PAPI_hw_info_t *hardware;
	long long smt, line_size;
	int err =
		papi_hardware(&hardware) ?: papi_read_number(&smt, SYSFS_SYSTEM "/cpu/smt/active");

	err = err   ?:
		      papi_read_number(&line_size,
				       SYSFS_SYSTEM "/cpu/cpu0/cache/index0/coherency_line_size");
	err = err ?: papi_cpu_id(&machine->cpu_id);
	if (err)
		return err;
	machine->smt = smt < 0 ? hardware->threads > 1 : smt > 0;
	machine->line_size = line_size > 0 ? (int)line_size : USUAL_LINE_SIZE;
	machine->revision = hardware->cpuid_stepping;
	if (!strncmp(machine->cpu_id, "arm-", strlen("arm-")))
		machine->revision = 16 * hardware->cpuid_stepping + (int)hardware->revision;
	return PAPI_OK;
}

static int list_matches(struct expanded_metric *matches, const char *glob)
{
	const char *mark = strstr(glob, ":::");
	struct component *component =
		mark ? papi_component_named(glob, mark - glob) : papi_components[CPU_COMPONENT];
	int err = component ? papi_component_use(component, PAPI_ENOEVNT) : PAPI_ENOCMP;
	struct native *native;

	if (err)
		return err;
	for (err = papi_native_first(component, &native); !err;
	     err = err ?: papi_native_next(native, &native)) {
		if (papi_input_matches(glob, native->name))
			err = papi_expanded_add_event(matches, native->name);
	}
	if (papi_is_transient(err) || matches->nr_events)
		return papi_transient_only(err);
	return papi_fail(PAPI_ENOEVNT, "this machine has no such event");
}

static int add_matches(struct expanded_metric *resolved, const char *glob)
{
	struct expanded_metric matches = { 0 };
	int err = list_matches(&matches, glob);

	for (int i = 0; i < matches.nr_events && !err; i++)
		err = papi_expanded_add_event(resolved, matches.events[i]);
	err = err ?: papi_expanded_pin(resolved, glob, matches.events, matches.nr_events);
	papi_expanded_free(&matches);
	return err;
}

static int add_if_countable(struct expanded_metric *resolved, const char *name)
{
	struct event event;
	int code, err = papi_event_find(name, &code) ?: papi_event_query(code, &event);

	return err ?: papi_expanded_add_event(resolved, name);
}

/* Put the event's name before the last error, unless it is an encoding from a list of "cpus". */
static int blame(int err, const char *event)
{
	if (!err || papi_is_transient(err) || strstr(event, ",name="))
		return err;
	return papi_failf(err, "%s: %s", event, papi_last_message());
}

int papi_metric_resolve(const struct metric_group *group, const PAPIX_metric_t *metric,
			struct expanded_metric *resolved)
{
	struct expanded_metric expanded;
	int err = papi_metric_expand(group, metric, describe_machine, &expanded);

	*resolved = (struct expanded_metric){ expanded.formula, expanded.sample, NULL, 0 };
	expanded.formula = NULL;
	for (int i = 0; i < expanded.nr_events && !err; i++) {
		const char *name = expanded.events[i];

		err = blame(papi_input_is_glob(name) ? add_matches(resolved, name) :
						       add_if_countable(resolved, name),
			    name);
	}
	papi_expanded_free(&expanded);
	if (err)
		papi_expanded_free(resolved);
	return err;
}

int papi_metric_choose(int index, struct expanded_metric *resolved)
{
	const struct catalog_entry *entries;
	int count = papi_metric_catalog(&entries);
	struct saved_error first = { 0 };

	if (count < 0)
		return count;
	if (index < 0 || index >= count)
		return papi_failf(PAPI_EINVAL, "there is no metric number %d", index);
	for (int i = index; i < count && entries[i].group == entries[index].group; i++) {
		const PAPIX_metric_t *metric = &entries[i].definition->metric;
		int err;

		if (strcmp(metric->name, entries[index].definition->metric.name) != 0)
			continue;
		err = papi_metric_resolve(entries[i].group, metric, resolved);
		if (!err || papi_is_transient(err))
			return err ?: i;
		if (!first.code)
			papi_error_save(&first);
	}
	return papi_error_restore(&first);
}

int PAPIX_query_metric(int index)
{
	struct expanded_metric resolved = { 0 };
	int result = papi_enter();

	if (result)
		return result;
	result = papi_metric_choose(index, &resolved);
	papi_expanded_free(&resolved);
	papi_unlock();
	return result;
}
