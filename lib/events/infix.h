/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The grammar of formulas, for derived events and for metrics. The parser turns infix text into
 * steps in postfix order. Its caller parses the operands, and stores the steps.
 */
#ifndef PAPI_EVENTS_INFIX_H
#define PAPI_EVENTS_INFIX_H

#include <stdbool.h>

#define INFIX_BLANKS " \t\r\n"
#define INFIX_MAX_NESTING 32
/*
 * At each level of nesting at most six operands wait for their operators, as in
 * "min(a, b if c < d + e * (...".
 */
#define INFIX_MAX_STACK (6 * (INFIX_MAX_NESTING + 1) + 1)

enum formula_op {
	/* Steps that push an operand. The last three occur only in metrics. */
	FORMULA_TERM, /* the count of the event at the position @operand */
	FORMULA_NUMBER,
	FORMULA_HZ,
	FORMULA_REAL, /* @operand has the bits of a double */
	FORMULA_SECONDS,
	FORMULA_VARIABLE,

	/* Operators, which replace the top two operands by one. */
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	/* From here on, only in metrics. */
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_LESS,
	FORMULA_AT_MOST,
	FORMULA_GREATER,
	FORMULA_AT_LEAST,
	FORMULA_EQUAL,
	FORMULA_UNEQUAL,

	FORMULA_NEGATE, /* takes one operand */
	FORMULA_SELECT, /* takes three: "A if B else C" */
	FORMULA_ASSIGN, /* moves the top operand to the variable number @operand */
};

struct formula_step {
	enum formula_op op;
	long long operand;
};

/* The functions that return text give NULL on success, and else a static error message. */
struct infix_parser {
	const char *next;
	/*
	 * Allow signs, min(), max(), comparisons and conditions. Derived events cannot have those,
	 * because programs read their formulas in upstream PAPI's postfix notation.
	 */
	bool is_extended;
	/* Consume the operand at @next, which is no blank, and append its step. */
	const char *(*parse_operand)(struct infix_parser *parser);
	const char *(*append_operator)(struct infix_parser *parser, enum formula_op op);
	int nesting;
};

/* Parse one expression, and leave @parser->next at the first character after it that is no blank. */
const char *papi_infix_parse(struct infix_parser *parser);

/* Skip blanks, and consume @token if it comes next. A word must not go on after @token. */
bool papi_infix_take(struct infix_parser *parser, const char *token);

static inline bool papi_is_word_character(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_';
}

#endif
