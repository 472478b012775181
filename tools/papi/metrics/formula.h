/* SPDX-License-Identifier: BSD-3-Clause */
/* The arithmetic of metrics: + - * / and parentheses, over numbers and names. */
#ifndef PAPI_TOOL_FORMULA_H
#define PAPI_TOOL_FORMULA_H

/* Returns the value of a name in a formula. For "{name}", @name has no braces. */
typedef double operand_fn(const char *name, void *context);

/* Evaluate @text into @value. Returns NULL, or a syntax error. A division by 0 gives NaN. */
const char *evaluate_formula(const char *text, operand_fn *operand, void *context, double *value);

#endif
