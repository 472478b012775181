// SPDX-License-Identifier: BSD-3-Clause
/* Joining a sample's user and kernel frames, and giving each distinct frame a number. */
#include "callers.h"
#include "kernel.h"
#include "unwind.h"
#include "writer.h"

static uint32_t add_frame(uint32_t caller, const struct site *site)
{
	static struct key_counts frames; /* by caller and site; a count is the frame's number */
	struct key_count *frame = count_key(&frames, pair_key(caller, site->id), 0);

	if (!frame->count)
		frame->count = write_frame(caller, site->object->index, site->address);
	return (uint32_t)frame->count;
}

static uint32_t add_user_frames(const struct user_stack *stack, size_t innermost)
{
	uint32_t caller = stack->end;

	for (size_t i = stack->depth; i > innermost; i--)
		caller = add_frame(caller, stack->sites[i - 1]);
	return caller;
}

/* Frames without a name become one, which also stands for the frames that were not asked for. */
static uint32_t add_kernel_frames(uint32_t caller, const PAPIX_record_t *sample,
				  const struct site *innermost)
{
	bool is_nameless = false;

	if (!sample->nr_kernel_frames && innermost->address)
		return add_frame(caller, kernel_site(0));
	for (size_t i = sample->nr_kernel_frames; i > 1; i--) {
		const struct site *site = kernel_site(sample->kernel_frames[i - 1] - 1);

		if (site->address || (!is_nameless && innermost->address))
			caller = add_frame(caller, site);
		is_nameless = !site->address;
	}
	return caller;
}

static bool is_same_function(const struct site *a, const struct site *b)
{
	const struct recorded_function *function;

	if (a == b || a->object != b->object)
		return a == b;
	function = symbol_at(a->object, a->address);
	return function && function == symbol_at(b->object, b->address);
}

/*
 * With PEBS, perf can give the sampled instruction's address with the later interrupt's stack
 * pointer. The chain begins where the interrupt was, and so shows whether the two fit together.
 */
static bool has_mixed_registers(struct process *process, const PAPIX_record_t *sample,
				const struct user_stack *stack)
{
	const struct site *interrupted;

	if (!stack->depth || !sample->nr_user_frames ||
	    sample->user_frames[0] == sample->registers[PAPIX_REGISTER_PC])
		return false;
	interrupted = site_at(process, sample->user_frames[0]);
	return !interrupted || !is_same_function(interrupted, stack->sites[0]);
}

uint32_t write_callers(struct process *process, const PAPIX_record_t *sample,
		       const struct site *site, enum unwinding unwinding)
{
	static struct user_stack stack;

	unwind(process, sample, unwinding, &stack);
	if (sample->flags & PAPIX_SAMPLE_KERNEL) {
		bool has_gap = (sample->flags & PAPIX_RECORD_FRAMES_CUT) && !sample->nr_user_frames;

		return add_kernel_frames(has_gap ? STACK_TOO_DEEP : add_user_frames(&stack, 0),
					 sample, site);
	}
	if (has_mixed_registers(process, sample, &stack))
		return STACK_LOST_TRACK;
	/*
	 * A precise sample's instruction ran some time before the registers were saved. By then its
	 * function may have called another, or have returned, which leaves its callers unknown.
	 */
	for (size_t i = 0; i < stack.depth; i++) {
		if (is_same_function(site, stack.sites[i]))
			return add_user_frames(&stack, i + 1);
	}
	return STACK_LOST_TRACK;
}
