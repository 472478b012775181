// SPDX-License-Identifier: BSD-3-Clause
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "events/formula.h"

#define HZ 2000000000LL
#define NR_TERMS 4
#define ROUNDS 20000

static long long infix(const char *text, long long n0, long long n1)
{
	const long long terms[] = { n0, n1 };
	struct formula formula;

	assert_null(papi_formula_from_infix(&formula, text, 2));
	return papi_formula_evaluate(&formula, terms, HZ);
}

static void assert_prints(const struct formula *formula, const char *expected)
{
	char text[256];

	papi_formula_print(formula, text, sizeof(text));
	assert_string_equal(text, expected);
}

static void assert_says(const char *problem, const char *words)
{
	if (!problem || !strstr(problem, words))
		fail_msg("expected \"%s\", got \"%s\"", words, problem ?: "no complaint");
}

static void repeat(char *text, const char *piece, int times)
{
	text += strlen(text);
	while (times--)
		text = stpcpy(text, piece);
}

static void infix_has_precedence_and_associates_left(void **state)
{
	(void)state;
	assert_int_equal(infix("10-4-3", 0, 0), 3);
	assert_int_equal(infix("100/10/5", 0, 0), 2);
	assert_int_equal(infix("2+3*4", 0, 0), 14);
	assert_int_equal(infix(" ( n0 + N1 ) * 4 ", 2, 3), 20);
	assert_int_equal(infix("N0*#/N1", 3, 1000), 6000000);
}

static void only_the_result_is_truncated(void **state)
{
	(void)state;
	assert_int_equal(infix("N0/N1*100", 1, 8), 12);
	assert_int_equal(infix("(0-N0)/N1", 7, 2), -3);
	for (int divisor = 1; divisor < 500; divisor++)
		assert_int_equal(infix("N0/N1*N1", 1, divisor), 1);
}

static void division_by_zero_gives_zero(void **state)
{
	(void)state;
	assert_int_equal(infix("N0/N1", 5, 0), 0);
	assert_int_equal(infix("7+N0/(N1-N1)", 5, 3), 7);
}

static void large_counts_stay_exact(void **state)
{
	(void)state;
	assert_int_equal(infix("N0+N1", 1LL << 62, 1), (1LL << 62) + 1);
	assert_int_equal(infix("N0*N1/N1", 1LL << 40, 1LL << 40), 1LL << 40);
	assert_int_equal(infix("9223372036854775807-N0", 1, 0), LLONG_MAX - 1);
}

static void results_out_of_range_saturate(void **state)
{
	(void)state;
	assert_int_equal(infix("N0+N1", LLONG_MAX, 1), LLONG_MAX);
	assert_int_equal(infix("0-N0*N1", LLONG_MAX, 3), LLONG_MIN);
	assert_int_equal(infix("N0/N1", LLONG_MIN, -1), LLONG_MAX);
	assert_int_equal(infix("N0*4-N0*3", 1LL << 62, 0), 1LL << 62);
}

static bool as_sum(const char *text, long long *weights)
{
	struct formula formula;

	assert_null(papi_formula_from_infix(&formula, text, 2));
	return papi_formula_as_sum(&formula, weights, HZ);
}

static void only_sums_of_multiples_have_weights(void **state)
{
	long long weights[FORMULA_MAX_TERMS];

	assert_true(as_sum("(N0-N1)*(1+3)-2*N1+N0", weights));
	assert_true(weights[0] == 5 && weights[1] == -6 && weights[2] == 0);
	assert_false(as_sum("N0*N1", weights) || as_sum("N0+1", weights) ||
		     as_sum("N0/2", weights) || as_sum("7", weights));
	assert_false(as_sum("N0*4000000000*4000000000", weights));
}

static void postfix_needs_no_final_bar(void **state)
{
	struct formula formula;

	(void)state;
	assert_null(papi_formula_from_postfix(&formula, "n0| N1 |4|*|+|#|/", 2));
	assert_prints(&formula, "N0|N1|4|*|+|#|/|");
	assert_true(formula.divides);
}

static void bad_formulas_name_their_fault(void **state)
{
	struct formula f;

	(void)state;
	assert_says(papi_formula_from_infix(&f, " ", 2), "empty");
	assert_says(papi_formula_from_infix(&f, "N0+", 2), "lacks an operand");
	assert_says(papi_formula_from_infix(&f, "-N0", 2), "lacks an operand");
	assert_says(papi_formula_from_infix(&f, "N0 N1", 2), "lacks an operator");
	assert_says(papi_formula_from_infix(&f, "(N0", 2), "closing parenthesis");
	assert_says(papi_formula_from_infix(&f, "N0)", 2), "opening parenthesis");
	assert_says(papi_formula_from_infix(&f, "N2", 2), "not listed");
	assert_says(papi_formula_from_infix(&f, "N0*1.5", 2), "integers");
	assert_says(papi_formula_from_infix(&f, "9223372036854775808", 2), "63 bits");
	assert_says(papi_formula_from_postfix(&f, "|", 2), "empty");
	assert_says(papi_formula_from_postfix(&f, "N0|+|", 2), "two operands");
	assert_says(papi_formula_from_postfix(&f, "N0|N1|", 2), "lacks an operator");
	assert_says(papi_formula_from_postfix(&f, "N0|x|+|", 2), "lacks an operand");
}

static void limits_are_where_they_are_stated(void **state)
{
	char text[512] = "";
	struct formula formula;

	(void)state;
	/* The deepest stack there can be, in both kinds of arithmetic. */
	repeat(text, "1+(", 31);
	repeat(text, "1", 1);
	repeat(text, ")", 31);
	assert_int_equal(infix(text, 0, 0), 32);
	text[1] = '/';
	assert_int_equal(infix(text, 0, 0), 0);
	repeat(text, "+1", 1);
	assert_says(papi_formula_from_infix(&formula, text, 0), "more than 64");

	text[0] = '\0';
	repeat(text, "(", 33);
	repeat(text, "7", 1);
	repeat(text, ")", 32);
	assert_int_equal(infix(text + 1, 0, 0), 7);
	repeat(text, ")", 1);
	assert_says(papi_formula_from_infix(&formula, text, 0), "32 deep");
}

static void print_cuts_to_size(void **state)
{
	struct formula formula;
	char text[8] = "xxxxxxx";

	(void)state;
	assert_null(papi_formula_from_infix(&formula, "N0+12345", 1));
	papi_formula_print(&formula, text, 0);
	assert_string_equal(text, "xxxxxxx");
	papi_formula_print(&formula, text, 6);
	assert_memory_equal(text, "N0|12\0x", 8);
}

static void compose_substitutes_until_full(void **state)
{
	struct formula outer, parts[2];

	(void)state;
	assert_null(papi_formula_from_infix(&outer, "N1-2*N0", 2));
	assert_null(papi_formula_from_infix(&parts[0], "N0+N1", 3));
	assert_null(papi_formula_from_infix(&parts[1], "N2/4", 3));
	assert_null(papi_formula_compose(&outer, &outer, parts));
	assert_prints(&outer, "N2|4|/|2|N0|N1|+|*|-|");
	assert_true(outer.divides);

	assert_null(papi_formula_from_infix(&outer, "N0+N0", 1));
	for (int i = 0; i < 4; i++)
		assert_null(papi_formula_compose(parts, &outer, parts));
	assert_says(papi_formula_compose(parts, &outer, parts), "more than 64");
}

/* Three levels of operands below 20 keep these far from overflow. */
struct ratio {
	long long above, below;
};

static struct ratio combine(char op, struct ratio a, struct ratio b)
{
	if (op == '*')
		return (struct ratio){ a.above * b.above, a.below * b.below };
	if (op == '/' && !b.above)
		return (struct ratio){ 0, 1 };
	if (op == '/')
		return (struct ratio){ a.above * b.below, a.below * b.above };
	if (op == '-')
		b.above = -b.above;
	return (struct ratio){ a.above * b.below + b.above * a.below, a.below * b.below };
}

/* Write a random tree with only the parentheses that it needs, and return its value. */
static struct ratio write_tree(FILE *out, unsigned int *seed, const long long *terms, int levels,
			       int min_precedence)
{
	int choice = rand_r(seed) % 4, precedence = choice / 2;
	struct ratio left, right;

	if (!levels || rand_r(seed) % 5 == 0) {
		bool is_term = rand_r(seed) % 2;

		fprintf(out, "%s%d", is_term ? "N" : "", choice);
		return (struct ratio){ is_term ? terms[choice] : choice, 1 };
	}
	fputs(precedence < min_precedence ? "(" : "", out);
	left = write_tree(out, seed, terms, levels - 1, precedence);
	fputc("+-*/"[choice], out);
	right = write_tree(out, seed, terms, levels - 1, precedence + 1);
	fputs(precedence < min_precedence ? ")" : "", out);
	return combine("+-*/"[choice], left, right);
}

static void random_trees_match_rational_arithmetic(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		char text[256], printed[256];
		FILE *out = fmemopen(text, sizeof(text), "w");
		struct formula formula, reread;
		long long terms[NR_TERMS];
		struct ratio value;

		for (int i = 0; i < NR_TERMS; i++)
			terms[i] = rand_r(&seed) % 20;
		value = write_tree(out, &seed, terms, 3, 0);
		fclose(out);

		assert_null(papi_formula_from_infix(&formula, text, NR_TERMS));
		papi_formula_print(&formula, printed, sizeof(printed));
		assert_null(papi_formula_from_postfix(&reread, printed, NR_TERMS));
		if (papi_formula_evaluate(&formula, terms, HZ) != value.above / value.below ||
		    papi_formula_evaluate(&reread, terms, HZ) != value.above / value.below)
			fail_msg("round %d: %s is not %lld", round, text,
				 value.above / value.below);
	}
}

static void whatever_parses_survives_a_round_trip(void **state)
{
	static const char *const pieces[] = { "N0", "N1", "N", "7", "99999999999", "#", "+",   "-",
					      "*",  "/",  "(", ")", "|",	   " ", "\xff" };
	const long long terms[] = { LLONG_MAX, LLONG_MIN };
	unsigned int seed = 2;
	int accepted = 0;

	(void)state;
	for (int round = 0; round < 10 * ROUNDS; round++) {
		char text[256] = "", printed[256];
		struct formula formula, reread;

		for (int i = rand_r(&seed) % 9; i >= 0; i--)
			repeat(text, pieces[rand_r(&seed) % (sizeof(pieces) / sizeof(*pieces))], 1);
		if (round % 2 ? papi_formula_from_infix(&formula, text, 2) :
				papi_formula_from_postfix(&formula, text, 2))
			continue;
		accepted++;
		papi_formula_print(&formula, printed, sizeof(printed));
		assert_null(papi_formula_from_postfix(&reread, printed, 2));
		assert_int_equal(papi_formula_evaluate(&formula, terms, HZ),
				 papi_formula_evaluate(&reread, terms, HZ));
	}
	assert_in_range(accepted, 1000, 5 * ROUNDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(infix_has_precedence_and_associates_left),
		cmocka_unit_test(only_the_result_is_truncated),
		cmocka_unit_test(division_by_zero_gives_zero),
		cmocka_unit_test(large_counts_stay_exact),
		cmocka_unit_test(results_out_of_range_saturate),
		cmocka_unit_test(only_sums_of_multiples_have_weights),
		cmocka_unit_test(postfix_needs_no_final_bar),
		cmocka_unit_test(bad_formulas_name_their_fault),
		cmocka_unit_test(limits_are_where_they_are_stated),
		cmocka_unit_test(print_cuts_to_size),
		cmocka_unit_test(compose_substitutes_until_full),
		cmocka_unit_test(random_trees_match_rational_arithmetic),
		cmocka_unit_test(whatever_parses_survives_a_round_trip),
	};

	return cmocka_run_group_tests_name("formula", tests, NULL, NULL);
}
