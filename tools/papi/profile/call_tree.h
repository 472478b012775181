/* SPDX-License-Identifier: BSD-3-Clause */
/* The stacks of one event by function instead of address, and the outputs that are made of them. */
#ifndef PAPI_PROFILE_CALL_TREE_H
#define PAPI_PROFILE_CALL_TREE_H

#include "stacks.h"

/* A function, as it is reached through one chain of callers. */
struct call {
	struct call *caller; /* NULL for an outermost function */
	const struct sampled_function *function;
	uint32_t id; /* its position in the tree, which is after that of its caller */
	struct tally self, total; /* without and with its callees; both can be 0 */
};

struct call_tree {
	const struct sampled_code *code;
	struct key_counts calls; /* the data are calls */
};

void build_call_tree(struct call_tree *tree, const struct sampled_code *code,
		     const struct stacks *stacks, int event, bool omits_inlined);
void free_call_tree(struct call_tree *tree);

static inline size_t count_calls(const struct call_tree *tree)
{
	return tree->calls.nr_entries;
}

static inline struct call *call_at(const struct call_tree *tree, size_t id)
{
	return tree->calls.entries[id]->data;
}

/* In call_tables.c: add each function's total to @profile, and the tables of totals and paths. */
void add_call_tables(json_t *profile, const struct call_tree *tree);
/* Add the tables of the callers and callees of the functions that match @glob. Exits if none does. */
void add_neighbour_tables(json_t *profile, const struct call_tree *tree, const char *glob);

/* In folded.c: print a line for each stack, with its estimate if @weighs, or else its samples. */
void print_folded(FILE *stream, const struct call_tree *tree, bool weighs);

/* In flame_graph.c: return what page_flame_graph() draws. */
json_t *describe_flame_graph(const struct call_tree *tree, double estimate);

#endif
