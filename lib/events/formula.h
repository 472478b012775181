/* SPDX-License-Identifier: BSD-3-Clause */
/* The arithmetic of derived events, kept in postfix order. */
#ifndef PAPI_EVENTS_FORMULA_H
#define PAPI_EVENTS_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#define FORMULA_MAX_TERMS 12
#define FORMULA_MAX_STEPS 64

enum formula_op {
	FORMULA_TERM,
	FORMULA_NUMBER,
	FORMULA_HZ,
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
};

struct formula {
	int nr_steps;
	bool divides; /* if not, it is evaluated in integers and is exact */
	struct formula_step {
		enum formula_op op;
		long long operand; /* the term's position, or the number */
	} steps[FORMULA_MAX_STEPS];
};

/* Each of these returns NULL, or a static sentence that says what is wrong. */
const char *papi_formula_from_postfix(struct formula *formula, const char *text, int nr_terms);
const char *papi_formula_from_infix(struct formula *formula, const char *text, int nr_terms);

/* Make @out from @outer by putting the formula @parts[i] wherever it has term i. */
const char *papi_formula_compose(struct formula *out, const struct formula *outer,
				 const struct formula *parts);

/* As PAPI_event_info_t has it: "N0|N1|+|". Cut to @size. */
void papi_formula_print(const struct formula *formula, char *text, size_t size);

/* Is it a sum of multiples of its terms? If so, @weights gets the factors. */
bool papi_formula_as_sum(const struct formula *formula, long long weights[FORMULA_MAX_TERMS],
			 long long hz);

/* Truncates the result; x/0 is 0; a result out of range saturates. Safe in a handler. */
long long papi_formula_evaluate(const struct formula *formula, const long long *terms,
				long long hz);

#endif
