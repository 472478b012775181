// SPDX-License-Identifier: BSD-3-Clause
/*
 * The SDK evaluates a derived counter, but does not say whether two of its values can be subtracted.
 * This file finds that out from the counter's expression, which has numbers, names of counters,
 * + - * /, parentheses, and the functions reduce(X, OPERATION, ...), select(X, ...) and
 * accumulate(X, ...). Whatever is not understood counts as a quotient, which is never subtracted.
 */
#include <string.h>

#include "catalog.h"

#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."
#define MAX_DEPTH 32

struct parser {
	const struct rocp_catalog *catalog;
	struct rocp_event *event;
	const char *next;
	int depth; /* of parentheses, and of counters that are defined by others */
};

const struct rocp_counter_info *papi_rocp_look_up(const struct rocp_catalog *catalog,
						  const char *name, size_t length)
{
	for (size_t i = 0; i < catalog->nr_counters; i++) {
		const struct rocp_counter_info *counter = &catalog->counters[i];

		if (!strncmp(counter->name, name, length) && !counter->name[length])
			return counter;
	}
	return NULL;
}

/* Take @text if it comes next. */
static bool take(struct parser *parser, const char *text)
{
	parser->next += strspn(parser->next, " \t\n");
	if (strncmp(parser->next, text, strlen(text)) != 0)
		return false;
	parser->next += strlen(text);
	return true;
}

static enum rocp_kind parse_sum(struct parser *parser);

static enum rocp_kind kind_of(const struct parser *outer, const struct rocp_counter_info *counter)
{
	struct parser parser = { outer->catalog, outer->event, counter->expression, outer->depth };
	struct rocp_event *event = outer->event;
	enum rocp_kind kind;

	if (counter->flags & ROCP_COUNTER_IS_CONSTANT)
		return ROCP_CONSTANT;
	if (!counter->expression || !*counter->expression) {
		if (event->nr_inputs < MAX_INPUTS)
			event->inputs[event->nr_inputs++] = counter->id;
		return ROCP_ADDITIVE;
	}
	kind = parse_sum(&parser);
	take(&parser, "");
	return *parser.next ? ROCP_QUOTIENT : kind;
}

/* Skip a function's remaining arguments, which have no parentheses, and give its result's @kind. */
static enum rocp_kind end_call(struct parser *parser, enum rocp_kind kind)
{
	parser->next += strcspn(parser->next, "()");
	return take(parser, ")") ? kind : ROCP_QUOTIENT;
}

static enum rocp_kind parse_reduction(struct parser *parser)
{
	enum rocp_kind kind = parse_sum(parser);
	bool is_linear = take(parser, ",") && (take(parser, "sum") || take(parser, "avr"));

	return end_call(parser, is_linear || kind == ROCP_CONSTANT ? kind : ROCP_QUOTIENT);
}

static enum rocp_kind parse_factor(struct parser *parser)
{
	const struct rocp_counter_info *counter;
	const char *word;

	if (take(parser, "(") || take(parser, "select("))
		return end_call(parser, parse_sum(parser));
	if (take(parser, "reduce("))
		return parse_reduction(parser);
	/* The hardware sums a level over cycles, in a counter that has no name of its own. */
	if (take(parser, "accumulate("))
		return end_call(parser, ROCP_ADDITIVE);
	word = parser->next;
	parser->next += strspn(word, WORD);
	if (*word >= '0' && *word <= '9')
		return ROCP_CONSTANT;
	counter = papi_rocp_look_up(parser->catalog, word, parser->next - word);
	return counter ? kind_of(parser, counter) : ROCP_QUOTIENT;
}

static enum rocp_kind parse_product(struct parser *parser)
{
	enum rocp_kind kind = parse_factor(parser);

	for (;;) {
		bool divides = take(parser, "/");
		enum rocp_kind right;

		if (!divides && !take(parser, "*"))
			return kind;
		right = parse_factor(parser);
		if (right != ROCP_CONSTANT)
			kind = kind == ROCP_CONSTANT && !divides ? right : ROCP_QUOTIENT;
	}
}

static enum rocp_kind parse_sum(struct parser *parser)
{
	enum rocp_kind kind;

	if (parser->depth == MAX_DEPTH)
		return ROCP_QUOTIENT;
	parser->depth++;
	kind = parse_product(parser);
	while (take(parser, "+") || take(parser, "-")) {
		if (parse_product(parser) != kind)
			kind = ROCP_QUOTIENT;
	}
	parser->depth--;
	return kind;
}

void papi_rocp_analyse(const struct rocp_catalog *catalog, struct rocp_event *event)
{
	event->kind = kind_of(&(struct parser){ catalog, event, NULL, 0 }, event->counter);
}
