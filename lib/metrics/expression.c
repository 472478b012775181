// SPDX-License-Identifier: BSD-3-Clause
/* Compiling the formula of a metric, and evaluating it in doubles. */
#include "expression.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

struct compiler {
	struct infix_parser infix;
	struct expression *expression;
	char *names; /* where the next name is copied to */
	const char *variables[MAX_VARIABLES];
	locale_t c_locale; /* the program's own locale may have a decimal comma */
};

static struct compiler *compiler_of(struct infix_parser *infix)
{
	return container_of(infix, struct compiler, infix);
}

/* Each step comes from at least one character of the text, so there is always room for it. */
static const char *append(struct compiler *compiler, enum formula_op op, long long operand)
{
	struct expression *expression = compiler->expression;

	expression->steps[expression->nr_steps++] = (struct formula_step){ op, operand };
	return NULL;
}

static const char *append_operator(struct infix_parser *infix, enum formula_op op)
{
	return append(compiler_of(infix), op, 0);
}

static const char *append_real(struct compiler *compiler, double real)
{
	long long bits;

	memcpy(&bits, &real, sizeof(bits));
	return append(compiler, FORMULA_REAL, bits);
}

static const char *keep_name(struct compiler *compiler, const char *start, size_t length)
{
	char *name = compiler->names;

	memcpy(name, start, length);
	name[length] = '\0';
	compiler->names += length + 1;
	return name;
}

/* Searches from the end, because a variable that is assigned again hides its earlier value. */
static int position_of(const char *name, const char *const *names, int count)
{
	while (count-- && strcmp(names[count], name) != 0)
		;
	return count;
}

static const char *append_name(struct compiler *compiler, const char *start, size_t length)
{
	struct expression *expression = compiler->expression;
	const char *name = keep_name(compiler, start, length);
	int position = position_of(name, compiler->variables, expression->nr_variables);

	if (!length)
		return "a number, a name or \"(\" is missing";
	if (length >= PAPI_HUGE_STR_LEN)
		return "a name is too long";
	if (position >= 0)
		return append(compiler, FORMULA_VARIABLE, position);
	if (!strcmp(name, "#none"))
		return append_real(compiler, NAN);
	if (!strcmp(name, "seconds")) {
		expression->uses_time = true;
		return append(compiler, FORMULA_SECONDS, 0);
	}
	position = position_of(name, expression->inputs, expression->nr_inputs);
	if (position < 0 && expression->nr_inputs == MAX_INPUTS)
		return "the formula has more than 512 events";
	if (position < 0) {
		position = expression->nr_inputs++;
		expression->inputs[position] = name;
	}
	return append(compiler, FORMULA_TERM, position);
}

/* The length of the name without braces at @text. That of a machine's constant begins with '#'. */
static size_t word_length(const char *text)
{
	size_t length = *text == '#';

	while (papi_is_word_character(text[length]))
		length++;
	return length;
}

static bool starts_number(const char *text)
{
	text += *text == '.';
	return *text >= '0' && *text <= '9';
}

static const char *parse_braced_name(struct infix_parser *infix)
{
	const char *start = infix->next + strspn(infix->next, INFIX_BLANKS);
	const char *end = strchr(start, '}');

	if (!end)
		return "a \"}\" is missing";
	infix->next = end + 1;
	while (end > start && strchr(INFIX_BLANKS, end[-1]))
		end--;
	return append_name(compiler_of(infix), start, end - start);
}

static const char *parse_operand(struct infix_parser *infix)
{
	struct compiler *compiler = compiler_of(infix);
	const char *start = infix->next;
	double number;
	char *end;

	if (papi_infix_take(infix, "{"))
		return parse_braced_name(infix);
	if (!starts_number(start)) {
		infix->next += word_length(start);
		return append_name(compiler, start, infix->next - start);
	}
	number = strtod_l(start, &end, compiler->c_locale);
	infix->next = end;
	return append_real(compiler, number);
}

/* If "NAME =" or "{NAME} =" comes next, consume it and return the name. */
static const char *take_variable(struct compiler *compiler)
{
	const char *start = compiler->infix.next + strspn(compiler->infix.next, INFIX_BLANKS);
	size_t length = starts_number(start) ? 0 : word_length(start);
	const char *after = start + length;

	if (*start == '{' && strchr(start, '}')) {
		length = strcspn(++start, "}");
		after = start + length + 1;
	}
	after += strspn(after, INFIX_BLANKS);
	if (!length || after[0] != '=' || after[1] == '=')
		return NULL;
	compiler->infix.next = after + 1;
	return keep_name(compiler, start, length);
}

static const char *parse(struct compiler *compiler)
{
	static const char no_operator[] =
		"an operator is missing, or an event's name needs {braces}";
	struct expression *expression = compiler->expression;
	struct infix_parser *infix = &compiler->infix;

	for (const char *variable; (variable = take_variable(compiler));) {
		const char *problem = papi_infix_parse(infix);

		if (problem)
			return problem;
		if (!papi_infix_take(infix, ";"))
			return *infix->next ? no_operator : "an assignment lacks its \";\"";
		if (expression->nr_variables == MAX_VARIABLES)
			return "the formula has more than 64 variables and terms";
		append(compiler, FORMULA_ASSIGN, expression->nr_variables);
		compiler->variables[expression->nr_variables++] = variable;
	}
	return papi_infix_parse(infix) ?: *infix->next ? no_operator : NULL;
}

/* The block holds the struct, the steps, the array of inputs and then the names. */
static bool allocate_expression(struct compiler *compiler, size_t length)
{
	size_t nr_inputs = length < MAX_INPUTS ? length : MAX_INPUTS;
	struct {
		struct expression expression;
		struct formula_step steps[];
	} *block = malloc(sizeof(*block) + length * sizeof(*block->steps) +
			  nr_inputs * sizeof(char *) + length + 1);

	if (!block)
		return false;
	block->expression = (struct expression){
		.steps = block->steps,
		.inputs = (const char **)(block->steps + length),
	};
	compiler->expression = &block->expression;
	compiler->names = (char *)(block->expression.inputs + nr_inputs);
	return true;
}

int papi_expression_compile(const char *text, struct expression **expression)
{
	struct compiler compiler = {
		.infix = { .next = text,
			   .is_extended = true,
			   .parse_operand = parse_operand,
			   .append_operator = append_operator },
		.c_locale = newlocale(LC_ALL_MASK, "C", NULL),
	};
	const char *problem;

	*expression = NULL;
	if (!compiler.c_locale || !allocate_expression(&compiler, strlen(text) + 1)) {
		if (compiler.c_locale)
			freelocale(compiler.c_locale);
		papi_fail_nomem();
		return PAPI_ENOMEM;
	}
	problem = parse(&compiler);
	freelocale(compiler.c_locale);
	if (!problem) {
		*expression = compiler.expression;
		return PAPI_OK;
	}
	/* A minus sign or space pasted from a document may look like ASCII without being so. */
	if (*compiler.infix.next & 0x80)
		problem = "a sign or a space is not ASCII; type it again";
	free(compiler.expression);
	if (*compiler.infix.next)
		papi_failf(PAPI_EINVAL, "%s, at \"%.20s\"", problem, compiler.infix.next);
	else
		papi_fail(PAPI_EINVAL, problem);
	return PAPI_EINVAL;
}

static double apply(enum formula_op op, double a, double b)
{
	/* Or min(), max() and the comparisons would make a number of a missing value. */
	if (isnan(a) || isnan(b))
		return NAN;
	switch (op) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	case FORMULA_DIVIDE:
		return b != 0 ? a / b : NAN;
	case FORMULA_MIN:
		return a < b ? a : b;
	case FORMULA_MAX:
		return a > b ? a : b;
	case FORMULA_LESS:
		return a < b;
	case FORMULA_AT_MOST:
		return a <= b;
	case FORMULA_GREATER:
		return a > b;
	case FORMULA_AT_LEAST:
		return a >= b;
	case FORMULA_EQUAL:
		return a == b;
	default:
		return a != b;
	}
}

static double select_value(double if_true, double condition, double if_false)
{
	if (isnan(condition))
		return NAN;
	return condition != 0 ? if_true : if_false;
}

/* NOLINTBEGIN(clang-analyzer-core.*): the compiler pushes each operand before its operator */
double papi_expression_value(const struct expression *expression, const double *inputs,
			     double seconds)
{
	double variables[MAX_VARIABLES], stack[INFIX_MAX_STACK], *end = stack;

	for (int i = 0; i < expression->nr_steps; i++) {
		const struct formula_step *step = &expression->steps[i];

		switch (step->op) {
		case FORMULA_TERM:
			*end++ = inputs[step->operand];
			break;
		case FORMULA_REAL:
			memcpy(end++, &step->operand, sizeof(*end));
			break;
		case FORMULA_SECONDS:
			*end++ = seconds;
			break;
		case FORMULA_VARIABLE:
			*end++ = variables[step->operand];
			break;
		case FORMULA_ASSIGN:
			variables[step->operand] = *--end;
			break;
		case FORMULA_NEGATE:
			end[-1] = -end[-1];
			break;
		case FORMULA_SELECT:
			end -= 2;
			end[-1] = select_value(end[-1], end[0], end[1]);
			break;
		default:
			end--;
			end[-1] = apply(step->op, end[-1], end[0]);
		}
	}
	return isfinite(end[-1]) ? end[-1] : NAN;
}
/* NOLINTEND(clang-analyzer-core.*) */
