/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The formulas of derived events: parsing, composing and evaluating them. A formula is stored as
 * steps in postfix order.
 */
#ifndef PAPI_EVENTS_FORMULA_H
#define PAPI_EVENTS_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#include "infix.h"

#define FORMULA_MAX_TERMS 12
#define FORMULA_MAX_STEPS 64

struct formula {
	int nr_steps;
	bool divides; /* without a division, evaluation is in exact integers unless they overflow */
	struct formula_step steps[FORMULA_MAX_STEPS];
};

/* Both parsers return NULL on success, and else a static error message. */
const char *papi_formula_from_postfix(struct formula *formula, const char *text, int nr_terms);
const char *papi_formula_from_infix(struct formula *formula, const char *text, int nr_terms);

/* Build @out from @outer by substituting @parts[i] for each term i. Returns as the parsers do. */
const char *papi_formula_compose(struct formula *out, const struct formula *outer,
				 const struct formula *parts);

/* Write the formula as in PAPI_event_info_t.postfix, "N0|N1|+|", truncated to @size. */
void papi_formula_print(const struct formula *formula, char *text, size_t size);

/* Is the formula a weighted sum of its terms? If so, @weights gets each term's factor. */
bool papi_formula_as_sum(const struct formula *formula, long long weights[FORMULA_MAX_TERMS],
			 long long hz);

/* The result is truncated to an integer and saturates, and x/0 is 0. Async-signal-safe. */
long long papi_formula_evaluate(const struct formula *formula, const long long *terms,
				long long hz);

#endif
