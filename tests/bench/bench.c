// SPDX-License-Identifier: BSD-3-Clause
/*
 * What each PAPI call costs. Built once against each library; prints "name<TAB>cost".
 * The clock is the time-stamp counter, which under QEMU's -icount shift=0 ticks once
 * for each instruction, user and kernel together. Best of 5 loops, their overhead included.
 *
 * Usage: bench [TOPIC]...       without arguments, all topics
 */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static const struct topic {
	const char *name;
	void (*run)(void);
	bool calls_init; /* the topic initialises PAPI itself */
} topics[] = {
	{ "init", bench_first_start, true },
	{ "init", bench_profiler_start, true },
	{ "reads", bench_reads, false },
	{ "mixed", bench_mixed_reads, false },
	{ "starts", bench_starts, false },
	{ "regions", bench_regions, false },
	{ "regions", bench_clocked_regions, false },
	{ "timers", bench_timers, false },
	{ "overflows", bench_overflows, false },
	{ "switch", bench_context_switch, false },
	{ "first", bench_first_calls, true },
	{ "kinds", bench_kinds, true },
	{ "calls", bench_calls, false },
	{ "software", bench_software_start, true },
	{ "software", bench_software, false },
};

#define NR_TOPICS (sizeof(topics) / sizeof(*topics))

long long values[32];

const char *const events[12] = {
	"perf::INSTRUCTIONS",
	"perf::CYCLES",
	"perf::BRANCHES",
	"perf::BRANCH-MISSES",
	"perf::INSTRUCTIONS:u=1",
	"perf::CYCLES:u=1",
	"perf::BRANCHES:u=1",
	"perf::BRANCH-MISSES:u=1",
	"perf::INSTRUCTIONS:u=1:k=0",
	"perf::CYCLES:u=1:k=0",
	"perf::BRANCHES:u=1:k=0",
	"perf::BRANCH-MISSES:u=1:k=0",
};

const char *const software_events[2] = { "perf::TASK-CLOCK", "perf::PAGE-FAULTS" };

int check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "%s: %s\n", what, PAPI_strerror(result));
		fflush(stdout);
		_exit(EXIT_FAILURE);
	}
	return result;
}

void report(double cost, const char *name, ...)
{
	va_list arguments;

	va_start(arguments, name);
	vprintf(name, arguments);
	va_end(arguments);
	printf("\t%.0f\n", cost);
}

int new_set(void)
{
	int set = PAPI_NULL;

	CHECK(PAPI_create_eventset(&set));
	CHECK(PAPI_assign_eventset_component(set, 0));
	return set;
}

int fill_set(int set, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		check(PAPI_add_named_event(set, names[i]), names[i]);
	return set;
}

int build_set(int count)
{
	return fill_set(new_set(), events, count);
}

int build_multiplexed_set(void)
{
	int set = new_set();

	CHECK(PAPI_multiplex_init());
	CHECK(PAPI_set_multiplex(set));
	return fill_set(set, events, 12);
}

int drop_set(int set)
{
	CHECK(PAPI_cleanup_eventset(set));
	return PAPI_destroy_eventset(&set);
}

pid_t start_child(void)
{
	pid_t child = CHECK(fork());

	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

pid_t start_sleeper(void)
{
	pid_t child = start_child();

	while (!child)
		pause();
	return child;
}

void end_child(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

void ignore_overflow(int set, void *address, long long vector, void *context)
{
	(void)set, (void)address, (void)vector, (void)context;
}

bool in_new_process(void (*function)(const void *argument), const void *argument)
{
	int status;

	fflush(stdout);
	if (!CHECK(fork())) {
		function(argument);
		/* Past the exit handlers, because writing the report of the regions takes long. */
		fflush(stdout);
		_exit(EXIT_SUCCESS);
	}
	return wait(&status) > 0 && !status;
}

static void run_topic(const void *argument)
{
	const struct topic *topic = argument;

	if (!topic->calls_init)
		CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	topic->run();
}

/* Run the topics called @name, or all if that is NULL. */
static bool run_topics(const char *name)
{
	bool passed = true, found = false;

	for (size_t i = 0; i < NR_TOPICS; i++) {
		if (name && strcmp(name, topics[i].name))
			continue;
		found = true;
		passed &= in_new_process(run_topic, &topics[i]);
	}
	if (!found)
		fprintf(stderr, "There is no topic %s; tests/bench/bench.c lists them.\n", name);
	return found && passed;
}

int main(int argc, char **argv)
{
	bool passed = argc > 1 || run_topics(NULL);

	for (int i = 1; i < argc; i++)
		passed &= run_topics(argv[i]);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
