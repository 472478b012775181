// SPDX-License-Identifier: BSD-3-Clause
/* Built several times, with another name for its busy function each time. */
#include "work.h"

void enter_library(struct work work);

static void __attribute__((noinline)) NAME(struct work work)
{
	WORK(work, 1);
}

void enter_library(struct work work)
{
	NAME(work);
}
