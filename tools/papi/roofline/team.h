/* SPDX-License-Identifier: BSD-3-Clause */
/* Running short trials of the kernels on pinned threads, all at the same time. */
#ifndef PAPI_ROOFLINE_TEAM_H
#define PAPI_ROOFLINE_TEAM_H

#include "kernels.h"

struct trial {
	const struct instruction_set *set;
	bool is_stream;
	enum precision precision; /* of a compute kernel */
	enum pattern pattern; /* of a stream kernel */
	enum level level;

	/* The results. */
	double rate; /* FLOPs or bytes per second, of the whole team */
	double cpu_share; /* the part of the trial for which the threads had their CPUs */
};

struct area {
	char *start;
	size_t bytes;
};

struct worker {
	int cpu;
	struct area untouched; /* to be written first, which puts it on the CPU's NUMA node */
	struct area data[NR_LEVELS];

	double best_rate; /* a result: the highest that this worker alone has had in any trial */
};

/* Start a thread for each worker, and have all of them run each trial together. Exits on an error. */
void run_team(struct worker *workers, int nr_workers, struct trial *trials, int nr_trials);

/* Returns CLOCK_MONOTONIC in seconds. */
double seconds_now(void);

#endif
