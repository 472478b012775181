/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The distinct call stacks of all the recordings of a run, by address. In a recording without
 * stacks, each sampled address is a stack of one frame.
 */
#ifndef PAPI_PROFILE_STACKS_H
#define PAPI_PROFILE_STACKS_H

#include "code.h"

struct stack {
	const struct stack *caller; /* NULL for the outermost frame */
	const struct location *location; /* the innermost frame */
	uint32_t id; /* its position among the stacks, which is after that of its caller */
	enum stack_end end;
	struct tally tallies[]; /* for each event, the samples that have exactly this stack */
};

struct stacks {
	struct key_counts all; /* the data are stacks */
	size_t nr_events;
	enum unwinding unwinding;
	/* For each enum stack_end, the outermost frame CUT_FUNCTION; NULL for STACK_WHOLE. */
	struct stack *ends[FIRST_FRAME];
};

/* Call this after add_code_tables(). */
void start_stacks(struct stacks *stacks, struct sampled_code *code, size_t nr_events,
		  enum unwinding unwinding);
/* Returns the stack of @location below @caller, and adds it if it is new. */
struct stack *extend_stack(struct stacks *stacks, const struct stack *caller,
			   const struct location *location);
void free_stacks(struct stacks *stacks);

static inline size_t count_stacks(const struct stacks *stacks)
{
	return stacks->all.nr_entries;
}

static inline const struct stack *stack_at(const struct stacks *stacks, size_t id)
{
	return stacks->all.entries[id]->data;
}

/* Add to @profile how the stacks were made and how many samples of @event have a cut one. */
void describe_stacks(json_t *profile, const struct stacks *stacks, int event);
/* Give each function of a profile with several events its samples of each, and their ratios. */
void add_ratios(json_t *profile, const struct stacks *stacks, const struct sampled_code *code,
		int shown_event);

/* In pprof.c: write the file @path, or exit. */
void write_pprof(const char *path, const json_t *profile, const struct stacks *stacks,
		 int shown_event, bool omits_inlined);

#endif
