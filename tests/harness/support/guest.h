/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * For tests that run only in guests. They start as root, leave behind a helper
 * that stays root, and go on as the ordinary user alice.
 */
#ifndef PAPI_TEST_GUEST_H
#define PAPI_TEST_GUEST_H

#include <limits.h>

#include "check.h"

#define ALICE 1000
#define BOB 1001
#define PAPI_GROUP 900

/* Call first in main(). */
void become_alice(void);
void become(uid_t user);

/* Call @function in the helper, whose memory is as it was before become_alice(). */
long as_root(long (*function)(long argument), long argument);

/* Run a shell command there, and return its exit status. */
int root_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool on_device(void);
bool pmu_is(const char *name);
bool guest_is(const char *name);
bool has_icount(void);
int nr_cpus(void);
/* Take CPU 1 offline, or bring it online. Returns 0 on success. */
int switch_second_cpu(bool online);

/* Give alice @rights, or with perf lower the kernel's paranoia as far; and undo that. */
void allow(const char *rights);
int disallow(void **state);
#define privileged_test(function) cmocka_unit_test_setup_teardown(function, init_papi, disallow)

/*
 * Set the kernel's limit on overflows a second. With a @percent that is not 0, the kernel lowers the
 * limit if the interrupts take too long. The emulator can leave out timer ticks, so overflows that
 * must not be throttled need NO_SAMPLING_LIMIT.
 */
int set_sampling_limit(int rate, int percent);
#define DEFAULT_SAMPLING_LIMIT 100000
#define NO_SAMPLING_LIMIT 10000000

/* A perf user with pinned CPU-wide counters, which outrank any thread's. */
void rival_takes(int nr_counters);
void rival_leaves(void);
#define ALL_COUNTERS 8

/* What the first event of a stopped set counts from its start, over @turns, to its stop. */
long long measure(int set, unsigned long turns);

/*
 * The median of several such. A read that a context switch interrupts is made
 * again, and the instructions of that rare retry are rightly counted.
 */
long long usual_count(int set, unsigned long turns);

/* The instructions from one read to the next, the least of many. */
#define COST(read)                                                \
	({                                                        \
		long long least = LLONG_MAX, first[8], second[8]; \
                                                                  \
		for (int try = 0; try < 50; try++) {              \
			(void)read(first);                        \
			(void)read(second);                       \
			if (second[0] - first[0] < least)         \
				least = second[0] - first[0];     \
		}                                                 \
		least;                                            \
	})

/* From now on, any system call but exit_group kills the process. Use it in a child. */
void forbid_system_calls(void);

/* Another spelling of "instructions" for each @number, so that each takes a counter. */
const char *instructions_alias(int number);

/* A child that, each time it is told to, spins and then says so. */
struct worker {
	pid_t pid;
	int socket;
};

struct worker worker_start(void);
void worker_spin(const struct worker *worker, unsigned long turns);
void worker_exec(const struct worker *worker, const char *command);
void worker_finish(struct worker *worker);

#endif
