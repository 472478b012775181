/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The formula of a metric, compiled. Its text is an expression in the grammar of events/infix.c,
 * which any number of assignments "NAME = expression;" may precede. Such a name hides an event
 * of that name.
 */
#ifndef PAPI_METRICS_EXPRESSION_H
#define PAPI_METRICS_EXPRESSION_H

#include "base/error.h"
#include "events/infix.h"

#define MAX_INPUTS 512
#define MAX_VARIABLES 64

struct expression {
	/* Each name that is not a variable, "seconds" or "#none", once, in the order of the text. */
	const char **inputs;
	struct formula_step *steps;
	int nr_inputs, nr_steps, nr_variables;
	bool uses_time;
};

/* Fails with PAPI_EINVAL for a syntax error. The result is one block, for free(). */
must_check int papi_expression_compile(const char *text, struct expression **expression);

/* @inputs is indexed like @expression->inputs. NaN stands for no value. Async-signal-safe. */
double papi_expression_value(const struct expression *expression, const double *inputs,
			     double seconds);

#endif
