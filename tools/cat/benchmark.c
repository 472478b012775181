// SPDX-License-Identifier: BSD-3-Clause
/* The table of benchmarks, and the choice of those that can run on this machine. */
#include "benchmark.h"
#include "sweep.h"
#include "tool.h"

const struct benchmark *const benchmarks[] = {
	&branch_benchmark, &read_benchmark,   &write_benchmark,	      &icache_benchmark,
	&flops_benchmark,  &vector_benchmark, &instruction_benchmark,
};

int find_benchmark(const char *name)
{
	for (int i = 0; i < NR_BENCHMARKS; i++)
		if (!strcmp(benchmarks[i]->name, name))
			return i;
	return -1;
}

static const char *why_impossible(const struct benchmark *benchmark, const struct config *config)
{
	if (!config->processor.encoder && !benchmark->portable)
		return "this benchmark exists only for x86-64 and arm64";
	return benchmark->sweeps_cache ? why_no_sweep(config, benchmark->side) : NULL;
}

int drop_impossible_benchmarks(const struct config *config, bool chosen[NR_BENCHMARKS])
{
	int dropped = 0;

	for (int i = 0; i < NR_BENCHMARKS; i++) {
		const char *why = chosen[i] ? why_impossible(benchmarks[i], config) : NULL;

		if (why) {
			warnx("the %s benchmark is left out: %s", benchmarks[i]->name, why);
			chosen[i] = false;
			dropped++;
		}
	}
	return dropped;
}

bool any_chosen(const bool chosen[NR_BENCHMARKS])
{
	return memchr(chosen, true, NR_BENCHMARKS);
}

bool sweeps_data(const struct benchmark *benchmark)
{
	return benchmark->sweeps_cache && benchmark->side == DATA_SIDE;
}
