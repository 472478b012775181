/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Definitions of presets and user events: reading them from event files, and resolving their terms
 * to native events. All functions need the library lock.
 */
#ifndef PAPI_EVENTS_DEFINITION_H
#define PAPI_EVENTS_DEFINITION_H

#include "event_file.h"
#include "native.h"

/* A copy of a line of an event file that outlives the parse. Its terms are still names. */
struct saved_line {
	struct saved_line *next;
	bool was_reported; /* a warning has said why the line cannot be used */
	struct event_line line;
	char strings[];
};

/* A definition: a line's formula, with every term resolved to native events. */
struct definition {
	const struct saved_line *source;
	const char *derived; /* "NOT_DERIVED", "DERIVED_ADD" and so on */
	struct formula formula;
	long long hz; /* the CPU's clock rate, if the formula has a # for it */
	/* The formula is the sum of natives[i] * weights[i], as for nearly all presets. */
	bool is_sum;
	long long weights[FORMULA_MAX_TERMS];
	int nr_natives;
	const struct native *natives[FORMULA_MAX_TERMS];
};

typedef int define_fn(void *context, const struct event_line *line);

/*
 * Read an event file, and call @define for each valid line that applies to this CPU. Each bad line
 * gives a warning, and so does a file that has no block for this CPU. For @unreadable, see
 * papi_event_file_load().
 */
int papi_read_event_file(const char *path, define_fn *define, void *context, bool *unreadable);

/* The same for a built-in table, where having no block for this CPU is normal. */
int papi_read_builtin_table(const char *name, const char *text, define_fn *define, void *context);

/* Copy @line into one block for free(). Records PAPI_ENOMEM and returns NULL if that fails. */
struct saved_line *papi_save_line(const struct event_line *line);

/* Resolve the terms of @saved, which must outlive @definition. Does not test that they count. */
int papi_definition_build(struct definition *definition, const struct saved_line *saved);

/* False if the definition's value is simply the count of its only native event. */
static inline bool papi_definition_is_derived(const struct definition *definition)
{
	return definition->formula.nr_steps > 1 || definition->nr_natives > 1 ||
	       definition->formula.steps[0].op != FORMULA_TERM;
}

#endif
