// SPDX-License-Identifier: BSD-3-Clause
#include <stdlib.h>

#include "loops.h"

#ifdef __x86_64__

/* The turns are in %rdi, and the data is in %rsi. A loop begins a cache line. */
#define LOOP(name, before, turn, after)                                                     \
	loop_fn name;                                                                       \
	__asm__(".pushsection .text; .balign 64; .globl " #name "; .type " #name            \
		", @function\n" #name ": " before "\n1: " turn "\ndec %rdi; jnz 1b\n" after \
		"\nret; .size " #name ", . - " #name "; .popsection")

#define SSE " %xmm1, %xmm0"
#define AVX_128 " %xmm2, %xmm1, %xmm0"
#define AVX_256 " %ymm2, %ymm1, %ymm0"

#define FP_LOOPS(X)                                \
	X(addss, SSE, FP_ADD, false, 1)            \
	X(subsd, SSE, FP_ADD, true, 1)             \
	X(addpd, SSE, FP_ADD, true, 2)             \
	X(vsubps, AVX_256, FP_ADD, false, 8)       \
	X(mulsd, SSE, FP_MULTIPLY, true, 1)        \
	X(mulps, SSE, FP_MULTIPLY, false, 4)       \
	X(vmulpd, AVX_256, FP_MULTIPLY, true, 4)   \
	X(vdivss, AVX_128, FP_DIVIDE, false, 1)    \
	X(divpd, SSE, FP_DIVIDE, true, 2)          \
	X(sqrtps, SSE, FP_SQRT, false, 4)          \
	X(vfmadd231sd, AVX_128, FP_FMA, true, 1)   \
	X(vfnmadd132ps, AVX_128, FP_FMA, false, 4) \
	X(vfmsub213pd, AVX_256, FP_FMA, true, 4)   \
	X(vfmadd231ps, AVX_256, FP_FMA, false, 8)

/* The move and the exclusive or are not arithmetic, and must not count. */
#define DEFINE_FP_LOOP(name, operands, ...) \
	LOOP(loop_of_##name, "vzeroall",    \
	     #name operands "; movaps %xmm1, %xmm3; xorps %xmm4, %xmm4", "vzeroupper");
#define LIST_FP_LOOP(name, operands, ...) { #name, loop_of_##name, __VA_ARGS__ },

FP_LOOPS(DEFINE_FP_LOOP)
const struct fp_loop fp_loops[] = { FP_LOOPS(LIST_FP_LOOP){} };

LOOP(load_and_store, "",
     "movb (%rsi), %al; add 8(%rsi), %rax; vmovups (%rsi), %ymm0; lea 8(%rsi), %rcx\n"
     "mov %eax, 16(%rsi); vmovups %ymm0, 32(%rsi)",
     "vzeroupper");
LOOP(increment, "", "incq (%rsi)", "");
LOOP(multiply_add, "vzeroall",
     ".rept 2; .irp sum, 0, 1, 2, 3, 4, 5, 6, 7; vfmadd231pd %ymm8, %ymm9, %ymm\\sum; .endr; .endr",
     "vzeroupper");
LOOP(stream, "vzeroall",
     "vfmadd231pd (%rsi), %ymm8, %ymm0; vfmadd231pd 32(%rsi), %ymm8, %ymm1; add $64, %rsi",
     "vzeroupper");
/* The sign of a linear congruential generator, which starts from the time-stamp counter. */
LOOP(branch_at_random, "rdtsc; movabs $6364136223846793005, %rcx",
     "imul %rcx, %rax; inc %rax; js 2f; nop; 2:", "");
LOOP(read_segment_limit, "mov %ss, %ecx", "lsl %ecx, %eax", "");
/* An imprecise sample has the address of the nop, where the emulator takes its interrupts. */
LOOP(chase, "mov (%rsi), %rax", "nop; .globl chase_load; chase_load: mov (%rax), %rax",
     "mov %rax, (%rsi)");
LOOP(sweep, "mov (%rsi), %rax; mov 8(%rsi), %rcx; mov 16(%rsi), %rdx; add %rcx, %rdx",
     ".globl sweep_store; sweep_store: mov %rdi, 8(%rax)\n"
     "add $64, %rax; cmp %rdx, %rax; cmove %rcx, %rax",
     "mov %rax, (%rsi)");

struct chain chain_create(size_t size)
{
	char *lines = aligned_alloc(LINE_SIZE, size);

	if (!lines)
		abort();
	for (size_t offset = 0; offset < size; offset += LINE_SIZE)
		*(void **)(lines + offset) = lines + (offset + LINE_SIZE) % size;
	return (struct chain){ lines, lines, size };
}

void chain_destroy(struct chain *chain)
{
	free(chain->lines);
}

#endif
