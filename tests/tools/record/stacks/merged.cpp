// SPDX-License-Identifier: BSD-3-Clause
/* Compiled twice, so that two compilation units describe the one copy of shared() that is linked. */
extern "C" void leaf(long faults);

static inline __attribute__((always_inline)) void inner(long faults)
{
	leaf(faults);
	asm volatile("" ::: "memory");
}

inline __attribute__((noipa)) void shared(long faults)
{
	inner(faults);
}

int CALLER()
{
	shared(5);
	return 0;
}
