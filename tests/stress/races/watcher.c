// SPDX-License-Identifier: BSD-3-Clause
/* A bystander measures a known loop through the library. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "races.h"

#define NR_EVENTS 2
#define ROUNDS 40
/* The most instructions that two reads may add, with their retries and their system calls. */
#define MAX_EXCESS 2000
/* Between the library's clock and the scheduler's. */
#define CLOCK_SLACK_NS 500000

/* How often each excess over the loop's own count was seen. The commonest is the reads' own. */
struct excesses {
	long seen[MAX_EXCESS];
	long commonest, all;
};

static long long thread_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * The counter page's time leaves out the end of the last context switch. That can be
 * milliseconds here, if the other virtual CPU took its turn in the middle.
 */
static void watch_virtual_time(void)
{
	static long long last;
	struct answers *answers = &stage->answers[WATCH_VIRTUAL_TIME];
	long long before, time, after;

	nap(2);
	spin(300000);
	before = thread_time();
	time = PAPI_get_virt_nsec();
	after = thread_time();

	if (time <= last || time > after + CLOCK_SLACK_NS) {
		tally(answers->wrong);
		printf("# virtual time went from %lld to %lld, between %lld and %lld\n", last, time,
		       before, after);
	} else if (time < before - CLOCK_SLACK_NS) {
		tally(answers->disturbed);
	} else {
		tally(answers->exact);
	}
	last = time;
}

/* Returns whether it got exact counts. Not inlined, so that it is the same code every time. */
static __attribute__((noinline)) bool count_loop(int set, bool multiplexed, unsigned long turns,
						 long long *counts)
{
	double coverage[NR_EVENTS] = { 1, 1 };
	long long before[NR_EVENTS];
	bool is_exact = true;
	int first, second;

	first = PAPI_read(set, before);
	spin(turns);
	second = PAPI_read(set, counts);
	/* Coverage is since the start, and cannot come back to 1. */
	if (first || second || (multiplexed && PAPIX_get_coverage(set, coverage)))
		return false;
	for (int i = 0; i < NR_EVENTS; i++) {
		counts[i] -= before[i];
		is_exact &= coverage[i] == 1;
	}
	return is_exact;
}

static void judge(enum watch watch, const long long *counts, unsigned long turns,
		  struct excesses *excesses)
{
	long long excess = counts[0] - 2 * (long long)turns,
		  branches = counts[1] - (long long)turns;

	if (excess <= 0 || excess >= MAX_EXCESS || branches <= 0 || branches >= MAX_EXCESS) {
		tally(stage->answers[watch].wrong);
		printf("# watch %d: %lld instructions and %lld branches in %lu turns\n", watch,
		       counts[0], counts[1], turns);
		return;
	}
	excesses->all++;
	if (++excesses->seen[excess] > excesses->commonest)
		excesses->commonest++;
}

static void watch_set(enum watch watch, int set)
{
	struct answers *answers = &stage->answers[watch];
	struct excesses excesses = { 0 };
	long long counts[NR_EVENTS];

	for (int round = 0; round < ROUNDS; round++) {
		unsigned long turns = 100000 + below(400000);

		if (!count_loop(set, watch == WATCH_MULTIPLEXED, turns, counts)) {
			tally(answers->declined);
			break;
		}
		judge(watch, counts, turns, &excesses);
		if (watch == WATCH_PLAIN)
			watch_virtual_time();
		if (one_in(4))
			nap(10);
	}

	/* One answer alone would agree with itself. */
	if (excesses.commonest == 1)
		excesses.commonest = 0;
	answers->exact += excesses.commonest;
	answers->disturbed += excesses.all - excesses.commonest;
}

/* Pauses of about a parking's lifetime make some starts meet the worker that ends it. */
static void watch_parking(int set)
{
	long long counts[NR_EVENTS];

	for (int round = 0; round < ROUNDS / 4; round++) {
		unsigned long turns = 100000 + below(100000);
		struct excesses unused = { 0 };

		PAPI_stop(set, NULL);
		nap(16);
		if (PAPI_start(set))
			return;
		spin(turns);
		if (!PAPI_read(set, counts))
			judge(WATCH_PLAIN, counts, turns, &unused);
	}
}

static void take_turn(enum watch watch, const char *backend)
{
	int set = PAPI_NULL, events[NR_EVENTS] = { PAPI_TOT_INS, PAPI_BR_INS };

	setenv("PAPI_BACKEND", backend, true);
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	require(!PAPI_create_eventset(&set) && !PAPI_assign_eventset_component(set, 0));
	if (watch == WATCH_MULTIPLEXED)
		require(!PAPI_multiplex_init() && !PAPI_set_multiplex(set));

	for (int run = 0; run < 4 && (stage_is_open() || watch == WATCH_PERF); run++) {
		if ((!PAPI_num_events(set) && PAPI_add_events(set, events, NR_EVENTS)) ||
		    PAPI_start(set)) {
			tally(stage->answers[watch].declined);
			PAPI_cleanup_eventset(set);
			break;
		}
		watch_set(watch, set);
		if (watch == WATCH_PLAIN)
			watch_parking(set);
		PAPI_stop(set, NULL);
		nap(20);
	}
	PAPI_shutdown();
}

void watch_plain(void)
{
	take_turn(WATCH_PLAIN, "device");
}

void watch_multiplexed(void)
{
	take_turn(WATCH_MULTIPLEXED, "device");
}

/* The hook runs for every perf user, and so must do them no harm as it comes and goes. */
void watch_perf(void)
{
	take_turn(WATCH_PERF, "perf");
	nap(500);
}
