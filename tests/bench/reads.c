// SPDX-License-Identifier: BSD-3-Clause
/* Reads, resets and timers of running sets. */
#include "bench.h"

static void bench_plain(int count)
{
	int set = build_set(count);

	CHECK(PAPI_start(set));
	BENCH(1000, PAPI_read(set, values), "read of %d", count);
#ifdef KPAPI
	if (count == 1) {
		const PAPIX_reader_t *reader = PAPIX_reader(set);

		BENCH(1000, PAPIX_read_inline(reader, values, 1), "inline read of 1");
	}
#endif
	if (count == 2) {
		BENCH(200, PAPI_reset(set), "reset of 2");
		BENCH(200, PAPI_accum(set, values), "accum of 2");
	}
	CHECK(PAPI_stop(set, values));
	drop_set(set);
}

static void bench_read(int set, const char *kind)
{
	CHECK(PAPI_start(set));
	BENCH(200, PAPI_read(set, values), "read %s", kind);
	CHECK(PAPI_stop(set, values));
}

/* On AMD it is the difference of two events. */
static void bench_derived(void)
{
	int set = new_set();

	if (PAPI_add_event(set, PAPI_BR_NTK) == PAPI_OK)
		bench_read(set, "of PAPI_BR_NTK");
	drop_set(set);
}

static void bench_multiplexed(void)
{
	int set = build_multiplexed_set();

	CHECK(PAPI_start(set));
	/* Upstream fails to read an event that has not had its turn. */
	for (long long end = PAPI_get_virt_usec() + 50000; PAPI_get_virt_usec() < end;)
		;
	BENCH(50, PAPI_read(set, values), "read of 12 multiplexed");
	CHECK(PAPI_stop(set, values));
	drop_set(set);
}

void bench_reads(void)
{
	bench_plain(1);
	bench_plain(2);
	bench_plain(4);
	bench_derived();
	bench_multiplexed();
}

/* Sets that have more than hardware counters of the calling thread. */
void bench_mixed_reads(void)
{
	static const char *const clocked[] = { "perf::TASK-CLOCK", "PAPI_TOT_INS", "PAPI_TOT_CYC" };
	static const char *const faults[] = { "perf::PAGE-FAULTS", "PAPI_TOT_INS" };
	pid_t child = start_sleeper();
	int set;

	bench_read(set = fill_set(new_set(), clocked, 3), "of the task clock and 2");
	drop_set(set);
	bench_read(set = fill_set(new_set(), faults, 2), "of page faults and 1");
	drop_set(set);

	set = fill_set(new_set(), clocked + 1, 2);
	CHECK(PAPI_overflow(set, PAPI_TOT_INS, 1000000000, 0, ignore_overflow));
	bench_read(set, "of 2, one of them armed");
	CHECK(PAPI_overflow(set, PAPI_TOT_INS, 0, 0, ignore_overflow));
	drop_set(set);

	set = new_set();
	CHECK(PAPI_attach(set, child));
	bench_read(fill_set(set, events, 4), "of 4, attached");
	drop_set(set);
	end_child(child);
}

void bench_timers(void)
{
	int set = build_set(2);

	BENCH(1000, PAPI_get_real_nsec() < 0, "PAPI_get_real_nsec");
	BENCH(1000, PAPI_get_virt_nsec() < 0, "PAPI_get_virt_nsec, none runs");
	CHECK(PAPI_start(set));
	BENCH(1000, PAPI_get_virt_nsec() < 0, "PAPI_get_virt_nsec, a set runs");
	CHECK(PAPI_stop(set, values));
}
