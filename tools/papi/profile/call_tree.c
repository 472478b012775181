// SPDX-License-Identifier: BSD-3-Clause
/* Building the tree of calls from the stacks. */
#include "call_tree.h"
#include "tool.h"

static struct call *callee_of(struct call_tree *tree, struct call *caller,
			      const struct sampled_function *function)
{
	struct key_count *entry = count_key(
		&tree->calls, pair_key(caller ? caller->id + 1 : 0, function->position), 0);
	struct call *call = entry->data;

	if (!call) {
		call = entry->data = allocate(1, sizeof(*call));
		*call = (struct call){ caller, function, .id = count_calls(tree) - 1 };
	}
	return call;
}

void build_call_tree(struct call_tree *tree, const struct sampled_code *code,
		     const struct stacks *stacks, int event, bool omits_inlined)
{
	struct call **call_of_stack = allocate(count_stacks(stacks), sizeof(struct call *));

	*tree = (struct call_tree){ .code = code };
	for (size_t i = 0; i < count_stacks(stacks); i++) {
		const struct stack *stack = stack_at(stacks, i);
		const struct location *location = stack->location;
		struct call *call = stack->caller ? call_of_stack[stack->caller->id] : NULL;

		call = callee_of(tree, call, location->levels[0].function);
		for (size_t level = 1; !omits_inlined && level < location->nr_levels; level++)
			call = callee_of(tree, call, location->levels[level].function);
		add_tally(&call->self, stack->tallies[event]);
		call_of_stack[i] = call;
	}
	for (size_t i = count_calls(tree); i--;) {
		struct call *call = call_at(tree, i);

		add_tally(&call->total, call->self);
		if (call->caller)
			add_tally(&call->caller->total, call->total);
	}
	free(call_of_stack);
}

void free_call_tree(struct call_tree *tree)
{
	free_keys_and_data(&tree->calls);
}
