/* SPDX-License-Identifier: BSD-3-Clause */
/* What a preset or a user's event is made of. The lock is held. */
#ifndef PAPI_EVENTS_DEFINITION_H
#define PAPI_EVENTS_DEFINITION_H

#include "event_file.h"
#include "native.h"

/* A line of an event file that has been kept, its terms not yet looked up. */
struct recipe {
	struct recipe *next;
	bool was_reported; /* a warning has said why it cannot be used */
	struct event_line line;
	char strings[];
};

/* A recipe with every term reduced to native events. */
struct definition {
	const struct recipe *recipe;
	const char *derived; /* "NOT_DERIVED", "DERIVED_ADD" and so on */
	struct formula formula;
	long long hz; /* if the formula uses it */
	bool is_sum; /* of the natives, by these weights; as nearly all presets are */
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

/* One block for free(); NULL, having failed, if there is no memory. */
struct recipe *papi_recipe_copy(const struct event_line *line);

int papi_definition_build(struct definition *definition, const struct recipe *recipe);

/* Is its value anything but the count of its only native event? */
static inline bool papi_definition_is_derived(const struct definition *definition)
{
	return definition->formula.nr_steps > 1 || definition->nr_natives > 1 ||
	       definition->formula.steps[0].op != FORMULA_TERM;
}

#endif
