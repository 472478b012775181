// SPDX-License-Identifier: BSD-3-Clause
/* Every call on a set that can be in a loop, with each kind of set. */
#include <sched.h>
#include <stdlib.h>

#include "bench.h"

#define NEVER 1000000000

static pid_t sleeper;

static int own(void)
{
	return build_set(2);
}

static int derived(void)
{
	return fill_set(new_set(), (const char *const[]){ "PAPI_BR_NTK", "PAPI_TOT_INS" }, 2);
}

static int software(void)
{
	return fill_set(new_set(), software_events, 2);
}

static int mixed(void)
{
	return fill_set(build_set(2), software_events, 2);
}

static int first_event_of(int set)
{
	int code, count = 1;

	CHECK(PAPI_list_events(set, &code, &count));
	return code;
}

static int armed(void)
{
	int set = build_set(2);

	CHECK(PAPI_overflow(set, first_event_of(set), NEVER, 0, ignore_overflow));
	return set;
}

static int profiled(void)
{
	static unsigned short buckets[4096];
	int set = build_set(2);

	CHECK(PAPI_profil(buckets, sizeof(buckets), (void *)profiled, 65536, set,
			  first_event_of(set), NEVER, PAPI_PROFIL_POSIX));
	return set;
}

static int attached(void)
{
	int set = new_set();

	CHECK(PAPI_attach(set, sleeper));
	return fill_set(set, events, 2);
}

static int inherited(void)
{
	PAPI_option_t option = { .inherit = { new_set(), PAPI_INHERIT_ALL } };

	CHECK(PAPI_set_opt(PAPI_INHERIT, &option));
	return fill_set(option.inherit.eventset, events, 2);
}

static int cpu_wide(void)
{
	PAPI_option_t option = { .cpu = { new_set(), sched_getcpu() } };

	CHECK(PAPI_set_opt(PAPI_CPU_ATTACH, &option));
	return fill_set(option.cpu.eventset, events, 2);
}

/* Few enough events that each has been counted by the time of the first read. */
static int multiplexed(void)
{
	int set = new_set();

	CHECK(PAPI_multiplex_init());
	CHECK(PAPI_set_multiplex(set));
	return fill_set(set, events, 4);
}

static int of_one_event(const char *name)
{
	int set = PAPI_NULL;

	CHECK(PAPI_create_eventset(&set));
	return fill_set(set, &name, 1);
}

static int io(void)
{
	return of_one_event("io:::rchar");
}

static int net(void)
{
	return of_one_event("net:::lo:rx:bytes");
}

static int stealtime(void)
{
	return of_one_event("stealtime:::TOTAL");
}

static const struct kind {
	const char *name;
	int (*build)(void);
	const char *needs; /* an event that not every machine or library has, or NULL */
} kinds[] = {
	{ "own", own, NULL },
	{ "derived", derived, "PAPI_BR_NTK" },
	{ "software", software, NULL },
	{ "mixed", mixed, NULL },
	{ "armed", armed, NULL },
	{ "profiled", profiled, NULL },
	{ "attached", attached, NULL },
	{ "inherited", inherited, NULL },
	{ "CPU-wide", cpu_wide, NULL },
	{ "multiplexed", multiplexed, NULL },
	{ "io", io, "io:::rchar" },
	{ "net", net, "net:::lo:rx:bytes" },
	{ "stealtime", stealtime, "stealtime:::TOTAL" },
};

static void bench_kind(const void *argument)
{
	const struct kind *kind = argument;
	int set;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	if (kind->needs && PAPI_query_named_event(kind->needs))
		return;
	sleeper = start_sleeper();
	set = kind->build();
	BENCH(10, PAPI_start(set) ?: PAPI_stop(set, values), "%s: start + stop", kind->name);
	CHECK(PAPI_start(set));
	BENCH(20, PAPI_read(set, values), "%s: read", kind->name);
	BENCH(20, PAPI_reset(set), "%s: reset", kind->name);
	BENCH(20, PAPI_accum(set, values), "%s: accum", kind->name);
	CHECK(PAPI_stop(set, values));
	drop_set(set);
	BENCH(2, drop_set(kind->build()), "%s: build and drop", kind->name);
	end_child(sleeper);
}

void bench_kinds(void)
{
	bool passed = true;

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		passed &= in_new_process(bench_kind, &kinds[i]);
	CHECK(passed ? PAPI_OK : PAPI_EMISC);
}
