// SPDX-License-Identifier: BSD-3-Clause
/* Parsing the formulas of derived events, and evaluating them in integers or in fractions. */
#include "formula.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"

/* Every operand but the first needs an operator, which bounds the stack of a valid formula. */
#define MAX_STACK (FORMULA_MAX_STEPS / 2)

static const char too_long[] = "the formula has more than 64 operands and operators";

static const char symbols[] = {
	[FORMULA_HZ] = '#',	  [FORMULA_ADD] = '+',	  [FORMULA_SUBTRACT] = '-',
	[FORMULA_MULTIPLY] = '*', [FORMULA_DIVIDE] = '/',
};

struct parser {
	struct infix_parser infix;
	struct formula *formula;
	int nr_terms;
};

static struct parser *parser_of(struct infix_parser *infix)
{
	return container_of(infix, struct parser, infix);
}

static bool is_operator(enum formula_op op)
{
	return op >= FORMULA_ADD;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *append(struct formula *formula, enum formula_op op, long long operand)
{
	if (formula->nr_steps == FORMULA_MAX_STEPS)
		return too_long;
	formula->steps[formula->nr_steps++] = (struct formula_step){ op, operand };
	formula->divides |= op == FORMULA_DIVIDE;
	return NULL;
}

static const char *append_operator(struct infix_parser *infix, enum formula_op op)
{
	return append(parser_of(infix)->formula, op, 0);
}

static const char *parse_number(const char **next, long long *number)
{
	if (!is_digit(**next))
		return "the formula lacks an operand: N0, N1 and so on, an unsigned integer or #";
	for (*number = 0; is_digit(**next); ++*next) {
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, **next - '0', number))
			return "a number in the formula does not fit in 63 bits";
	}
	if (**next == '.')
		return "numbers in a formula are integers: write 3/2 for 1.5";
	return NULL;
}

static const char *parse_operand(struct infix_parser *infix)
{
	const struct parser *parser = parser_of(infix);
	bool is_term = *infix->next == 'N' || *infix->next == 'n';
	const char *problem;
	long long number;

	if (*infix->next == symbols[FORMULA_HZ]) {
		infix->next++;
		return append(parser->formula, FORMULA_HZ, 0);
	}
	infix->next += is_term;
	problem = parse_number(&infix->next, &number);
	if (problem)
		return problem;
	if (is_term && number >= parser->nr_terms)
		return "the formula uses a term that is not listed; the first term is N0";
	return append(parser->formula, is_term ? FORMULA_TERM : FORMULA_NUMBER, number);
}

static struct parser begin_parse(struct formula *formula, const char *text, int nr_terms)
{
	*formula = (struct formula){ 0 };
	return (struct parser){
		.infix = { .next = text,
			   .parse_operand = parse_operand,
			   .append_operator = append_operator },
		.formula = formula,
		.nr_terms = nr_terms,
	};
}

const char *papi_formula_from_postfix(struct formula *formula, const char *text, int nr_terms)
{
	struct parser parser = begin_parse(formula, text, nr_terms);
	const char **next = &parser.infix.next;
	int depth = 0;

	while (*(*next += strspn(*next, "| \t"))) {
		const char *symbol =
			memchr(symbols + FORMULA_ADD, **next, sizeof(symbols) - FORMULA_ADD);
		const char *problem;

		depth += symbol ? -1 : 1;
		if (depth < 1)
			return "a postfix operator needs two operands before it";
		*next += !!symbol;
		problem = symbol ? append(formula, (enum formula_op)(symbol - symbols), 0) :
				   parse_operand(&parser.infix);
		if (problem)
			return problem;
	}
	if (!depth)
		return "the formula is empty";
	return depth == 1 ? NULL : "the formula lacks an operator";
}

const char *papi_formula_from_infix(struct formula *formula, const char *text, int nr_terms)
{
	struct parser parser = begin_parse(formula, text, nr_terms);

	return papi_infix_parse(&parser.infix) ?:
		       *parser.infix.next      ? "the formula lacks an operator: + - * or /" :
						 NULL;
}

const char *papi_formula_compose(struct formula *out, const struct formula *outer,
				 const struct formula *parts)
{
	struct formula result = { 0 }; /* @out may be one of the inputs */

	for (int i = 0; i < outer->nr_steps; i++) {
		const struct formula_step *steps = &outer->steps[i];
		int nr_steps = 1;

		if (steps->op == FORMULA_TERM) {
			nr_steps = parts[steps->operand].nr_steps;
			steps = parts[steps->operand].steps;
		}
		for (int j = 0; j < nr_steps; j++) {
			if (append(&result, steps[j].op, steps[j].operand))
				return too_long;
		}
	}
	*out = result;
	return NULL;
}

void papi_formula_print(const struct formula *formula, char *text, size_t size)
{
	size_t used = 0;

	if (size)
		*text = '\0';
	for (int i = 0; i < formula->nr_steps && used < size; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (step->op == FORMULA_TERM)
			used += snprintf(text + used, size - used, "N%lld|", step->operand);
		else if (step->op == FORMULA_NUMBER)
			used += snprintf(text + used, size - used, "%lld|", step->operand);
		else
			used += snprintf(text + used, size - used, "%c|", symbols[step->op]);
	}
}

static long long operand_value(const struct formula_step *step, const long long *terms,
			       long long hz)
{
	if (step->op == FORMULA_TERM)
		return terms[step->operand];
	return step->op == FORMULA_HZ ? hz : step->operand;
}

static bool apply_to_integers(enum formula_op op, long long left, long long right,
			      long long *result)
{
	if (op == FORMULA_ADD)
		return !__builtin_add_overflow(left, right, result);
	if (op == FORMULA_SUBTRACT)
		return !__builtin_sub_overflow(left, right, result);
	return !__builtin_mul_overflow(left, right, result);
}

/* Returns false if a step overflows. */
static bool evaluate_integers(const struct formula *formula, const long long *terms, long long hz,
			      long long *result)
{
	long long stack[MAX_STACK], top = 0;
	int depth = 0;

	for (int i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (!is_operator(step->op)) {
			stack[depth++] = top;
			top = operand_value(step, terms, hz);
		} else if (!depth || !apply_to_integers(step->op, stack[--depth], top, &top)) {
			return false;
		}
	}
	*result = top;
	return true;
}

/*
 * Is the formula a weighted sum of counts? It is not if it divides, multiplies two counts, or adds
 * a constant to a count.
 */
static bool is_linear(const struct formula *formula)
{
	bool has_terms[MAX_STACK], top = false;
	int depth = 0;

	for (int i = 0; i < formula->nr_steps; i++) {
		enum formula_op op = formula->steps[i].op;
		bool left;

		if (!is_operator(op)) {
			has_terms[depth++] = top;
			top = op == FORMULA_TERM;
			continue;
		}
		left = depth && has_terms[--depth];
		if (op == FORMULA_MULTIPLY ? left && top : left != top)
			return false;
		top |= left;
	}
	return top && !formula->divides;
}

bool papi_formula_as_sum(const struct formula *formula, long long weights[FORMULA_MAX_TERMS],
			 long long hz)
{
	if (!is_linear(formula))
		return false;
	for (int i = 0; i < FORMULA_MAX_TERMS; i++) {
		long long terms[FORMULA_MAX_TERMS] = { 0 };

		terms[i] = 1;
		if (!evaluate_integers(formula, terms, hz, &weights[i]))
			return false;
	}
	return true;
}

/*
 * Formulas that divide are evaluated as a numerator and a denominator, with one division at the
 * end. Otherwise N0/3*3 could come out just below N0, and be truncated to N0 - 1.
 */
struct fraction {
	long double above, below;
};

static struct fraction apply_to_fractions(enum formula_op op, struct fraction a, struct fraction b)
{
	switch (op) {
	case FORMULA_ADD:
		return (struct fraction){ a.above * b.below + b.above * a.below,
					  a.below * b.below };
	case FORMULA_SUBTRACT:
		return (struct fraction){ a.above * b.below - b.above * a.below,
					  a.below * b.below };
	case FORMULA_MULTIPLY:
		return (struct fraction){ a.above * b.above, a.below * b.below };
	default:
		if (b.above == 0)
			return (struct fraction){ 0, 1 };
		return (struct fraction){ a.above * b.below, a.below * b.above };
	}
}

static long long evaluate_fractions(const struct formula *formula, const long long *terms,
				    long long hz)
{
	struct fraction stack[MAX_STACK], top = { 0, 1 };
	long double value;
	int depth = 0;

	for (int i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (!is_operator(step->op)) {
			stack[depth++] = top;
			top = (struct fraction){ operand_value(step, terms, hz), 1 };
		} else if (depth) {
			top = apply_to_fractions(step->op, stack[--depth], top);
		}
	}
	value = top.above / top.below;
	if (value <= -0x1p63L)
		return LLONG_MIN;
	/* This comparison also saturates a NaN, which arises if both parts overflow to infinity. */
	return value < 0x1p63L ? (long long)value : LLONG_MAX;
}

long long papi_formula_evaluate(const struct formula *formula, const long long *terms, long long hz)
{
	long long result;

	if (!formula->divides && evaluate_integers(formula, terms, hz, &result))
		return result;
	return evaluate_fractions(formula, terms, hz);
}
