// SPDX-License-Identifier: BSD-3-Clause
/* What a set must do with its counters: follow a thread, inherit, take turns, and keep groups. */
#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "here.h"

#define TURNS 2000000
#define LONG_TURNS 2200000000UL
#define NR_MOVES 200
#define NR_THREADS 4
#define MAX_EVENTS 64
/* The kernel changes a multiplexed set's counters every 1 to 10 ms. */
#define MULTIPLEX_MS 1500

/* The CPUs that the thread may use. They are listed beforehand, so that the search is not counted. */
static cpu_set_t allowed;
static int cpus[NR_MOVES], nr_cpus, nr_failed_moves;

static void spin_on_the_move(unsigned long turns)
{
	for (int i = 0; i < NR_MOVES; i++) {
		cpu_set_t next;

		spin(turns / NR_MOVES);
		CPU_ZERO(&next);
		CPU_SET(cpus[i % nr_cpus], &next);
		nr_failed_moves += !!sched_setaffinity(0, sizeof(next), &next);
		usleep(100);
	}
}

static void check_switches(void)
{
	const char *check = "PAPI_TOT_INS for each turn of a thread that sleeps and changes CPUs";

	if (sched_getaffinity(0, sizeof(allowed), &allowed)) {
		skip_check(check, "the thread's CPUs are unknown");
		return;
	}
	for (int cpu = 0; cpu < CPU_SETSIZE && nr_cpus < NR_MOVES; cpu++) {
		if (CPU_ISSET(cpu, &allowed))
			cpus[nr_cpus++] = cpu;
	}
	if (nr_cpus == 1) {
		skip_check(check, "the thread may use only one CPU");
		check = "PAPI_TOT_INS for each turn of a thread that sleeps";
	}
	expect_count(check, PAPI_TOT_INS, spin_on_the_move, 10 * TURNS, 1.998, 2.01);
	if (nr_failed_moves)
		skip_check("changes of CPUs", "sched_setaffinity() refused some");
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* Arm's counters have 32 bits, and x86's are reloaded at 2^31 or later. */
static void check_long_count(void)
{
	const char *check = "PAPI_TOT_INS for each turn, in a read beyond 2^32";
	int set = set_for(check, PAPI_TOT_INS), err;
	long long count;

	if (set == PAPI_NULL)
		return;
	err = PAPI_start(set);
	spin(LONG_TURNS);
	if (!has_failed(check, err ?: PAPI_read(set, &count)))
		expect_between(check, (double)count / LONG_TURNS, 1.998, 2.002);
	drop_set(set);
}

struct reading {
	int set, result;
	long long value;
};

static void *read_set(void *argument)
{
	struct reading *reading = argument;

	reading->result = PAPI_read(reading->set, &reading->value);
	return NULL;
}

/* With fast reads the owner reads the hardware counter itself, and others ask the kernel. */
static void check_reads_agree(void)
{
	const char *check = "another thread's read for each instruction of the owner's read";
	struct reading other = { .set = set_for(check, PAPI_TOT_INS), .result = PAPI_ESYS };
	pthread_t thread;
	long long own;
	int err;

	if (other.set == PAPI_NULL)
		return;
	err = PAPI_start(other.set);
	spin(10 * TURNS);
	if (!pthread_create(&thread, NULL, read_set, &other))
		pthread_join(thread, NULL);
	if (!has_failed(check, err ?: other.result ?: PAPI_read(other.set, &own)))
		expect_between(check, (double)other.value / (double)own, 0.999, 1);
	drop_set(other.set);
}

static void *spin_in_thread(void *unused)
{
	spin(5 * TURNS);
	return unused;
}

static void check_inheritance(void)
{
	const char *check = "PAPI_TOT_INS for each turn of threads that inherit the set";
	PAPI_option_t option = { .inherit = { set_for(check, PAPI_TOT_INS), PAPI_INHERIT_ALL } };
	int set = option.inherit.eventset, nr_threads = 0, err;
	pthread_t threads[NR_THREADS];
	long long count;

	if (set == PAPI_NULL)
		return;
	err = PAPI_set_opt(PAPI_INHERIT, &option) ?: PAPI_start(set);
	while (nr_threads < NR_THREADS &&
	       !pthread_create(&threads[nr_threads], NULL, spin_in_thread, NULL))
		nr_threads++;
	for (int i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	if (!has_failed(check, err ?: PAPI_stop(set, &count)))
		expect_between(check, (double)count / (5.0 * TURNS * nr_threads), 1.998, 2.01);
	drop_set(set);
}

/* Each @number gives another spelling of one event, and so takes another counter. */
static int instructions_code(int number, int *code)
{
	char name[] = "perf::instructions";

	for (char *letter = name + strlen("perf::"); number; letter++, number /= 2)
		*letter = (char)(number % 2 ? toupper(*letter) : *letter);
	return PAPI_event_name_to_code(name, code);
}

/* Start a multiplexed set of @nr_events, in groups of @group_size, let it count, and read it. */
static int count_multiplexed(int nr_events, int group_size, long long *turns, long long *values,
			     double *coverage)
{
	int set = PAPI_NULL, codes[MAX_EVENTS];
	int err = PAPI_create_eventset(&set) ?: PAPI_assign_eventset_component(set, 0);

	err = err ?: PAPI_multiplex_init() ?: PAPI_set_multiplex(set);
	for (int i = 0; !err && i < nr_events; i++)
		err = instructions_code(i, &codes[i]);
	for (int i = 0; !err && i < nr_events; i += group_size)
		err = PAPIX_add_group(set, &codes[i], group_size);
	err = err ?: PAPI_start(set);
	if (!err) {
		*turns = spin_for(MULTIPLEX_MS);
		err = PAPIX_read_with_coverage(set, values, coverage);
	}
	if (!err)
		drop_set(set);
	return err;
}

/* Of @worst and @ratio, the one that is further from 1. Nothing is worse than 0 divided by 0. */
static double worse(double worst, double ratio)
{
	if (isnan(worst))
		return worst;
	return (ratio - 1) * (ratio - 1) <= (worst - 1) * (worst - 1) ? worst : ratio;
}

/* More events than the PMU has counters, and an even number. */
static int too_many_events(void)
{
	int count = 2 * PAPI_num_cmp_hwctrs(0) + 2;

	return count < MAX_EVENTS ? count : MAX_EVENTS;
}

static void check_multiplexing(void)
{
	const char *check = "the worst estimate of a multiplexed set, for each true instruction";
	double coverage[MAX_EVENTS], worst = 1;
	long long values[MAX_EVENTS], turns;
	int count = too_many_events();

	if (has_failed(check, count_multiplexed(count, 1, &turns, values, coverage)))
		return;
	for (int i = 0; i < count; i++)
		worst = worse(worst, (double)values[i] / (2.0 * (double)turns));
	/* The clock rate, and the load of the core's other thread, vary between the turns. */
	expect_between(check, worst, 0.85, 1.15);
	expect_between("the coverage of such an estimate", coverage[0], 0.1, 0.8);
}

static void check_groups(void)
{
	const char *check = "the worst ratio of two equal events in a multiplexed group";
	double coverage[MAX_EVENTS], worst = 1;
	long long values[MAX_EVENTS], turns;
	int count = too_many_events();

	if (has_failed(check, count_multiplexed(count, 2, &turns, values, coverage)))
		return;
	for (int i = 0; i < count; i += 2)
		worst = worse(worst, (double)values[i] / (double)values[i + 1]);
	expect_between(check, worst, 0.9999, 1.0001);
}

void check_sets(bool is_brief)
{
	check_switches();
	if (!is_brief)
		check_long_count();
	check_reads_agree();
	check_inheritance();
	check_multiplexing();
	check_groups();
}
