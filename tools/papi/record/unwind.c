// SPDX-License-Identifier: BSD-3-Clause
/*
 * The unwinder. A sample has the thread's registers, a copy of the top of its stack, and the chain
 * of return addresses that the kernel found by following frame pointers. Each step applies the rule
 * that the unwind tables have for the frame's code, and reads the return address from the copy.
 *
 * Beyond the copy, the chain takes over. By itself a chain cannot be trusted, because it silently
 * skips the caller of any function without a frame pointer. So it is followed only as long as the
 * rules say that each function has one. --frame-pointers differs from -g only in its small copy.
 *
 * A stack is whole only if it reaches code whose rule says that there is no caller.
 */
#include <sys/uio.h>

#include "expression.h"
#include "tool.h"
#include "unwind.h"
#include "unwind_table.h"

struct unwinder {
	struct registers registers; /* of the current frame */
	struct stack_copy copy;
	bool has_left_copy; /* a frame has had something beyond the copy's end */
	/* The rest of the chain. It is empty unless the frame pointer is where that rest begins. */
	const unsigned long long *chain, *chain_end;
	bool has_used_whole_chain;
};

static const struct register_rule frame_record[] = {
	{ .number = REGISTER_RETURN, .offset = -WORD_SIZE },
	{ .number = REGISTER_FP, .offset = -2 * WORD_SIZE },
};

/* JIT compilers register no tables that papi could read, and by convention keep frame pointers. */
static const struct frame_rule jit_rule = {
	.kind = RULE_CALL,
	.has_frame_record = true,
	.record_offset = -2 * WORD_SIZE,
	.cfa_register = REGISTER_FP,
	.cfa_offset = 2 * WORD_SIZE,
	.saved = frame_record,
	.nr_saved = 2,
};

/*
 * The exception are the trampolines of "python -X perf" on x86-64, which only align the stack. After
 * their call comes "add $8, %rsp; ret".
 */
static const unsigned char trampoline_end[] = { 0x48, 0x83, 0xc4, 0x08, 0xc3 };
static const struct frame_rule trampoline_rule = {
	.kind = RULE_CALL,
	.cfa_register = PAPIX_REGISTER_SP,
	.cfa_offset = 2 * WORD_SIZE,
	.saved = frame_record,
	.nr_saved = 1,
};

static const struct frame_rule no_rule = { .kind = RULE_NONE };

static const struct frame_rule *rule_for_anonymous_code(pid_t tid, uint64_t pc)
{
	unsigned char code[sizeof(trampoline_end)];
	struct iovec local = { code, sizeof(code) },
		     remote = { (void *)(uintptr_t)pc, sizeof(code) };

	if (IS_ARM64)
		return &jit_rule;
	if (process_vm_readv(tid, &local, 1, &remote, 1, 0) != sizeof(code))
		return &no_rule;
	return memcmp(code, trampoline_end, sizeof(code)) ? &jit_rule : &trampoline_rule;
}

static const struct frame_rule *rule_at(struct site *site, pid_t pid, uint64_t pc)
{
	const struct object *object = site->object;

	if (site->rule)
		return site->rule;
	if (object->unwind_table)
		site->rule = compute_rule(object->unwind_table, site->address);
	else
		site->rule = object->is_anonymous ? rule_for_anonymous_code(pid, pc) : &no_rule;
	return site->rule;
}

static bool find_cfa(const struct unwinder *unwinder, const struct frame_rule *rule, uint64_t *cfa)
{
	const struct registers *registers = &unwinder->registers;

	if (rule->cfa_ops)
		return evaluate(rule->cfa_ops, rule->nr_cfa_ops, registers, &unwinder->copy, NULL,
				cfa);
	*cfa = registers->values[rule->cfa_register] + rule->cfa_offset;
	return is_known(registers, rule->cfa_register);
}

/* Returns false if the caller's value of the register is not known. */
static bool restore(struct unwinder *unwinder, const struct register_rule *rule, uint64_t cfa,
		    uint64_t *value)
{
	const struct stack_copy *copy = &unwinder->copy;
	uint64_t address = cfa + rule->offset;

	if (rule->ops &&
	    !evaluate(rule->ops, rule->nr_ops, &unwinder->registers, copy, &cfa, &address))
		return false;
	if (rule->is_value) {
		*value = address;
		return true;
	}
	/* An epilogue has popped the register. Tables do not bother to say so. */
	if (address < copy->start && !rule->ops && rule->number != REGISTER_RETURN) {
		*value = unwinder->registers.values[rule->number];
		return is_known(&unwinder->registers, rule->number);
	}
	if (read_word(copy, address, value))
		return true;
	unwinder->has_left_copy |= address >= copy->start;
	return false;
}

static void set_register(struct registers *registers, int number, uint64_t value, bool is_valid)
{
	uint64_t bit = 1ULL << number;

	registers->values[number] = value;
	registers->known = is_valid ? registers->known | bit : registers->known & ~bit;
}

/* Keep the chain in step with a move to the frame @caller, and take its return address if needed. */
static void follow_chain(struct unwinder *unwinder, const struct frame_rule *rule,
			 struct registers *caller)
{
	const struct registers *callee = &unwinder->registers;
	uint64_t fp = callee->values[REGISTER_FP];
	bool is_fp_known = is_known(callee, REGISTER_FP);
	/* In a prologue or an epilogue, the frame pointer is not at the frame's own record. */
	bool is_at_record = rule->has_frame_record &&
			    (!is_fp_known || !is_known(caller, PAPIX_REGISTER_SP) ||
			     fp == caller->values[PAPIX_REGISTER_SP] + rule->record_offset);

	if (unwinder->chain == unwinder->chain_end)
		return;
	if (is_at_record) {
		if (!is_known(caller, REGISTER_RETURN))
			set_register(caller, REGISTER_RETURN, *unwinder->chain, true);
		unwinder->has_used_whole_chain = ++unwinder->chain == unwinder->chain_end;
	} else if (!is_fp_known || !is_known(caller, REGISTER_FP) ||
		   caller->values[REGISTER_FP] != fp) {
		unwinder->chain = unwinder->chain_end;
	}
}

/* Move to the caller's frame. Returns false if that cannot be found. */
static bool step(struct unwinder *unwinder, const struct frame_rule *rule)
{
	struct registers *callee = &unwinder->registers, caller = *callee;
	uint64_t cfa = 0, sp = callee->values[PAPIX_REGISTER_SP];
	bool has_cfa = find_cfa(unwinder, rule, &cfa);

	/* A caller's frame lies higher, unless a signal handler has a stack of its own. */
	if (has_cfa && is_known(callee, PAPIX_REGISTER_SP) && cfa < sp && rule->kind != RULE_SIGNAL)
		return false;
	for (size_t i = 0; i < rule->nr_saved; i++) {
		uint64_t value = 0;
		bool is_valid = has_cfa && restore(unwinder, &rule->saved[i], cfa, &value);

		set_register(&caller, rule->saved[i].number, value, is_valid);
	}
	set_register(&caller, PAPIX_REGISTER_SP, cfa, has_cfa);
	follow_chain(unwinder, rule, &caller);
	if (!is_known(&caller, REGISTER_RETURN))
		return false;
	caller.values[PAPIX_REGISTER_PC] = caller.values[REGISTER_RETURN] & CODE_ADDRESS_MASK;
	if (has_cfa && cfa == sp &&
	    caller.values[PAPIX_REGISTER_PC] == callee->values[PAPIX_REGISTER_PC])
		return false;
	/* The call has overwritten arm64's link register. */
	if (IS_ARM64)
		set_register(&caller, REGISTER_RETURN, 0, false);
	*callee = caller;
	return true;
}

static struct unwinder start_unwinder(const PAPIX_record_t *sample)
{
	struct unwinder unwinder = {
		.registers.known = (1ULL << PAPIX_NR_REGISTERS) - 1,
		.copy = { sample->registers[PAPIX_REGISTER_SP], sample->stack_size, sample->stack },
	};

	memcpy(unwinder.registers.values, sample->registers, sizeof(unwinder.registers.values));
	if (sample->nr_user_frames) {
		unwinder.chain = sample->user_frames + 1;
		unwinder.chain_end = sample->user_frames + sample->nr_user_frames;
	}
	return unwinder;
}

/* Would more of what the user has chosen to record have let the unwinder go on? */
static bool has_run_out(const struct unwinder *unwinder, const PAPIX_record_t *sample,
			enum unwinding unwinding)
{
	if (unwinding == UNWINDING_DWARF)
		return unwinder->has_left_copy;
	return unwinder->has_used_whole_chain && (sample->flags & PAPIX_RECORD_FRAMES_CUT);
}

void unwind(struct process *process, const PAPIX_record_t *sample, enum unwinding unwinding,
	    struct user_stack *stack)
{
	bool is_return_address = false;
	struct unwinder unwinder;

	stack->depth = 0;
	stack->end = STACK_LOST_TRACK;
	if (!sample->registers || (sample->flags & PAPIX_RECORD_32BIT))
		return;
	unwinder = start_unwinder(sample);
	while (stack->depth < MAX_USER_FRAMES) {
		uint64_t pc = unwinder.registers.values[PAPIX_REGISTER_PC];
		/* A return address can be in the next line, or after a function that never returns. */
		struct site *site = site_at(process, pc - is_return_address);
		const struct frame_rule *rule;

		if (!site)
			return;
		stack->sites[stack->depth++] = site;
		rule = rule_at(site, process->pid, pc);
		if (rule->kind == RULE_OUTERMOST)
			stack->end = STACK_WHOLE;
		if (rule->kind == RULE_OUTERMOST || rule->kind == RULE_NONE)
			return;
		if (!step(&unwinder, rule)) {
			if (has_run_out(&unwinder, sample, unwinding))
				stack->end = STACK_TOO_DEEP;
			return;
		}
		is_return_address = rule->kind != RULE_SIGNAL;
	}
	stack->end = STACK_TOO_DEEP;
}
