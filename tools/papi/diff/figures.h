/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading a result of any kind as a flat list of figures, which papi diff can compare. */
#ifndef PAPI_DIFF_FIGURES_H
#define PAPI_DIFF_FIGURES_H

#include <jansson.h>
#include <stdbool.h>

#include "noise.h"
#include "report/result_kind.h"

/* One time, count or metric, in one place. The texts last only for the call that gets them. */
struct figure {
	int place; /* an index into the places */
	const char *name, *unit;
	/* A metric or a level. Unlike a time or a count, it is not a cost, so more is not worse. */
	bool is_ratio;
	double weight; /* of a ratio: the place's share of the time */
	struct observations observations;
};

/* The regions or functions of all the results. Place 0 is the whole run. */
struct places {
	json_t *indexes; /* maps a place's key to its index */
	json_t *labels; /* an array of strings */
};

struct figure_sink {
	struct places *places;
	void (*take)(void *data, const struct figure *figure);
	void *data;
};

void init_places(struct places *places);
void forget_places(struct places *places);

/* Returns the object that has the event, units and period of a profile's event, or NULL past the last. */
const json_t *sampled_event(const json_t *profile, size_t position);

/* @result comes from load_result(). */
void list_figures(const json_t *result, enum result_kind kind, const struct figure_sink *sink);

#endif
