// SPDX-License-Identifier: BSD-3-Clause
#include "constraints.h"

#include <err.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vendor_list.h"

#define MAX_RULES 64
/* In masks of counters, these two are beside the general ones. */
#define INSTRUCTION_COUNTER (1U << 30)
#define CYCLE_COUNTER (1U << 31)
/* The kernel's amd_is_pair_event_code(): this event takes an even counter and the next one. */
#define AMD_FLOPS 0x003

/* An entry of the Intel driver's table. It applies if the config's @bits are in the range. */
struct rule {
	unsigned int bits, first, last, counters;
};

struct constraints {
	bool is_intel, is_amd;
	uint32_t general_counters;
	struct vendor_list list;
	struct rule rules[MAX_RULES];
	int nr_rules;
};

static bool parse_rule(const char *line, struct rule *rule)
{
	char kind[32];
	unsigned int third;
	int count = sscanf(line, " INTEL_%31[A-Z_](%x, %x, %x", kind, &rule->first, &rule->counters,
			   &third);

	if (count < 3)
		return false;
	rule->bits = *kind == 'U' ? 0xffff : 0xff;
	rule->last = count == 4 ? rule->counters : rule->first;
	if (count == 4)
		rule->counters = third;
	return true;
}

static void read_rules(struct constraints *constraints, const char *folder, const char *table)
{
	char path[PATH_MAX], start[128], line[512];
	bool is_inside = false;
	FILE *file;

	snprintf(path, sizeof(path), "%s/intel-driver.c", folder);
	snprintf(start, sizeof(start), "event_constraint intel_%s_event_constraints[]", table);
	file = fopen(path, "r");
	if (!file)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), file) && constraints->nr_rules < MAX_RULES) {
		if (is_inside && strstr(line, "EVENT_CONSTRAINT_END"))
			break;
		if (is_inside && parse_rule(line, &constraints->rules[constraints->nr_rules]))
			constraints->nr_rules++;
		is_inside |= strstr(line, start) != NULL;
	}
	fclose(file);
	if (!constraints->nr_rules || constraints->nr_rules == MAX_RULES)
		errx(2, "cannot read the table for %s in %s", table, path);
}

const struct constraints *read_constraints(const char *folder, const char *vendor_list,
					   const char *driver_table, int nr_counters)
{
	static struct constraints constraints;

	free(constraints.list.events);
	constraints = (struct constraints){
		.is_intel = *driver_table,
		.is_amd = !strncmp(vendor_list, "amd", 3),
		.general_counters = (1U << nr_counters) - 1,
	};
	/* The lists of AMD and Arm tie no event to a counter. */
	if (constraints.is_intel) {
		constraints.list = read_vendor_list(folder, vendor_list, true);
		read_rules(&constraints, folder, driver_table);
	}
	return &constraints;
}

/* The driver takes the first entry that applies. */
static uint32_t allowed_by_driver(const struct constraints *constraints, uint64_t config)
{
	for (int i = 0; i < constraints->nr_rules; i++) {
		const struct rule *rule = &constraints->rules[i];

		if ((config & rule->bits) >= rule->first && (config & rule->bits) <= rule->last)
			return rule->counters;
	}
	return UINT32_MAX;
}

/* A union of unit masks is not in the list, so it gets what all with its event select may use. */
static uint32_t allowed_by_vendor(const struct vendor_list *list, uint64_t config)
{
	uint32_t common = UINT32_MAX;

	for (const struct listed_event *e = list->events; e < list->events + list->count; e++) {
		if (e->counters && e->config == config)
			return e->counters;
		if (e->counters && !((e->config ^ config) & X86_EVENT_SELECT))
			common &= e->counters;
	}
	return common;
}

static uint32_t allowed_counters(const struct constraints *constraints, const struct term *event)
{
	uint32_t general = constraints->general_counters;

	if (event->kind != TERM_GENERIC)
		return general & allowed_by_driver(constraints, event->config) &
		       allowed_by_vendor(&constraints->list, event->config);
	if (event->config == PERF_COUNT_HW_CPU_CYCLES && !constraints->is_amd)
		return general | CYCLE_COUNTER;
	if (event->config == PERF_COUNT_HW_INSTRUCTIONS && constraints->is_intel)
		return general | INSTRUCTION_COUNTER;
	return general;
}

static bool assign(const struct constraints *constraints, const struct term *events, int nr_events,
		   uint32_t taken)
{
	bool is_pair;
	uint32_t allowed;

	if (!nr_events)
		return true;
	is_pair = constraints->is_amd && events->kind != TERM_GENERIC &&
		  (events->config & X86_EVENT_SELECT) == AMD_FLOPS;
	allowed = allowed_counters(constraints, events) & ~taken;
	for (int counter = 0; counter < 32; counter += is_pair ? 2 : 1) {
		uint32_t needed = (is_pair ? 3U : 1U) << counter;

		if ((allowed & needed) == needed &&
		    assign(constraints, events + 1, nr_events - 1, taken | needed))
			return true;
	}
	return false;
}

bool events_fit(const struct constraints *constraints, const struct term *events, int nr_events)
{
	return assign(constraints, events, nr_events, 0);
}
