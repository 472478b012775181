// SPDX-License-Identifier: BSD-3-Clause
/*
 * Expand the metrics of the groups "topdown" and "memory" for one CPU. Each event must have the
 * encoding that the vendor's list gives for its name, and each metric must fit the counters. The
 * file "metrics" has the exceptions.
 */
#include "metrics.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/expand.h"
#include "problem.h"
#include "vendor_list.h"

#define MAX_EVENTS 32
#define MAX_RULES 64

struct rule {
	char kind[16], lists[128], subject[256], rest[256];
};

struct event_set {
	struct term events[MAX_EVENTS];
	int count;
};

static struct rule rules[MAX_RULES];
static int nr_rules;
static const struct metric_cpu *cpu;
static const char *folder;
static struct machine machine;

static void read_rules(const char *path)
{
	FILE *file = fopen(path, "r");
	char line[512];

	if (!file)
		err(2, "%s", path);
	for (nr_rules = 0; nr_rules < MAX_RULES && fgets(line, sizeof(line), file);) {
		struct rule *rule = &rules[nr_rules];

		*rule->rest = '\0';
		nr_rules += *line != '#' && sscanf(line, "%15s %127s %255s %255[^\n]", rule->kind,
						   rule->lists, rule->subject, rule->rest) >= 3;
	}
	fclose(file);
}

/* Returns the rest of the line of the first rule that applies, or NULL. */
static const char *find_rule(const char *kind, const char *subject)
{
	for (const struct rule *rule = rules; rule < rules + nr_rules; rule++) {
		if (!strcmp(rule->kind, kind) &&
		    !fnmatch(rule->lists, cpu->vendor_list, FNM_EXTMATCH) &&
		    !fnmatch(rule->subject, subject, FNM_EXTMATCH))
			return rule->rest;
	}
	return NULL;
}

static bool is_x86(void)
{
	return strncmp(cpu->id, "arm-", 4) != 0;
}

/* @recipe is a pattern for the names whose unit masks are united, and perhaps bits to add. */
static uint64_t listed_config(const struct vendor_list *list, const char *recipe)
{
	char pattern[256];
	unsigned long long config = 0;
	bool is_listed = false;

	if (sscanf(recipe, "%255s %llx", pattern, &config) < 1)
		errx(2, "a rule \"event\" names no event");
	for (const struct listed_event *e = list->events; e < list->events + list->count; e++) {
		if (fnmatch(pattern, e->name, FNM_EXTMATCH | FNM_CASEFOLD))
			continue;
		config |= e->config;
		is_listed = true;
	}
	if (!is_listed)
		problem("the list of %s has no %s", cpu->vendor_list, pattern);
	return config;
}

/* @spelling is "PMU/TERMS,name=NAME/". */
static struct term check_encoding(const char *spelling, bool is_core)
{
	const char *label = strstr(spelling, ",name=") + strlen(",name=");
	char name[128], list_name[64];
	struct term term = { .kind = TERM_RAW };
	struct vendor_list list;
	uint64_t listed;

	term.config = is_x86() ? x86_config(spelling) : sysfs_field(spelling, "event=");
	snprintf(name, sizeof(name), "%.*s", (int)strlen(label) - 1, label);
	snprintf(list_name, sizeof(list_name), "%s%s", cpu->vendor_list, is_core ? "" : "-uncore");
	list = read_vendor_list(folder, list_name, is_x86());
	listed = listed_config(&list, find_rule("event", name) ?: name);
	if (term.config != listed)
		problem("%s is %#llx in the list of %s", spelling, (unsigned long long)listed,
			cpu->vendor_list);
	free(list.events);
	return term;
}

static void add_event(struct event_set *set, struct term event)
{
	for (int i = 0; i < set->count; i++) {
		if (set->events[i].config == event.config &&
		    (set->events[i].kind == TERM_GENERIC) == (event.kind == TERM_GENERIC))
			return;
	}
	if (set->count == MAX_EVENTS)
		abort();
	set->events[set->count++] = event;
}

static int get_machine(struct machine *result)
{
	*result = machine;
	return PAPI_OK;
}

/* Add the core's events of @metric to @set. Returns whether this CPU has the metric. */
static bool add_metric(struct event_set *set, const struct metric_group *group,
		       const PAPIX_metric_t *metric)
{
	struct expanded_metric expanded = { 0 };
	bool exists = !papi_metric_expand(group, metric, get_machine, &expanded);

	for (int i = 0; exists && i < expanded.nr_events; i++) {
		const char *event = expanded.events[i];
		const struct term *natives;
		int count;

		if (!strncmp(event, "cpu/", 4)) {
			add_event(set, check_encoding(event, true));
		} else if (strchr(event, '/')) {
			check_encoding(event, false);
		} else {
			count = cpu->natives_of(cpu->context, event, &natives);
			exists = count;
			while (count--)
				add_event(set, *natives++);
		}
	}
	papi_expanded_free(&expanded);
	return exists;
}

/* A rule whose rest is "smt" holds only where cores run two threads, and "nosmt" only elsewhere. */
static bool holds(const char *kind, const char *subject)
{
	const char *rest = find_rule(kind, subject);

	return rest && (!*rest || !strcmp(rest, machine.smt ? "smt" : "nosmt"));
}

static void check_fit(const struct event_set *set, const char *name)
{
	bool fits = events_fit(cpu->constraints, set->events, set->count);

	if (fits == holds("turns", name))
		problem("%s %s the counters of %s, with #smt = %d", name,
			fits ? "fits" : "does not fit", cpu->vendor_list, machine.smt);
}

static void check_group(const struct metric_group *group)
{
	struct event_set whole = { 0 }, first_level = { 0 };

	for (const struct metric_definition *d = group->metrics; d->metric.name; d++) {
		const PAPIX_metric_t *metric = &d->metric;
		struct event_set set = { 0 };
		bool exists = add_metric(&set, group, metric);

		if (exists == holds("lacks", metric->name))
			problem("%s %s %s, with #smt = %d", cpu->vendor_list,
				exists ? "has" : "lacks", metric->name, machine.smt);
		if (!exists)
			continue;
		check_fit(&set, metric->name);
		for (int i = 0; i < set.count; i++) {
			add_event(&whole, set.events[i]);
			if (*metric->advice && !*metric->parent)
				add_event(&first_level, set.events[i]);
		}
	}
	if (first_level.count)
		check_fit(&first_level, "level-1");
	if (whole.count)
		check_fit(&whole, group->name);
}

void check_metrics(const struct metric_cpu *checked, const char *list_folder, const char *path)
{
	int nr_groups = 0;

	cpu = checked;
	folder = list_folder;
	read_rules(path);
	for (const struct metric_group *group = papi_built_in_metrics; group->name; group++) {
		if (strcmp(group->name, "topdown") != 0 && strcmp(group->name, "memory") != 0)
			continue;
		nr_groups++;
		for (int smt = 0; smt <= is_x86(); smt++) {
			machine =
				(struct machine){ .cpu_id = cpu->id, .smt = smt, .line_size = 64 };
			check_group(group);
		}
	}
	if (nr_groups != 2)
		problem("the library lacks the group topdown or memory");
}
