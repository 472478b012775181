// SPDX-License-Identifier: BSD-3-Clause
/* A recursive-descent parser that evaluates a metric's formula as it reads it. */
#include <ctype.h>
#include <math.h>

#include "formula.h"
#include "tool.h"

#define MAX_DEPTH 32
#define BLANKS " \t\r\n"

struct parser {
	const char *next, *error;
	int depth;
	operand_fn *operand;
	void *context;
};

static double parse_sum(struct parser *parser);

static double fail(struct parser *parser, const char *error)
{
	/* A minus sign or space pasted from a document may look like ASCII without being so. */
	if (!isascii(*parser->next))
		error = "a sign or a space is not ASCII; type it again";
	parser->error = parser->error ?: error;
	parser->next = "";
	return NAN;
}

/* Skip blanks. If the next character is in @wanted, consume and return it; otherwise return 0. */
static char take(struct parser *parser, const char *wanted)
{
	parser->next += strspn(parser->next, BLANKS);
	if (!*parser->next || !strchr(wanted, *parser->next))
		return '\0';
	return *parser->next++;
}

static double look_up(struct parser *parser, size_t length, size_t closing)
{
	char name[PAPI_HUGE_STR_LEN];

	if (!length)
		return fail(parser, "a number, a name or \"(\" is missing");
	if (length >= sizeof(name))
		return fail(parser, "a name is too long");
	*(char *)mempcpy(name, parser->next, length) = '\0';
	parser->next += length + closing;
	return parser->operand(name, parser->context);
}

static double parse_braced_name(struct parser *parser)
{
	size_t to_brace, length;

	parser->next += strspn(parser->next, BLANKS);
	to_brace = strcspn(parser->next, "}");
	if (!parser->next[to_brace])
		return fail(parser, "a \"}\" is missing");
	for (length = to_brace; length && strchr(BLANKS, parser->next[length - 1]);)
		length--;
	return look_up(parser, length, to_brace - length + 1);
}

static double parse_operand(struct parser *parser)
{
	size_t length = 0;
	double value;
	char *end;

	if (take(parser, "(")) {
		value = parse_sum(parser);
		return take(parser, ")") ? value : fail(parser, "a \")\" is missing");
	}
	if (take(parser, "{"))
		return parse_braced_name(parser);
	if (isdigit((unsigned char)parser->next[*parser->next == '.'])) {
		value = strtod(parser->next, &end);
		parser->next = end;
		return value;
	}
	while (isalnum((unsigned char)parser->next[length]) || parser->next[length] == '_')
		length++;
	return look_up(parser, length, 0);
}

static double parse_factor(struct parser *parser)
{
	double value;

	if (++parser->depth > MAX_DEPTH)
		return fail(parser, "it is nested too deeply");
	value = take(parser, "-") ? -parse_factor(parser) : parse_operand(parser);
	parser->depth--;
	return value;
}

static double parse_product(struct parser *parser)
{
	double value = parse_factor(parser);

	for (char sign; (sign = take(parser, "*/"));) {
		double factor = parse_factor(parser);

		if (sign == '*')
			value *= factor;
		else
			value = factor != 0 ? value / factor : NAN;
	}
	return value;
}

static double parse_sum(struct parser *parser)
{
	double value = parse_product(parser);

	for (char sign; (sign = take(parser, "+-"));)
		value += (sign == '+' ? 1 : -1) * parse_product(parser);
	return value;
}

const char *evaluate_formula(const char *text, operand_fn *operand, void *context, double *value)
{
	struct parser parser = { .next = text, .operand = operand, .context = context };

	*value = parse_sum(&parser);
	if (*parser.next == ')')
		fail(&parser, "a \"(\" is missing");
	else if (*parser.next)
		fail(&parser, "an operator is missing, or an event's name needs {braces}");
	return parser.error;
}
