/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The definitions of all metrics. Each metric file defines one group; docs/metrics.md has the
 * format. The build turns the files of built_in/ into the structs below, and metric_file.c does the
 * same for the files of users and sites. Every array here ends with a zeroed entry.
 */
#ifndef PAPI_METRICS_CATALOG_H
#define PAPI_METRICS_CATALOG_H

#include <papi_ext.h>

#include "base/error.h"

struct metric_pair {
	const char *name, *text;
};

/* What the formulas of a group mean on some processors. Any of the arrays may be NULL. */
struct metric_cpus {
	const char *ids; /* patterns for papi_cpu_id(), separated by blanks */
	const char *when; /* a condition on the machine's constants; empty for none */
	const struct metric_pair *events; /* a name, and the encoding "pmu/term=value/" */
	const struct metric_pair *terms; /* a name, and an expression */
	const struct metric_pair *samples; /* a metric's name, and what replaces its @sample */
};

struct metric_definition {
	PAPIX_metric_t metric;
	/* Where it cannot be counted, a request for its group omits it without a reason. */
	bool optional;
};

struct metric_group {
	const char *name;
	const struct metric_definition *metrics;
	const struct metric_cpus *cpus; /* NULL if there are none */
};

extern const struct metric_group papi_built_in_metrics[];

struct catalog_entry {
	const struct metric_group *group;
	const struct metric_definition *definition;
	bool is_alternative; /* an earlier entry has the same group and name */
};

/*
 * Returns the number of definitions, or a transient error. The first call reads the files. The
 * entries of a group are adjacent. Needs the library lock; @entries is valid until shutdown.
 */
must_check int papi_metric_catalog(const struct catalog_entry **entries);

/* Returns how many warnings the reading of the files gave; *@first is the index of the first. */
int papi_metric_file_warnings(int *first);

void papi_metrics_shutdown(void);

#endif
