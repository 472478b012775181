/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A benchmark loop: machine code that is generated at run time, and whose numbers of instructions,
 * branches, loads and so on are known. Each function that emits an instruction also adds it to
 * those numbers, so the code and its expected counts cannot disagree.
 */
#ifndef PAPI_CAT_LOOP_H
#define PAPI_CAT_LOOP_H

#include "encoder.h"

#define SERIES_SIZE 64
/* Enough code space for every loop except those of the instruction-cache benchmark. */
#define SMALL_CODE_SIZE 32768

/* The description of a loop. A point is one row of a result file, and one mark in a plot. */
struct point {
	char series[SERIES_SIZE]; /* a name shared by adjacent loops that differ only in size */
	long long size; /* in the unit that benchmark.size_name names */
	/* How much of each quantity one unit of work causes; NAN if that cannot be predicted. */
	double known[NR_QUANTITIES];
};

struct loop {
	struct point point;
	double units; /* units of work (benchmark.unit) in one iteration */
	long iterations; /* number of iterations to measure */
	long warm_up; /* number of iterations to run before measuring */

	void *(*run)(void *pointer, long iterations, long store_distance);
	void *pointer; /* argument and result of run(), so a pointer chase resumes where it ended */
	long store_distance; /* in bytes, from the pointer to where OP_STORE writes */
	void *data;
	size_t data_size;

	const struct encoder *encoder;
	enum width width;
	uint8_t *code;
	size_t code_size;
	size_t start, position; /* offsets in the code: the top of the loop; the next instruction */
	double frequency; /* how often per iteration the next instruction runs, on average */
};

/* A forward branch that has been emitted, but whose target is not yet known. */
struct pending_branch {
	enum branch branch;
	size_t position;
	double taken; /* how often per iteration the branch is taken, on average */
};

/* Give the loop a zeroed, page-aligned buffer, and set loop->pointer to its start. */
void *allocate_data(struct loop *loop, size_t size);

/*
 * Call these four in this order. Code emitted before begin_loop() runs once, and is left out of the
 * expected counts. finish_code() makes the code executable; @units is the work in one iteration.
 */
void begin_code(struct loop *loop, const struct encoder *encoder, enum width width, size_t size);
void begin_loop(struct loop *loop);
void end_loop(struct loop *loop);
void finish_code(struct loop *loop, double units);

void emit(struct loop *loop, enum op op, int times);
void emit_fp(struct loop *loop, struct fp_instruction instruction);
/* Emit a forward branch, which is taken in the fraction @taken of its executions. */
struct pending_branch emit_branch(struct loop *loop, enum branch branch, double taken);
/* Make the next instruction the target of the branch @pending. */
void resolve_branch(struct loop *loop, struct pending_branch pending);

void run_loop(struct loop *loop, long iterations);
void release_loop(struct loop *loop);

#endif
