/* SPDX-License-Identifier: BSD-3-Clause */
/* A benchmark is a list of loops. */
#ifndef PAPI_CAT_BENCHMARK_H
#define PAPI_CAT_BENCHMARK_H

#include "config.h"
#include "loop.h"

struct benchmark {
	const char *name; /* as its flag */
	const char *suffix; /* of its files */
	const char *title;
	const char *unit; /* of work */
	const char *size_name; /* NULL if its loops have no size */
	bool sweeps_cache;
	enum side side; /* of the caches that it sweeps */
	bool portable; /* runs without an encoder */

	int (*nr_loops)(const struct config *config);
	/* Fill in the zeroed @loop. */
	void (*build)(const struct config *config, int index, struct loop *loop);
};

extern const struct benchmark branch_benchmark, read_benchmark, write_benchmark, icache_benchmark,
	flops_benchmark, vector_benchmark, instruction_benchmark;

#define NR_BENCHMARKS 7
extern const struct benchmark *const benchmarks[NR_BENCHMARKS];

/* Its index, or -1. */
int find_benchmark(const char *name);
/* Take out of @chosen those that cannot run here, saying why. Returns how many these are. */
int drop_impossible_benchmarks(const struct config *config, bool chosen[NR_BENCHMARKS]);
bool any_chosen(const bool chosen[NR_BENCHMARKS]);
/* Only those run in several threads. */
bool sweeps_data(const struct benchmark *benchmark);

/* A loop of @length independent instructions. */
void build_fp_loop(const struct config *config, struct loop *loop, enum fp_kind kind,
		   enum precision precision, enum width width, int length);

#endif
