/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding the user-mode callers of a sample. */
#ifndef PAPI_RECORD_UNWIND_H
#define PAPI_RECORD_UNWIND_H

#include "process.h"

/* This leaves room for the kernel's frames in a recording's stack. */
#define MAX_USER_FRAMES (MAX_STACK_DEPTH / 2)

struct user_stack {
	/* The interrupted instruction, and then the call instructions from the inside out. */
	struct site *sites[MAX_USER_FRAMES];
	size_t depth;
	enum stack_end end;
};

void unwind(struct process *process, const PAPIX_record_t *sample, enum unwinding unwinding,
	    struct user_stack *stack);

#endif
