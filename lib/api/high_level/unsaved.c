// SPDX-License-Identifier: BSD-3-Clause
/* Summing a thread's regions by name, and printing the sums. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/printable.h"
#include "event_sum.h"
#include "recorder_list.h"
#include "unsaved.h"

#define LINE_SIZE 4000

struct name_sum {
	const char *name;
	struct name_sum *next;
	long long nr_calls, nsec;
	struct event_sum events[];
};

struct sums {
	void *by_name; /* a tree of tsearch() */
	struct name_sum *first, **last_link;
	double cycle_nsec;
	bool lacks_memory;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct name_sum *)a)->name, ((const struct name_sum *)b)->name);
}

static struct name_sum *find_sum(struct sums *sums, const char *name)
{
	struct name_sum **found =
		tfind(&(struct name_sum){ .name = name }, &sums->by_name, compare_names);
	struct name_sum *sum;

	if (found)
		return *found;
	/* A sum that was begun later would lack the calls before it. */
	sum = sums->lacks_memory ?
		      NULL :
		      calloc(1, sizeof(*sum) + papi_plan.nr_events * sizeof(*sum->events));
	if (sum)
		sum->name = name;
	if (!sum || !tsearch(sum, &sums->by_name, compare_names)) {
		free(sum);
		sums->lacks_memory = true;
		return NULL;
	}
	*sums->last_link = sum;
	sums->last_link = &sum->next;
	return sum;
}

static void add_entry(const struct cut_entry *entry, void *data)
{
	struct sums *sums = data;
	struct name_sum *sum = entry->row ? find_sum(sums, entry->region->name) : NULL;

	if (!sum)
		return;
	sum->nr_calls += entry->nr_calls;
	sum->nsec += papi_row_nsec(&papi_plan, entry->row, sums->cycle_nsec);
	papi_event_sums_add(sum->events, entry);
}

/* The marks are those of "papi report": '~' for an estimate, '>' for a sum that lacks calls. */
static void print_sum(const struct name_sum *sum, const char *process, unsigned long thread)
{
	char line[LINE_SIZE] = "";

	for (int i = 0; i < papi_plan.nr_events; i++) {
		const struct planned_event *event = &papi_plan.events[i];
		const struct event_sum *own = &sum->events[i];
		size_t used = strlen(line);

		if (!own->nr_calls)
			continue;
		snprintf(line + used, sizeof(line) - used, ", %s%s %s%s%.*Lf", event->key,
			 event->instant ? " (mean)" : "",
			 own->nr_calls < sum->nr_calls && !event->instant ? ">" : "",
			 own->missed_nsec ? "~" : "", event->is_double ? 6 : 0,
			 event->instant ? own->value / own->nr_calls : own->value);
	}
	papi_print_line(
		stderr,
		"PAPI-HL Unsaved: %s, thread %lu, \"%.512s\": calls %lld, real_time_nsec %lld%s",
		process, thread, sum->name, sum->nr_calls, sum->nsec, line);
}

void papi_print_unsaved(const struct launch *launch)
{
	const struct recorder *recorder = NULL;
	double cycle_nsec = 0;
	char process[32];

	if (papi_plan.time_from_cycles)
		papi_cycle_length(&papi_plan.origin, &cycle_nsec);
	snprintf(process, sizeof(process), launch->rank < 0 ? "pid %ld" : "rank %ld",
		 launch->rank < 0 ? (long)getpid() : launch->rank);
	while ((recorder = papi_recorder_next(recorder))) {
		struct sums sums = { .last_link = &sums.first, .cycle_nsec = cycle_nsec };

		papi_cut_for_each(recorder, ALL_ENTRIES, add_entry, &sums);
		for (const struct name_sum *sum = sums.first; sum; sum = sum->next)
			print_sum(sum, process, recorder->number);
		if (sums.lacks_memory)
			papi_print_line(
				stderr,
				"PAPI-HL Unsaved: %s, thread %lu: there is no memory to sum the other regions",
				process, recorder->number);
		tdestroy(sums.by_name, free);
	}
}
