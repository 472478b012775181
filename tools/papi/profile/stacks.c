// SPDX-License-Identifier: BSD-3-Clause
/* Merging the stacks of all recordings, and saying how many were cut short. */
#include "document.h"
#include "stacks.h"
#include "summary.h"
#include "tool.h"

/* The share of cut stacks, for one reason, from which the report gives a remedy. */
#define NOTABLE_SHARE 0.05

struct stack *extend_stack(struct stacks *stacks, const struct stack *caller,
			   const struct location *location)
{
	struct key_count *entry;
	struct stack *stack;

	/*
	 * The C library's start-up code rarely has frame pointers. It is no loss, so a chain of
	 * frame pointers is whole once it reaches the function that this code has called.
	 */
	if (stacks->unwinding == UNWINDING_FRAME_POINTERS &&
	    location->levels[0].function->starts_thread)
		caller = NULL;
	entry = count_key(&stacks->all, pair_key(caller ? caller->id + 1 : 0, location->id), 0);
	if (entry->data)
		return entry->data;
	stack = entry->data =
		allocate(1, sizeof(*stack) + stacks->nr_events * sizeof(struct tally));
	stack->caller = caller;
	stack->location = location;
	stack->id = count_stacks(stacks) - 1;
	stack->end = caller ? caller->end : STACK_WHOLE;
	return stack;
}

void start_stacks(struct stacks *stacks, struct sampled_code *code, size_t nr_events,
		  enum unwinding unwinding)
{
	struct sampled_function *cut =
		add_function(code, json_pack("{ss}", "function", CUT_FUNCTION));

	*stacks = (struct stacks){ .nr_events = nr_events, .unwinding = unwinding };
	for (int end = STACK_WHOLE + 1; end < FIRST_FRAME; end++) {
		struct location *location = new_location(code, 1);

		location->levels[0].function = cut;
		stacks->ends[end] = extend_stack(stacks, NULL, location);
		stacks->ends[end]->end = end;
	}
}

void free_stacks(struct stacks *stacks)
{
	for (int end = 0; end < FIRST_FRAME; end++) {
		if (stacks->ends[end])
			free((void *)stacks->ends[end]->location);
	}
	free_keys_and_data(&stacks->all);
}

static void warn_of_cuts(json_t *profile, double share, const char *why)
{
	if (share >= NOTABLE_SHARE)
		add_warning(profile,
			    "%.1f%% of the stacks are cut short, so the totals of their outer "
			    "callers are too low: %s",
			    100 * share, why);
}

void describe_stacks(json_t *profile, const struct stacks *stacks, int event)
{
	bool is_dwarf = stacks->unwinding == UNWINDING_DWARF;
	double all = number_in(profile, "estimate"), too_deep, lost_track;
	struct tally ends[FIRST_FRAME] = { 0 };

	for (size_t i = 0; i < count_stacks(stacks); i++)
		add_tally(&ends[stack_at(stacks, i)->end], stack_at(stacks, i)->tallies[event]);
	too_deep = share_of(ends[STACK_TOO_DEEP].estimate, all);
	lost_track = share_of(ends[STACK_LOST_TRACK].estimate, all);
	json_object_set_new(profile, "stacks",
			    json_pack("{ss sI sf sI sI}", "unwinding",
				      is_dwarf ? "dwarf" : "frame-pointers", "cut",
				      ends[STACK_TOO_DEEP].samples + ends[STACK_LOST_TRACK].samples,
				      "cut_share", too_deep + lost_track, "too_deep",
				      ends[STACK_TOO_DEEP].samples, "lost_track",
				      ends[STACK_LOST_TRACK].samples));
	warn_of_cuts(
		profile, too_deep,
		is_dwarf ?
			"they go beyond the copy of the stack; record with a larger --stack-size, or "
			"compile with -fno-omit-frame-pointer" :
			"they have more frames than kernel.perf_event_max_stack; record with -g");
	warn_of_cuts(profile, lost_track,
		     is_dwarf ? "they pass through code without unwind tables, which "
				"--function '" CUT_FUNCTION "' lists" :
				"they pass through code without frame pointers; compile with "
				"-fno-omit-frame-pointer, or record with -g");
}
