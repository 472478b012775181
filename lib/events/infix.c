// SPDX-License-Identifier: BSD-3-Clause
/*
 * A recursive-descent parser for this grammar, in which the parts marked with * need is_extended:
 *
 *	expression = comparison [ "if" comparison "else" expression ]*
 *	comparison = sum [ ( "<" | "<=" | ">" | ">=" | "==" | "!=" ) sum ]*
 *	sum        = product { ( "+" | "-" ) product }
 *	product    = factor { ( "*" | "/" ) factor }
 *	factor     = operand | "(" expression ")" | "-" factor* |
 *		     ( "min" | "max" ) "(" expression { "," expression } ")"*
 */
#include "infix.h"

#include <string.h>

typedef const char *rule_fn(struct infix_parser *parser);

/* A list of tokens ends with a zeroed entry. A token comes before those that it begins with. */
struct token {
	const char *text;
	enum formula_op op;
};

static const struct token functions[] = { { "min", FORMULA_MIN }, { "max", FORMULA_MAX }, { 0 } };
static const struct token products[] = { { "*", FORMULA_MULTIPLY },
					 { "/", FORMULA_DIVIDE },
					 { 0 } };
static const struct token sums[] = { { "+", FORMULA_ADD }, { "-", FORMULA_SUBTRACT }, { 0 } };
static const struct token comparisons[] = {
	{ "<=", FORMULA_AT_MOST },
	{ "<", FORMULA_LESS },
	{ ">=", FORMULA_AT_LEAST },
	{ ">", FORMULA_GREATER },
	{ "==", FORMULA_EQUAL },
	{ "!=", FORMULA_UNEQUAL },
	{ 0 },
};

bool papi_infix_take(struct infix_parser *parser, const char *token)
{
	size_t length = strlen(token);

	parser->next += strspn(parser->next, INFIX_BLANKS);
	if (*parser->next != *token || strncmp(parser->next, token, length) != 0 ||
	    (papi_is_word_character(*token) && papi_is_word_character(parser->next[length])))
		return false;
	parser->next += length;
	return true;
}

static const struct token *take_any(struct infix_parser *parser, const struct token *tokens)
{
	while (tokens->text && !papi_infix_take(parser, tokens->text))
		tokens++;
	return tokens->text ? tokens : NULL;
}

/* Every recursion goes through here, which bounds the depth of the calls and of the operands. */
static const char *parse_nested(struct infix_parser *parser, rule_fn *rule)
{
	const char *problem;

	if (++parser->nesting > INFIX_MAX_NESTING)
		return "the formula nests parentheses more than 32 deep";
	problem = rule(parser);
	parser->nesting--;
	return problem;
}

static const char *parse_expression(struct infix_parser *parser);

static const char *take_closing(struct infix_parser *parser)
{
	return papi_infix_take(parser, ")") ?
		       NULL :
		       "the formula lacks an operator or a closing parenthesis";
}

static const char *parse_arguments(struct infix_parser *parser, enum formula_op op)
{
	const char *problem = parse_nested(parser, parse_expression);

	while (!problem && papi_infix_take(parser, ","))
		problem = parse_nested(parser, parse_expression) ?:
				  parser->append_operator(parser, op);
	return problem ?: take_closing(parser);
}

static const char *parse_factor(struct infix_parser *parser)
{
	const struct token *function;
	const char *start;

	if (papi_infix_take(parser, "("))
		return parse_nested(parser, parse_expression) ?: take_closing(parser);
	if (!parser->is_extended)
		return parser->parse_operand(parser);
	if (papi_infix_take(parser, "-"))
		return parse_nested(parser, parse_factor) ?:
			       parser->append_operator(parser, FORMULA_NEGATE);
	start = parser->next;
	function = take_any(parser, functions);
	if (function && papi_infix_take(parser, "("))
		return parse_arguments(parser, function->op);
	/* Without a parenthesis, "min" is the name of an event. */
	parser->next = start;
	return parser->parse_operand(parser);
}

/* Parse one or more of @rule, with left-associative @operators between them. */
static const char *parse_chain(struct infix_parser *parser, rule_fn *rule,
			       const struct token *operators)
{
	const char *problem = rule(parser);
	const struct token *token;

	while (!problem && (token = take_any(parser, operators)))
		problem = rule(parser) ?: parser->append_operator(parser, token->op);
	return problem;
}

static const char *parse_product(struct infix_parser *parser)
{
	return parse_chain(parser, parse_factor, products);
}

static const char *parse_sum(struct infix_parser *parser)
{
	return parse_chain(parser, parse_product, sums);
}

static const char *parse_comparison(struct infix_parser *parser)
{
	const char *problem = parse_sum(parser);
	const struct token *token = problem ? NULL : take_any(parser, comparisons);

	return token ? parse_sum(parser) ?: parser->append_operator(parser, token->op) : problem;
}

static const char *parse_expression(struct infix_parser *parser)
{
	const char *problem;

	if (!parser->is_extended)
		return parse_sum(parser);
	problem = parse_comparison(parser);
	if (problem || !papi_infix_take(parser, "if"))
		return problem;
	problem = parse_comparison(parser);
	if (!problem && !papi_infix_take(parser, "else"))
		return "the formula has an \"if\" without an \"else\"";
	problem = problem ?: parse_nested(parser, parse_expression);
	return problem ?: parser->append_operator(parser, FORMULA_SELECT);
}

const char *papi_infix_parse(struct infix_parser *parser)
{
	const char *problem;

	parser->next += strspn(parser->next, INFIX_BLANKS);
	if (!*parser->next)
		return "the formula is empty";
	problem = parse_expression(parser);
	if (!problem && *parser->next == ')')
		return "the formula lacks an opening parenthesis";
	return problem;
}
