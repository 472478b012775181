/* SPDX-License-Identifier: BSD-3-Clause */
/* What the topics of the benchmark share. bench.c has the table of topics. */
#ifndef PAPI_BENCH_BENCH_H
#define PAPI_BENCH_BENCH_H

#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#ifdef KPAPI
#include <papi_ext.h>
#endif

#include "ticks.h"

#define LOOPS 5

/* Ends the topic if @result is an error; returns @result otherwise. */
int check(int result, const char *what);
#define CHECK(call) check(call, #call)

/* Print a row. @name is a printf format. */
void report(double cost, const char *name, ...) __attribute__((format(printf, 2, 3)));

/*
 * Report the cost of @call: the best of LOOPS loops of @turns calls, each loop preceded by the
 * statement @before. One checked call comes first, which also warms the path up.
 */
#define BENCH_AFTER(before, turns, call, ...)                \
	do {                                                 \
		unsigned long long best = -1ULL;             \
                                                             \
		CHECK(call);                                 \
		for (int loop = 0; loop < LOOPS; loop++) {   \
			unsigned long long cost;             \
                                                             \
			before;                              \
			cost = ticks();                      \
			for (int turn = turns; turn; turn--) \
				(void)(call);                \
			cost = ticks() - cost;               \
			best = cost < best ? cost : best;    \
		}                                            \
		report((double)best / (turns), __VA_ARGS__); \
	} while (0)

#define BENCH(turns, call, ...) BENCH_AFTER((void)0, turns, call, __VA_ARGS__)

extern long long values[32];

/* Twelve hardware events. The first four are the kernel's generic ones, and so exist everywhere. */
extern const char *const events[12];
/* The task clock and page faults. */
extern const char *const software_events[2];

/* An empty set of the cpu component. */
int new_set(void);
/* Add @count of @names to @set. Returns @set. */
int fill_set(int set, const char *const *names, int count);
/* A set of the first @count events[]. */
int build_set(int count);
int build_multiplexed_set(void);
int drop_set(int set);

/* Call @function in a child process, and return whether it came back. */
bool in_new_process(void (*function)(const void *argument), const void *argument);

/* fork(), with a child that does not outlive a topic that fails. */
pid_t start_child(void);
/* A child process that sleeps until end_child(). */
pid_t start_sleeper(void);
void end_child(pid_t child);

void ignore_overflow(int set, void *address, long long vector, void *context);

/* The topics. Each runs in a process of its own. */
void bench_first_start(void);
void bench_profiler_start(void);
void bench_reads(void);
void bench_mixed_reads(void);
void bench_starts(void);
void bench_context_switch(void);
void bench_overflows(void);
void bench_timers(void);
void bench_regions(void);
void bench_clocked_regions(void);
void bench_first_calls(void);
void bench_kinds(void);
void bench_calls(void);
void bench_software_start(void);
void bench_software(void);

#endif
