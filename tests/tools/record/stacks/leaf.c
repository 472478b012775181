// SPDX-License-Identifier: BSD-3-Clause
/* The innermost function of the Fortran and MPI programs. */
#include "../work.h"

void leaf(long faults);

void leaf(long faults)
{
	struct work work = { .amount = faults };

	WORK(work, 1);
}
