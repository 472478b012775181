// SPDX-License-Identifier: BSD-3-Clause
/*
 * Asking libdw for the rule at an address, and putting it in a form that is quick to apply. libdw's
 * own unwinder, dwfl_getthread_frames(), interprets the table again for each frame of each sample.
 * It also guesses where a table is missing, so that a cut stack could not be told from a whole one.
 */
#include <dwarf.h>

#include "tool.h"
#include "unwind_table.h"

/* The dynamic linker's entry code is shorter than this, and often has no unwind information. */
#define ENTRY_CODE_SIZE 128

struct unwind_table {
	Elf *elf;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame; /* either may be NULL */
	uint64_t linker_entry; /* 0 unless the file is the dynamic linker */
	uint64_t plt_start, plt_size;
};

struct unwind_table *take_unwind_table(struct elf_file *file, const char *name)
{
	struct unwind_table *table = allocate(1, sizeof(*table));
	GElf_Shdr section, usual;
	GElf_Ehdr header;

	table->elf = file->elf;
	table->eh_frame = dwarf_getcfi_elf(table->elf);
	/* libdw reads all debug sections along with this one, so it must be worth their memory. */
	if (find_section(table->elf, ".debug_frame", &section) &&
	    (!find_section(table->elf, ".eh_frame", &usual) || section.sh_size > usual.sh_size)) {
		table->dwarf = dwarf_begin_elf(table->elf, DWARF_C_READ, NULL);
		table->debug_frame = dwarf_getcfi(table->dwarf);
	}
	if (find_section(table->elf, ".plt", &section)) {
		table->plt_start = section.sh_addr;
		table->plt_size = section.sh_size;
	}
	if (!strncmp(name, "ld-", 3) && gelf_getehdr(table->elf, &header))
		table->linker_entry = header.e_entry;
	elf_cntl(table->elf, ELF_C_FDDONE);
	file->elf = NULL;
	return table;
}

static Dwarf_Op *copy_ops(const Dwarf_Op *ops, size_t nr_ops)
{
	return memcpy(allocate(nr_ops, sizeof(*ops)), ops, nr_ops * sizeof(*ops));
}

/* For a word at the CFA plus an offset, libdw gives one or two operations. */
static struct register_rule convert_register(int number, const Dwarf_Op *ops, size_t nr_ops)
{
	struct register_rule rule = { .number = number };
	uint8_t last = ops[nr_ops - 1].atom;

	if (ops->atom == DW_OP_call_frame_cfa &&
	    (nr_ops == 1 || (nr_ops == 2 && last == DW_OP_plus_uconst))) {
		rule.offset = nr_ops == 2 ? (int64_t)ops[1].number : 0;
		return rule;
	}
	rule.ops = copy_ops(ops, nr_ops);
	rule.nr_ops = nr_ops;
	rule.is_value = last == DW_OP_stack_value || last == DW_OP_regx;
	return rule;
}

/*
 * A register without a rule keeps its value, as in the compilers' own unwinders. libdw calls it
 * undefined unless the ABI preserves it, and has the wrong number for rbx in that list.
 */
static void convert_registers(Dwarf_Frame *frame, struct frame_rule *rule)
{
	struct register_rule saved[PAPIX_NR_REGISTERS];

	for (int number = 0; number <= REGISTER_RETURN; number++) {
		Dwarf_Op room[3], *ops;
		size_t nr_ops;

		if (dwarf_frame_register(frame, number, room, &ops, &nr_ops))
			rule->kind = RULE_NONE;
		else if (nr_ops && number != PAPIX_REGISTER_SP)
			saved[rule->nr_saved++] = convert_register(number, ops, nr_ops);
		else if (ops && number == REGISTER_RETURN && rule->kind != RULE_NONE)
			rule->kind = RULE_OUTERMOST;
	}
	rule->saved = memcpy(allocate(rule->nr_saved, sizeof(*saved)), saved,
			     rule->nr_saved * sizeof(*saved));
}

/*
 * On x86-64, a function that has set up a frame pointer computes the CFA from it. On arm64, tables
 * use the stack pointer all the same, and the saved pair is the only sign.
 */
static void find_frame_record(struct frame_rule *rule)
{
	const struct register_rule *fp = NULL, *ret = NULL;

	for (const struct register_rule *saved = rule->saved; saved < rule->saved + rule->nr_saved;
	     saved++) {
		if (!saved->ops && saved->number == REGISTER_FP)
			fp = saved;
		if (!saved->ops && saved->number == REGISTER_RETURN)
			ret = saved;
	}
	if (!fp || !ret || rule->cfa_ops || (uint64_t)ret->offset - fp->offset != WORD_SIZE)
		return;
	rule->has_frame_record = IS_ARM64 || rule->cfa_register == REGISTER_FP;
	rule->record_offset = fp->offset;
}

static void convert_frame(Dwarf_Frame *frame, struct frame_rule *rule)
{
	bool is_signal = false;
	size_t nr_ops;
	Dwarf_Op *ops;

	if (dwarf_frame_info(frame, NULL, NULL, &is_signal) != REGISTER_RETURN ||
	    dwarf_frame_cfa(frame, &ops, &nr_ops) || !nr_ops)
		return;
	rule->kind = is_signal ? RULE_SIGNAL : RULE_CALL;
	if (nr_ops == 1 && ops->atom == DW_OP_bregx && ops->number < PAPIX_NR_REGISTERS) {
		rule->cfa_register = (int)ops->number;
		rule->cfa_offset = (int64_t)ops->number2;
	} else {
		rule->cfa_ops = copy_ops(ops, nr_ops);
		rule->nr_cfa_ops = nr_ops;
	}
	convert_registers(frame, rule);
	find_frame_record(rule);
}

const struct frame_rule *compute_rule(const struct unwind_table *table, uint64_t address)
{
	struct frame_rule *rule = allocate(1, sizeof(*rule));
	Dwarf_Frame *frame;

	if (!dwarf_cfi_addrframe(table->eh_frame, address, &frame) ||
	    !dwarf_cfi_addrframe(table->debug_frame, address, &frame)) {
		convert_frame(frame, rule);
		free(frame);
	} else if (table->linker_entry && address - table->linker_entry < ENTRY_CODE_SIZE) {
		rule->kind = RULE_OUTERMOST;
	} else if (IS_ARM64 && address - table->plt_start < table->plt_size) {
		/* arm64's linkers describe no PLT entry. One only jumps, and has no frame. */
		rule->kind = RULE_CALL;
		rule->cfa_register = PAPIX_REGISTER_SP;
	}
	return rule;
}
