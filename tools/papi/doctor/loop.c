// SPDX-License-Identifier: BSD-3-Clause
/* The check "loop", which decides the exit status: count a loop of known length, and compare. */
#include "doctor.h"
#include "events.h"
#include "table.h"

#define ITERATIONS 1000000LL
/* Real processors count a few instructions too many at each interrupt. */
#define TOLERANCE (ITERATIONS / 100)
#define ATTEMPTS 3

#if defined(__x86_64__) || defined(__i386__)
#define LOOP_BODY "dec %0; jnz 1b"
#elif defined(__aarch64__) || defined(__arm__)
#define LOOP_BODY "subs %0, %0, #1; bne 1b"
#elif defined(__powerpc__)
#define LOOP_BODY "addic. %0, %0, -1; bne 1b"
#endif

#ifdef LOOP_BODY
#define INSTRUCTIONS (2 * ITERATIONS)
#define MOST_INSTRUCTIONS INSTRUCTIONS

static void spin(unsigned long iterations)
{
	__asm__ volatile("1: " LOOP_BODY : "+r"(iterations) : : "cc");
}
#else
/* Without assembly for this processor, the loop's length is known only within a range. */
#define INSTRUCTIONS (2 * ITERATIONS)
#define MOST_INSTRUCTIONS (8 * ITERATIONS)

static void spin(unsigned long iterations)
{
	while (iterations--)
		__asm__ volatile("nop");
}
#endif

static int __attribute__((noinline))
count_iterations(int set, unsigned long iterations, long long *count)
{
	int err = PAPI_start(set);

	spin(iterations);
	return err ?: PAPI_stop(set, count);
}

static bool is_right(long long count)
{
	return count >= INSTRUCTIONS - TOLERANCE && count <= MOST_INSTRUCTIONS + TOLERANCE;
}

/*
 * Set *@count to the difference between a long and a short loop, which cancels the library's own
 * instructions.
 */
static int count_loop(int set, long long *count)
{
	long long overhead = 0;
	int err = PAPI_add_event(set, PAPI_TOT_INS) ?: count_iterations(set, 1, count);

	for (int attempt = 0; !err && attempt < ATTEMPTS; attempt++) {
		err = count_iterations(set, 1, &overhead) ?:
			      count_iterations(set, ITERATIONS + 1, count);
		*count -= overhead;
		if (*count == INSTRUCTIONS)
			break;
	}
	return err;
}

static bool software_counts(void)
{
	int set = create_set(NULL, 0);
	long long time = 0;
	bool counts = !PAPI_add_named_event(set, "perf::TASK-CLOCK") &&
		      !count_iterations(set, ITERATIONS, &time) && time > 0;

	destroy_set(set);
	return counts;
}

void diagnose_loop(struct diagnosis *diagnosis)
{
	char expected[COUNT_TEXT_SIZE], counted[COUNT_TEXT_SIZE];
	int set = create_set(NULL, 0);
	long long count = 0;

	format_count(expected, INSTRUCTIONS);
	if (count_loop(set, &count)) {
		add_finding(diagnosis, VERDICT_FAIL, "cannot-count",
			    "PAPI_TOT_INS cannot be counted: %s", PAPIX_last_error());
	} else if (!is_right(count)) {
		add_finding(diagnosis, VERDICT_FAIL, "wrong-count",
			    "a loop of %s instructions counts as %s", expected,
			    format_count(counted, count));
		add_fix(diagnosis,
			"see whether an event file redefines the preset: papi_avail -e PAPI_TOT_INS");
		add_fix(diagnosis,
			"if no file does, a hypervisor or the firmware exposes counters that do not work");
	} else {
		diagnosis->hardware_works = true;
		add_finding(diagnosis, VERDICT_OK, "ok", "a loop of %s instructions counts as %s",
			    expected, format_count(counted, count));
	}
	destroy_set(set);
	diagnosis->software_works = software_counts();
}
