// SPDX-License-Identifier: BSD-3-Clause
#include "spin.h"

#if defined(__x86_64__)
#define SPIN_LOOP "1: dec %rdi; jnz 1b; ret\n"
#elif defined(__i386__)
#define SPIN_LOOP "mov 4(%esp), %eax; 1: dec %eax; jnz 1b; ret\n"
#elif defined(__arm__)
#define SPIN_LOOP ".arm; 1: subs r0, r0, #1; bne 1b; bx lr; .thumb\n"
#elif defined(__powerpc64__)
#define SPIN_LOOP "1: addic. 3, 3, -1; bne 1b; blr\n"
#elif defined(__aarch64__)
#define SPIN_LOOP "1: subs x0, x0, 1; b.ne 1b; ret\n"
#else
#error "write the loop for this architecture"
#endif

__asm__(".pushsection .text\n.balign 64\n.globl spin, spin_begin, spin_end\n.type spin, %function\n"
	"spin: spin_begin:\n" SPIN_LOOP "spin_end:\n.size spin, . - spin\n.popsection\n");

bool is_in_spin(uintptr_t address)
{
	return address >= (uintptr_t)spin_begin && address < (uintptr_t)spin_end;
}
