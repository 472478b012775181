/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The parser of event files, which are preset tables and files of user events. docs/event-files.md
 * describes the format.
 */
#ifndef PAPI_EVENTS_EVENT_FILE_H
#define PAPI_EVENTS_EVENT_FILE_H

#include "formula.h"

/* A valid PRESET or EVENT line. It and its strings are valid only during the define() call. */
struct event_line {
	const char *origin;
	int number;
	bool is_preset; /* PRESET rather than EVENT */
	const char *name;
	const char *derived; /* a static string such as "DERIVED_ADD"; infix is "DERIVED_POSTFIX" */
	struct formula formula; /* set for every type; for NOT_DERIVED it is just term 0 */
	int nr_terms;
	const char *terms[FORMULA_MAX_TERMS];
	const char *short_description, *long_description, *note; /* NULL if not given */
};

struct event_file_reader {
	/* Does this field of a CPU line match the machine? Blocks that do not match are skipped. */
	bool (*is_this_cpu)(void *context, const char *pattern);
	/* Take a valid line. Any result but PAPI_OK ends the parse, and is returned by it. */
	int (*define)(void *context, const struct event_line *line);
	/* Report a bad line. The parser skips the line and goes on. */
	void (*complain)(void *context, const char *origin, int number, const char *problem);
	void *context;
};

/* Parse @text. @origin is the file name that reports of bad lines give. */
int papi_event_file_parse(const struct event_file_reader *reader, const char *origin,
			  const char *text, size_t size);

/*
 * Read and parse a file. A missing file and a lack of descriptors both give PAPI_ESYS, so
 * @unreadable tells whether the failure is the file's fault: it is missing, denied or too large.
 */
int papi_event_file_load(const struct event_file_reader *reader, const char *path,
			 bool *unreadable);

#endif
