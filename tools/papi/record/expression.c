// SPDX-License-Identifier: BSD-3-Clause
/* A stack machine for the DWARF operations that occur in unwind tables. */
#include <dwarf.h>

#include "expression.h"

#define MAX_OPERANDS 16

/* For an operation that pushes a value and pops none. */
static bool load(const Dwarf_Op *op, const struct registers *registers, const uint64_t *cfa,
		 uint64_t *value)
{
	bool is_numbered = op->atom == DW_OP_bregx || op->atom == DW_OP_regx;
	uint64_t number = is_numbered ? op->number : (uint64_t)op->atom - DW_OP_breg0;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = op->atom - DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = op->number;
	else if (op->atom == DW_OP_call_frame_cfa && cfa)
		*value = *cfa;
	else if ((is_numbered || number < 32) && is_known(registers, number))
		*value = registers->values[number] + (is_numbered ? op->number2 : op->number);
	else
		return false;
	return true;
}

/* For an operation that pops two values and pushes one, which replaces *@left. */
static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

bool evaluate(const Dwarf_Op *ops, size_t nr_ops, const struct registers *registers,
	      const struct stack_copy *stack, const uint64_t *cfa, uint64_t *result)
{
	uint64_t operands[MAX_OPERANDS];
	size_t count = 0;

	for (const Dwarf_Op *op = ops; op < ops + nr_ops; op++) {
		if (count < MAX_OPERANDS && load(op, registers, cfa, &operands[count])) {
			count++;
		} else if (count && op->atom == DW_OP_plus_uconst) {
			operands[count - 1] += op->number;
		} else if (count && op->atom == DW_OP_deref) {
			if (!read_word(stack, operands[count - 1], &operands[count - 1]))
				return false;
		} else if ((count && op->atom == DW_OP_drop) ||
			   (count > 1 &&
			    combine(op->atom, &operands[count - 2], operands[count - 1]))) {
			count--;
		} else if (op->atom != DW_OP_stack_value) {
			return false;
		}
	}
	if (count)
		*result = operands[count - 1];
	return count;
}
