// SPDX-License-Identifier: BSD-3-Clause
/* Parsers for postfix and infix formulas, and evaluation in integers or in fractions. */
#include "formula.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define MAX_NESTING 32
/* Every operand but the first needs an operator, which bounds the stack of a valid formula. */
#define MAX_STACK (FORMULA_MAX_STEPS / 2)

static const char too_long[] = "the formula has more than 64 operands and operators";

static const char symbols[] = {
	[FORMULA_HZ] = '#',	  [FORMULA_ADD] = '+',	  [FORMULA_SUBTRACT] = '-',
	[FORMULA_MULTIPLY] = '*', [FORMULA_DIVIDE] = '/',
};

struct parser {
	struct formula *formula;
	const char *next;
	int nr_terms;
	int nesting;
};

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

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t");
	return *parser->next;
}

static bool take_operator(struct parser *parser, enum formula_op first, enum formula_op last,
			  enum formula_op *op)
{
	for (*op = first; *op <= last; (*op)++) {
		if (peek(parser) == symbols[*op]) {
			parser->next++;
			return true;
		}
	}
	return false;
}

static const char *parse_number(struct parser *parser, long long *number)
{
	if (!is_digit(*parser->next))
		return "the formula lacks an operand: N0, N1 and so on, an unsigned integer or #";
	for (*number = 0; is_digit(*parser->next); parser->next++) {
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *parser->next - '0', number))
			return "a number in the formula does not fit in 63 bits";
	}
	if (*parser->next == '.')
		return "numbers in a formula are integers: write 3/2 for 1.5";
	return NULL;
}

static const char *parse_operand(struct parser *parser)
{
	char first = peek(parser);
	bool is_term = first == 'N' || first == 'n';
	const char *problem;
	long long number;

	if (first == symbols[FORMULA_HZ]) {
		parser->next++;
		return append(parser->formula, FORMULA_HZ, 0);
	}
	parser->next += is_term;
	problem = parse_number(parser, &number);
	if (problem)
		return problem;
	if (is_term && number >= parser->nr_terms)
		return "the formula uses a term that is not listed; the first term is N0";
	return append(parser->formula, is_term ? FORMULA_TERM : FORMULA_NUMBER, number);
}

const char *papi_formula_from_postfix(struct formula *formula, const char *text, int nr_terms)
{
	struct parser parser = { .formula = formula, .next = text, .nr_terms = nr_terms };
	const char *problem;
	enum formula_op op;
	int depth = 0;

	*formula = (struct formula){ 0 };
	for (;;) {
		parser.next += strspn(parser.next, "| \t");
		if (!*parser.next)
			break;
		if (take_operator(&parser, FORMULA_ADD, FORMULA_DIVIDE, &op)) {
			if (--depth < 1)
				return "a postfix operator needs two operands before it";
			problem = append(formula, op, 0);
		} else {
			depth++;
			problem = parse_operand(&parser);
		}
		if (problem)
			return problem;
	}
	if (!depth)
		return "the formula is empty";
	return depth == 1 ? NULL : "the formula lacks an operator";
}

static const char *parse_sum(struct parser *parser);

static const char *parse_factor(struct parser *parser)
{
	const char *problem;

	if (peek(parser) != '(')
		return parse_operand(parser);
	if (++parser->nesting > MAX_NESTING)
		return "the formula nests parentheses more than 32 deep";
	parser->next++;
	problem = parse_sum(parser);
	if (problem)
		return problem;
	if (peek(parser) != ')')
		return "the formula lacks an operator or a closing parenthesis";
	parser->next++;
	parser->nesting--;
	return NULL;
}

static const char *parse_product(struct parser *parser)
{
	const char *problem = parse_factor(parser);
	enum formula_op op;

	while (!problem && take_operator(parser, FORMULA_MULTIPLY, FORMULA_DIVIDE, &op))
		problem = parse_factor(parser) ?: append(parser->formula, op, 0);
	return problem;
}

static const char *parse_sum(struct parser *parser)
{
	const char *problem = parse_product(parser);
	enum formula_op op;

	while (!problem && take_operator(parser, FORMULA_ADD, FORMULA_SUBTRACT, &op))
		problem = parse_product(parser) ?: append(parser->formula, op, 0);
	return problem;
}

const char *papi_formula_from_infix(struct formula *formula, const char *text, int nr_terms)
{
	struct parser parser = { .formula = formula, .next = text, .nr_terms = nr_terms };
	const char *problem;

	*formula = (struct formula){ 0 };
	if (!peek(&parser))
		return "the formula is empty";
	problem = parse_sum(&parser);
	if (problem)
		return problem;
	if (peek(&parser) == ')')
		return "the formula lacks an opening parenthesis";
	return peek(&parser) ? "the formula lacks an operator: + - * or /" : NULL;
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
