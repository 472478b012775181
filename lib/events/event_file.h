/* SPDX-License-Identifier: BSD-3-Clause */
/* The format of preset tables and of users' event files; see docs/event-files.md. */
#ifndef PAPI_EVENTS_EVENT_FILE_H
#define PAPI_EVENTS_EVENT_FILE_H

#include "formula.h"

/* One good line. It and its strings last only as long as the call that it is passed to. */
struct event_line {
	const char *origin;
	int number;
	bool is_preset; /* PRESET rather than EVENT */
	const char *name;
	const char *derived; /* a static string such as "DERIVED_ADD"; infix is "DERIVED_POSTFIX" */
	struct formula formula; /* for every type: NOT_DERIVED is just term 0 */
	int nr_terms;
	const char *terms[FORMULA_MAX_TERMS];
	const char *short_description, *long_description, *note; /* NULL if not given */
};

struct event_file_reader {
	/* Does this field of a CPU line describe the machine? Other blocks are passed over. */
	bool (*is_this_cpu)(void *context, const char *pattern);
	/* Anything but PAPI_OK ends the parse and becomes its result. */
	int (*define)(void *context, const struct event_line *line);
	/* A bad line, which is skipped. */
	void (*complain)(void *context, const char *origin, int number, const char *problem);
	void *context;
};

/* @origin names @text in complaints. */
int papi_event_file_parse(const struct event_file_reader *reader, const char *origin,
			  const char *text, size_t size);

/*
 * Read and parse a file. A missing file and a lack of descriptors both give PAPI_ESYS, so
 * @unreadable tells whether the failure is the file's fault: it is missing, denied or too large.
 */
int papi_event_file_load(const struct event_file_reader *reader, const char *path,
			 bool *unreadable);

#endif
