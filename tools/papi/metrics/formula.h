/* SPDX-License-Identifier: BSD-3-Clause */
/* The arithmetic of metrics: + - * / and parentheses, over numbers and names. */
#ifndef PAPI_TOOL_FORMULA_H
#define PAPI_TOOL_FORMULA_H

/* @name comes without its braces. */
typedef double operand_fn(const char *name, void *context);

/* Returns NULL, or what is wrong with @text. A division by 0 gives NaN. */
const char *evaluate_formula(const char *text, operand_fn *operand, void *context, double *value);

#endif
