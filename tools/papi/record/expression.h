/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The DWARF expressions of unwind tables, as in PLT entries, signal frames and functions that
 * realign their stack. libdw decodes them, but has no public call that evaluates one.
 */
#ifndef PAPI_RECORD_EXPRESSION_H
#define PAPI_RECORD_EXPRESSION_H

#include <elfutils/libdw.h>

#include "registers.h"

/*
 * Returns false if the expression needs a register or a word that is not known, or an operation
 * that compilers do not use in unwind tables. @cfa is NULL while the CFA itself is computed.
 */
bool evaluate(const Dwarf_Op *ops, size_t nr_ops, const struct registers *registers,
	      const struct stack_copy *stack, const uint64_t *cfa, uint64_t *result);

#endif
