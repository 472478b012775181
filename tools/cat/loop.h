/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A loop is a loop of generated code. What it does is tallied as it is
 * written, so the code and what is known of it have one source.
 */
#ifndef PAPI_CAT_LOOP_H
#define PAPI_CAT_LOOP_H

#include "encoder.h"

#define SERIES_SIZE 64
/* Enough for any loop but those of the instruction cache. */
#define SMALL_CODE_SIZE 32768

/* One row of a benchmark. */
struct point {
	char series[SERIES_SIZE];
	long long size; /* in the benchmark's own terms */
	double known[NR_QUANTITIES]; /* for each unit of work; NAN if it cannot be foretold */
};

struct loop {
	struct point point;
	double units; /* of work, in each iteration */
	long iterations; /* that are measured */
	long warm_up; /* iterations that come before */

	void *(*run)(void *pointer, long iterations, long store_distance);
	void *pointer; /* carries on from run to run */
	long store_distance;
	void *data;
	size_t data_size;

	const struct encoder *encoder;
	enum width width;
	uint8_t *code;
	size_t code_size;
	size_t start, position; /* offsets in the code */
	double frequency; /* of the iterations that come by the position */
};

/* A branch whose target is yet to come. */
struct pending_branch {
	enum branch branch;
	size_t position;
	double taken;
};

/* Zeroed and aligned to a page. The pointer starts there. */
void *allocate_data(struct loop *loop, size_t size);

/* In this order. Only what stands between begin_loop() and finish_code() is tallied. */
void begin_code(struct loop *loop, const struct encoder *encoder, enum width width, size_t size);
void begin_loop(struct loop *loop);
void end_loop(struct loop *loop);
void finish_code(struct loop *loop, double units);

void emit(struct loop *loop, enum op op, int times);
void emit_fp(struct loop *loop, struct fp_instruction instruction);
/* @taken is the share of its own runs in which it is taken. */
struct pending_branch emit_branch(struct loop *loop, enum branch branch, double taken);
/* Make the position the target of @pending. */
void resolve_branch(struct loop *loop, struct pending_branch pending);

void run_loop(struct loop *loop, long iterations);
void release_loop(struct loop *loop);

#endif
