/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The seven benchmarks of the counter analysis toolkit (docs/cat.md). A benchmark is a numbered
 * list of benchmark loops (loop.h), which are built one at a time.
 */
#ifndef PAPI_CAT_BENCHMARK_H
#define PAPI_CAT_BENCHMARK_H

#include "config.h"
#include "loop.h"

struct benchmark {
	const char *name; /* also its option, as in "cat_collect -dcr" */
	const char *suffix; /* of the names of its result files */
	const char *title; /* for the progress bar and the plots */
	const char *unit; /* the unit of work that counts are divided by, such as "iteration" */
	const char *size_name; /* what point.size means, such as "bytes"; NULL if unused */
	bool sweeps_cache; /* its working set grows through the caches; see sweep.h */
	enum side side; /* whether the sweep is of the data or the instruction caches */
	bool portable; /* has a version in C, for architectures without an encoder */

	int (*nr_loops)(const struct config *config);
	/* Generate the loop with this @index in @loop, which the caller has zeroed. */
	void (*build)(const struct config *config, int index, struct loop *loop);
};

extern const struct benchmark branch_benchmark, read_benchmark, write_benchmark, icache_benchmark,
	flops_benchmark, vector_benchmark, instruction_benchmark;

#define NR_BENCHMARKS 7
extern const struct benchmark *const benchmarks[NR_BENCHMARKS];

/* Returns the index in benchmarks[] of the benchmark called @name, or -1. */
int find_benchmark(const char *name);
/*
 * Clear the entries of @chosen whose benchmarks cannot run on this machine, with a warning for
 * each. Returns the number of entries cleared.
 */
int drop_impossible_benchmarks(const struct config *config, bool chosen[NR_BENCHMARKS]);
bool any_chosen(const bool chosen[NR_BENCHMARKS]);
/* True for the data-cache benchmarks, the only ones that can run in several threads. */
bool sweeps_data(const struct benchmark *benchmark);

/*
 * Build a loop of @length floating-point instructions of one kind. The instructions write six
 * registers in turn, so that neighbours do not depend on each other.
 */
void build_fp_loop(const struct config *config, struct loop *loop, enum fp_kind kind,
		   enum precision precision, enum width width, int length);

#endif
