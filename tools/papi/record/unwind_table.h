/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The rules by which a frame leads to its caller, from a file's .eh_frame or .debug_frame. The CFA,
 * or canonical frame address, is the value that the stack pointer has in the caller.
 */
#ifndef PAPI_RECORD_UNWIND_TABLE_H
#define PAPI_RECORD_UNWIND_TABLE_H

#include <elfutils/libdw.h>

#include "profile/elf_file.h"
#include "registers.h"

/* Where a frame keeps a register of its caller's. */
struct register_rule {
	int number;
	int64_t offset; /* without @ops: the register is saved at the CFA plus this */
	Dwarf_Op *ops; /* else an expression for that address */
	size_t nr_ops;
	bool is_value; /* the expression gives the register's value, and not an address */
};

struct frame_rule {
	enum {
		RULE_NONE, /* the code has no unwind information */
		RULE_OUTERMOST, /* the code has no caller */
		RULE_CALL,
		RULE_SIGNAL, /* the "caller" was interrupted, so its address is not a return address */
	} kind;
	/* The frame keeps the caller's frame pointer and the return address in a linked pair. */
	bool has_frame_record;
	int64_t record_offset; /* of that pair from the CFA */

	int cfa_register; /* without @cfa_ops: the CFA is this register plus @cfa_offset */
	int64_t cfa_offset;
	Dwarf_Op *cfa_ops;
	size_t nr_cfa_ops;

	/* The registers that the frame has saved. The others have the caller's values. */
	const struct register_rule *saved;
	size_t nr_saved;
};

/*
 * Read the tables of @file, whose last name is @name, into memory. They take over the file's Elf,
 * and last until papi exits. The caller still calls close_elf_file().
 */
struct unwind_table *take_unwind_table(struct elf_file *file, const char *name);

/* Returns the rule at the link-time @address. It is computed anew, and is never freed. */
const struct frame_rule *compute_rule(const struct unwind_table *table, uint64_t address);

#endif
