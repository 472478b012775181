// SPDX-License-Identifier: BSD-3-Clause
/* The default periods, and the sizes of the stream and of the copies of stacks. */
#include <sched.h>
#include <sys/param.h>

#include "destination.h"
#include "registers.h"
#include "settings.h"

#define KIB 1024

/* The kernel copies only as much of this as the stack has. */
#define DEFAULT_STACK_SIZE (32 * KIB)
/* Enough to get out of a few innermost functions that have no frame pointer, as in libm. */
#define STACK_SIZE_WITH_FRAME_POINTERS 512

/* The room that a sample takes in the stream, without its stack; and that of registers and a chain. */
#define SAMPLE_SIZE 64
#define CHAIN_SIZE 512

/* This much is what perf lets an unprivileged user lock for each CPU. */
#define CAPACITY_PER_CPU (512 * KIB)
/* With -g. A node can have hundreds of ranks, which share the user's limit on memory. */
#define CAPACITY_PER_CPU_WITH_COPIES (4096 * KIB)
#define CAPACITY_PER_CPU_OF_A_RANK (2048 * KIB)
#define MAX_CPUS_WITH_CAPACITY 32
#define MAX_CAPACITY (1 << 30)

/* All are primes, so that sampling does not fall into step with a loop. */
struct periods {
	int plain, with_stack_copies;
};

/*
 * Guess from the event's name a period that gives a busy thread a few thousand samples a second, or
 * about a thousand if each has a copy of the stack.
 */
static struct periods default_periods(const PAPI_event_info_t *event)
{
	static const char *const frequent[] = { "CYC",		 "CLK",		 "TOT_INS",
						"::INSTRUCTION", "RETIRED_INST", "INST_RETIRED",
						"RETIRED_OPS",	 "RETIRED_UOPS" };
	static const char *const rare[] = { "FAULTS", "SWITCHES", "MIGRATIONS", "::CS" };
	char name[sizeof(event->symbol) + 2];

	if (!strcmp(event->units, "ns"))
		return (struct periods){ 250007, 1000003 };
	snprintf(name, sizeof(name), "::%s", event->symbol);
	for (size_t i = 0; i < ARRAY_SIZE(frequent); i++) {
		if (strcasestr(name, frequent[i]))
			return (struct periods){ 1000003, 4000037 };
	}
	for (size_t i = 0; i < ARRAY_SIZE(rare); i++) {
		if (strcasestr(name, rare[i]))
			return (struct periods){ 1, 1 };
	}
	/* Intel's load latency event counts only the loads that the core has picked to follow. */
	if (strcasestr(name, "mem-loads"))
		return (struct periods){ 10007, 40009 };
	return (struct periods){ 100003, 400009 };
}

PAPIX_sampling_t choose_sampling(const struct settings *settings, const PAPI_event_info_t *event,
				 int position)
{
	struct periods periods = default_periods(event);
	PAPIX_sampling_t sampling = {
		.period = settings->unwinding == UNWINDING_DWARF ? periods.with_stack_copies :
								   periods.plain,
		.precision = PAPIX_PRECISION_EXACT,
	};

	if (settings->nr_periods)
		sampling.period = settings->periods[settings->nr_periods > 1 ? position : 0];
	if (settings->rate) {
		sampling.period = settings->rate;
		sampling.flags = PAPIX_SAMPLING_RATE;
	}
	/* The stack is that of the interrupt, so only the interrupted instruction surely fits it. */
	if (settings->avoids_precision || (settings->unwinding && !settings->samples_memory))
		sampling.precision = PAPIX_PRECISION_NONE;
	return sampling;
}

/*
 * Ranks are often free to run on a whole socket or node, so a rank takes no more than its share of
 * the node, which is one CPU if the launcher does not tell.
 */
static long long default_capacity(const struct settings *settings)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN), share = nr_cpus;
	const struct launch *launch = this_launch();
	long long per_cpu = CAPACITY_PER_CPU;
	cpu_set_t allowed;

	if (papi_launch_is_parallel(launch))
		share = MAX(nr_cpus / (launch->node_size ?: nr_cpus), 1);
	if (!sched_getaffinity(0, sizeof(allowed), &allowed))
		share = MIN(share, CPU_COUNT(&allowed));
	if (settings->unwinding)
		per_cpu = papi_launch_is_parallel(launch) ? CAPACITY_PER_CPU_OF_A_RANK :
							    CAPACITY_PER_CPU_WITH_COPIES;
	return MIN(share, MAX_CPUS_WITH_CAPACITY) * per_cpu;
}

PAPIX_stream_options_t choose_stream_options(const struct settings *settings)
{
	PAPIX_stream_options_t options = { .flags = PAPIX_STREAM_SIDE_BAND };
	long long sample_size = SAMPLE_SIZE;

	if (settings->samples_memory) {
		options.flags |= PAPIX_STREAM_DATA_MAPPINGS;
		/* For the stack pointer, which tells a thread's stack from other mappings. */
		options.stack_size = CAN_UNWIND ? WORD_SIZE : 0;
	}
	if (settings->unwinding) {
		options.flags |= PAPIX_STREAM_USER_FRAMES;
		options.flags |= settings->with_kernel ? PAPIX_STREAM_KERNEL_FRAMES : 0;
		options.stack_size = settings->unwinding == UNWINDING_DWARF ?
					     DEFAULT_STACK_SIZE :
					     STACK_SIZE_WITH_FRAME_POINTERS;
	}
	if (settings->stack_size)
		options.stack_size = MIN(settings->stack_size * KIB, PAPIX_MAX_STACK_SIZE);
	if (options.stack_size)
		sample_size += CHAIN_SIZE + options.stack_size;
	options.capacity = settings->buffer ? MIN(settings->buffer * sample_size, MAX_CAPACITY) :
					      default_capacity(settings);
	return options;
}
