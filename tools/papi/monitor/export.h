/* SPDX-License-Identifier: BSD-3-Clause */
/* The monitor's closed intervals as text. export.c collects what both formats print. */
#ifndef PAPI_TOOL_MONITOR_EXPORT_H
#define PAPI_TOOL_MONITOR_EXPORT_H

#include "monitor.h"

enum export_format {
	FORMAT_PROMETHEUS,
	FORMAT_INFLUX
};

/* What is exported about a subject besides its quantities. */
enum fact {
	FACT_ELAPSED,
	FACT_CPUS,
	FACT_SHARED_CPUS,
	FACT_OWN_SECONDS,
	FACT_ALL_SECONDS,
	NR_FACTS
};

struct fact_description {
	const char *name, *help;
	bool is_counter;
};

extern const struct fact_description monitor_facts[NR_FACTS];

/* The node, a socket or a job. */
struct subject {
	const char *kind; /* "node", "socket" or "job" */
	char *id; /* "0" for the node */
	const char *user; /* NULL unless this is a job whose user is known */
	double facts[NR_FACTS]; /* NaN for those that the subject lacks */
	struct quantity_value *values; /* for each quantity of the catalog */
};

/* Subjects of one kind follow each other. */
struct subjects {
	struct subject *list;
	int count;
};

/* Returns a new string. */
char *export_monitor(struct monitor *monitor, enum export_format format);

/* Print a finite @number so that it reads back the same. */
void print_exported_number(FILE *stream, double number);
/* Returns a copy of @text that is valid UTF-8, and has '?' for each control character. */
char *as_exported_text(const char *text);

void print_prometheus(FILE *stream, const struct monitor *monitor, const struct subjects *subjects);
void print_influx(FILE *stream, const struct monitor *monitor, const struct subjects *subjects);

#endif
