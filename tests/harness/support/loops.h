/* SPDX-License-Identifier: BSD-3-Clause */
/* Loops whose arithmetic, memory accesses and branches are known. Only for x86-64. */
#ifndef PAPI_TEST_LOOPS_H
#define PAPI_TEST_LOOPS_H

#include <stdbool.h>
#include <stddef.h>

#define LINE_SIZE 64

/* Each loop runs for at least 1 turn. Those that need no memory ignore @data. */
typedef void loop_fn(unsigned long turns, void *data);

enum fp_operation {
	FP_ADD,
	FP_MULTIPLY,
	FP_DIVIDE,
	FP_SQRT,
	FP_FMA
};

/* A loop with one floating-point instruction in each turn. The list ends with a NULL @run. */
extern const struct fp_loop {
	const char *instruction;
	loop_fn *run;
	enum fp_operation operation;
	bool is_double;
	int elements;
} fp_loops[];

/* Each turn has three loads and two stores, of 1 to 32 bytes, in the line at @data. */
loop_fn load_and_store;
/* Each turn has one instruction that both loads and stores, in the line at @data. */
loop_fn increment;
/* Each turn has 16 independent multiply-adds of four doubles. */
loop_fn multiply_add;
#define MULTIPLY_ADD_FLOPS 128
/* Each turn has a branch that goes either way at random. */
loop_fn branch_at_random;
/* Each turn has an instruction that reads the kernel's table of segments. */
loop_fn read_segment_limit;

/* Cache lines that each point to the next, and the last to the first. */
struct chain {
	void *next; /* where the next turn goes on */
	char *lines;
	size_t size;
};

struct chain chain_create(size_t size);
void chain_destroy(struct chain *chain);

/* Each turn loads from the next line of the chain at @data, at the address chase_load. */
loop_fn chase;
extern const char chase_load[];
/* Each turn stores to the next line of that chain, at the address sweep_store. */
loop_fn sweep;
extern const char sweep_store[];

/* Each turn does a multiply-add of eight doubles on the next line at @data, which has enough. */
loop_fn stream;
#define STREAM_FLOPS 16

/* The size of the data cache at @level, from 1 to 3. PAPI must be initialised. */
size_t cache_size(int level);

/* Like papi_test(), on CPU 0. Each CPU has its own L1 and L2, and may be of its own type. */
#define pinned_test(function) \
	cmocka_unit_test_setup_teardown(function, init_on_cpu_0, shut_papi_down)
int init_on_cpu_0(void **state);

/*
 * Store what each event of a stopped set counts over @turns of @loop. That is the difference
 * between a longer and a shorter run, which cancels what the start and the stop add.
 */
void count_loop(int set, loop_fn *loop, unsigned long turns, void *data, long long *counts);

#endif
