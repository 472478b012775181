// SPDX-License-Identifier: BSD-3-Clause
/* Comparing the events of one recording by function, as in misses for each instruction. */
#include "stacks.h"
#include "tool.h"

/* With fewer samples in its denominator, a ratio can be wrong by a factor of two. */
#define SAMPLES_FOR_A_RATIO 10

static json_t *describe_events(const struct tally *tallies, size_t nr_events, int shown_event)
{
	struct tally base = tallies[shown_event];
	json_t *events = json_array();

	for (size_t i = 0; i < nr_events; i++)
		json_array_append_new(
			events,
			json_pack("{sI sf so}", "samples", tallies[i].samples, "estimate",
				  tallies[i].estimate, "ratio",
				  base.samples >= SAMPLES_FOR_A_RATIO ?
					  json_real(share_of(tallies[i].estimate, base.estimate)) :
					  json_null()));
	return events;
}

void add_ratios(json_t *profile, const struct stacks *stacks, const struct sampled_code *code,
		int shown_event)
{
	struct tally(*by_function)[MAX_EVENTS] = allocate(code->nr_functions, sizeof(*by_function));
	struct tally all[MAX_EVENTS] = { 0 };

	for (size_t i = 0; i < count_stacks(stacks); i++) {
		const struct stack *stack = stack_at(stacks, i);
		struct tally *tallies = by_function[stack->location->levels[0].function->position];

		for (size_t event = 0; event < stacks->nr_events; event++) {
			add_tally(&tallies[event], stack->tallies[event]);
			add_tally(&all[event], stack->tallies[event]);
		}
	}
	for (size_t i = 0; i < code->nr_sampled; i++)
		json_object_set_new(
			code->functions[i]->row, "by_event",
			describe_events(by_function[i], stacks->nr_events, shown_event));
	json_object_set_new(profile, "by_event",
			    describe_events(all, stacks->nr_events, shown_event));
	free(by_function);
}
