// SPDX-License-Identifier: BSD-3-Clause
#include <stdlib.h>

#include "check.h"
#include "loops.h"

#ifdef __x86_64__

#define MAX_EVENTS 16
#define RUNS 3

/* The turns are in %rdi, and the data is in %rsi. A loop fits into one cache line. */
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

	require(lines);
	for (size_t offset = 0; offset < size; offset += LINE_SIZE)
		*(void **)(lines + offset) = lines + (offset + LINE_SIZE) % size;
	return (struct chain){ lines, lines, size };
}

void chain_destroy(struct chain *chain)
{
	free(chain->lines);
}

size_t cache_size(int level)
{
	const PAPI_mh_cache_info_t *cache =
		PAPI_get_hardware_info()->mem_hierarchy.level[level - 1].cache;

	while (cache->type && !(cache->type & PAPI_MH_TYPE_DATA))
		cache++;
	require(cache->size > 0);
	return cache->size;
}

int init_on_cpu_0(void **state)
{
	run_on_cpu(0);
	return init_papi(state);
}

/* The least of several runs, because a read that a context switch interrupts is made again. */
static void count_run(int set, loop_fn *loop, unsigned long turns, void *data, long long *least)
{
	long long counts[MAX_EVENTS];

	for (int run = 0; run < RUNS; run++) {
		int started = PAPI_start(set), stopped;

		loop(turns, data);
		stopped = PAPI_stop(set, counts);
		assert_ok(started);
		assert_ok(stopped);
		for (int i = 0; i < PAPI_num_events(set); i++)
			least[i] = run && least[i] < counts[i] ? least[i] : counts[i];
	}
}

void count_loop(int set, loop_fn *loop, unsigned long turns, void *data, long long *counts)
{
	long long shorter[MAX_EVENTS] = { 0 };

	count_run(set, loop, turns + 1, data, counts);
	count_run(set, loop, 1, data, shorter);
	for (int i = 0; i < PAPI_num_events(set); i++)
		counts[i] -= shorter[i];
}

#endif
