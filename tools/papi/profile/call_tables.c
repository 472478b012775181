// SPDX-License-Identifier: BSD-3-Clause
/*
 * The tables that need call stacks: totals, paths, callers and callees. A sample counts once in a
 * row, however often recursion puts that row's function on the sample's stack.
 */
#include <fnmatch.h>

#include "call_tree.h"
#include "document.h"
#include "text.h"
#include "tool.h"

/* The callers that a row of the table of paths names. */
#define PATH_LENGTH 4

/* The samples of one function, in an array by the functions' positions. */
struct sum {
	struct tally tally;
	const struct call *last; /* whose samples were added last */
};

static void add_once(struct sum *sums, const struct sampled_function *function,
		     const struct call *innermost)
{
	struct sum *sum = &sums[function->position];

	if (sum->last != innermost)
		add_tally(&sum->tally, innermost->self);
	sum->last = innermost;
}

static json_t *add_function_row(json_t *rows, const struct sampled_function *function,
				struct tally tally)
{
	json_t *row = add_row(rows);

	add_samples(row, tally);
	copy_member(row, function->row, "function");
	copy_member(row, function->row, "object");
	copy_member(row, function->row, "inlined_into");
	return row;
}

/* Frees @sums. */
static void add_sums_table(json_t *profile, const char *key, const struct sampled_code *code,
			   struct sum *sums)
{
	json_t *rows = add_table(profile, key);
	double all = number_in(profile, "estimate");

	for (size_t i = 0; i < code->nr_functions; i++) {
		const struct sampled_function *function = code->functions[i];

		if (sums[i].tally.samples)
			json_object_set_new(
				add_function_row(rows, function, sums[i].tally), "self",
				json_real(share_of(number_in(function->row, "estimate"), all)));
	}
	sort_table(profile, key);
	free(sums);
}

static void add_totals(json_t *profile, const struct call_tree *tree)
{
	const struct sampled_code *code = tree->code;
	struct sum *totals = allocate(code->nr_functions, sizeof(*totals));
	double all = number_in(profile, "estimate");

	for (size_t i = 0; i < count_calls(tree); i++) {
		const struct call *innermost = call_at(tree, i);

		for (const struct call *call = innermost; call && innermost->self.samples;
		     call = call->caller)
			add_once(totals, call->function, innermost);
	}
	for (size_t i = 0; i < code->nr_functions; i++) {
		json_object_set_new(code->functions[i]->row, "total",
				    json_real(share_of(totals[i].tally.estimate, all)));
	}
	add_sums_table(profile, "totals", code, totals);
}

/* Returns @call, or the nearest of its callers that was not inlined. */
static const struct call *skip_inlined(const struct call *call)
{
	while (call && call->function->is_inlined)
		call = call->caller;
	return call;
}

/* Returns a new text such as "solve < step < main". */
static char *name_callers(const struct call *call)
{
	char *text = NULL;

	for (int i = 0; i < PATH_LENGTH && (call = skip_inlined(call->caller)); i++) {
		char *name = frame_name(call->function), *before = text;

		text = format_text("%s%s%s", before ?: "", before ? " < " : "", name);
		free(before);
		free(name);
	}
	return text;
}

static void add_paths(json_t *profile, const struct call_tree *tree)
{
	json_t *rows = add_table(profile, "paths"), *keys = json_object();

	for (size_t i = 0; i < count_calls(tree); i++) {
		const struct call *innermost = call_at(tree, i), *call = skip_inlined(innermost);
		char *callers, *key;
		json_t *row;

		if (!innermost->self.samples)
			continue;
		callers = name_callers(call);
		key = format_text("%u %s", call->function->position, callers ?: "");
		row = json_object_get(keys, key);
		if (!row) {
			row = add_function_row(rows, call->function, (struct tally){ 0 });
			json_object_set_new(row, "called_from", json_text(callers));
			json_object_set_nocheck(keys, key, row);
		}
		add_samples(row, innermost->self);
		free(callers);
		free(key);
	}
	sort_table(profile, "paths");
	json_decref(keys);
}

void add_call_tables(json_t *profile, const struct call_tree *tree)
{
	add_totals(profile, tree);
	add_paths(profile, tree);
}

/* Returns a new array, by position. Names can have a * or a [, so an equal name comes first. */
static bool *match_functions(const struct sampled_code *code, const char *glob)
{
	bool *matches = allocate(code->nr_functions, sizeof(*matches)), has_equal = false;

	for (size_t i = 0; i < code->nr_functions; i++) {
		char *name = frame_name(code->functions[i]);

		matches[i] = !strcmp(glob, name) ||
			     !strcmp(glob, text_in(code->functions[i]->row, "function"));
		has_equal |= matches[i];
		free(name);
	}
	for (size_t i = 0; !has_equal && i < code->nr_functions; i++)
		matches[i] = !fnmatch(glob, text_in(code->functions[i]->row, "function"), 0);
	return matches;
}

void add_neighbour_tables(json_t *profile, const struct call_tree *tree, const char *glob)
{
	const struct sampled_code *code = tree->code;
	struct sum *callers = allocate(code->nr_functions, sizeof(*callers));
	struct sum *callees = allocate(code->nr_functions, sizeof(*callees));
	struct sum *matched = allocate(code->nr_functions, sizeof(*matched));
	bool *matches = match_functions(code, glob);

	for (size_t i = 0; i < count_calls(tree); i++) {
		const struct call *innermost = call_at(tree, i), *callee = NULL;

		for (const struct call *call = innermost; call && innermost->self.samples;
		     callee = call, call = call->caller) {
			if (!matches[call->function->position])
				continue;
			add_once(matched, call->function, innermost);
			if (call->caller)
				add_once(callers, call->caller->function, innermost);
			if (callee)
				add_once(callees, callee->function, innermost);
		}
	}
	free(matches);
	add_sums_table(profile, "matches", code, matched);
	add_sums_table(profile, "callers", code, callers);
	add_sums_table(profile, "callees", code, callees);
	if (!json_array_size(json_object_get(profile, "matches")))
		exit_with_text(
			"no stack has a function '%s'; a part of a name needs stars, as in '*solve*'",
			glob);
}
