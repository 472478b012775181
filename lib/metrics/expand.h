/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Expanding a metric's definition for one machine: into the events to count, and a formula that
 * needs nothing but their counts. Results store that formula, so another machine can evaluate it.
 */
#ifndef PAPI_METRICS_EXPAND_H
#define PAPI_METRICS_EXPAND_H

#include "catalog.h"

/* What definitions may depend on. Formulas know the numbers as #smt, #revision and #line_size. */
struct machine {
	const char *cpu_id;
	int smt; /* 1 if cores run several threads */
	int revision; /* the stepping on x86; on Arm, 16 * r + p for the revision rXpY */
	int line_size;
};

struct expanded_metric {
	char *formula; /* with an assignment for each term and constant that it uses */
	const char *sample;
	/* In the order in which the formula mentions them. A name may be a glob. */
	char **events;
	int nr_events;
};

/* Gives the machine when it is first needed: most definitions hold for any. */
typedef int machine_fn(struct machine *machine);

/*
 * Fails with PAPI_ENOEVNT if the definition lacks a term for this processor, and with PAPI_EINVAL if
 * it is circular or too long. @expanded must be freed in either case.
 */
must_check int papi_metric_expand(const struct metric_group *group, const PAPIX_metric_t *metric,
				  machine_fn *get_machine, struct expanded_metric *expanded);

/* Append a copy of @name, unless the list has it. */
must_check int papi_expanded_add_event(struct expanded_metric *expanded, const char *name);
/*
 * Make the formula's input @name stand for the sum of exactly the @count @events, whatever else is
 * counted beside them.
 */
must_check int papi_expanded_pin(struct expanded_metric *expanded, const char *name,
				 char *const *events, int count);
void papi_expanded_free(struct expanded_metric *expanded);

#endif
