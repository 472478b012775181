// SPDX-License-Identifier: BSD-3-Clause
/* papi monitor: base units, coverage, and Slurm's lists of nodes. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "monitor/host_list.h"
#include "monitor/portion.h"
#include "monitor/units.h"

static void units_become_base_units(void **state)
{
	static const struct {
		const char *unit;
		bool is_counter;
		enum family family;
		double factor;
		const char *symbol;
	} cases[] = {
		{ "", true, FAMILY_EVENTS, 1, "" },
		{ "MFLOP", true, FAMILY_EVENTS, 1e6, "" },
		{ "MB", true, FAMILY_BYTES, 1e6, "B" },
		{ "6.103515625e-5 MiB", true, FAMILY_BYTES, 64, "B" },
		{ "nJ", true, FAMILY_JOULES, 1e-9, "J" },
		{ "ns", true, FAMILY_SECONDS, 1e-9, "s" },
		{ "packets", true, FAMILY_EVENTS, 1, "packets" },
		{ "", false, FAMILY_VALUE, 1, "" },
		{ "M/s", false, FAMILY_PER_SECOND, 1e6, "1/s" },
		{ "MFLOP/s", false, FAMILY_PER_SECOND, 1e6, "1/s" },
		{ "GB/s", false, FAMILY_BYTES_PER_SECOND, 1e9, "B/s" },
		{ "mW", false, FAMILY_WATTS, 1e-3, "W" },
		{ "%", false, FAMILY_RATIO, 0.01, "" },
		{ "MB", false, FAMILY_VALUE, 1e6, "B" },
		{ "m", false, FAMILY_VALUE, 1, "m" },
		{ "FLOP/B", false, FAMILY_VALUE, 1, "FLOP/B" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct base_unit unit = to_base_unit(cases[i].unit, cases[i].is_counter);

		assert_string_equal(unit.symbol, cases[i].symbol);
		assert_int_equal(unit.family, cases[i].family);
		assert_true(fabs(unit.factor / cases[i].factor - 1) < 1e-12);
	}
}

/* Of a job's CPUs, the first has these times in an interval of 1000, and the others are idle. */
static double coverage_with(int nr_cpus, long long counted, long long busy, bool takes_turns)
{
	struct portion sum = { 0 };

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		struct portion portion = { .wanted_nsec = 1000,
					   .counted_nsec = cpu ? 1000 : counted };

		weigh_portion(&portion, cpu ? 0 : busy, takes_turns);
		add_portion_times(&sum, &portion);
	}
	return coverage_of_portion(&sum);
}

static void idle_time_does_not_hide_blindness(void **state)
{
	assert_true(coverage_with(128, 1000, 1000, false) == 1);
	assert_true(coverage_with(128, 0, 1000, false) == 0);
	assert_true(coverage_with(128, 750, 1000, false) == 0.75);
	/* A thread that mostly sleeps, and blinds the monitor whenever it runs. */
	assert_true(coverage_with(1, 950, 50, false) == 0);
	assert_true(coverage_with(1, 500, 100, true) == 0.5);
	assert_true(coverage_with(2, 0, 0, false) == 0.5);
}

static void a_host_is_found_at_its_place(void **state)
{
	static const struct {
		const char *list, *host;
		long position, count;
	} cases[] = {
		{ "node", "node", 0, 1 },
		{ "node,node2", "node2", 1, 2 },
		{ "n[8-11,15],gpu7", "n10", 2, 6 },
		{ "n[8-11,15],gpu7", "n15", 4, 6 },
		{ "n[8-11,15],gpu7", "gpu7", 5, 6 },
		{ "n[008-011]", "n009", 1, 4 },
		{ "n[008-011]", "n9", -1, 4 },
		{ "n[8-11]", "n09", -1, 4 },
		{ "n[1-2]", "n12", -1, 2 },
		{ "n[1-2]", "n", -1, 2 },
		{ "r[1-3]n[01-04]-ib", "r2n03-ib", 6, 12 },
		{ "nid[000001-010000]", "nid010000", 9999, 10000 },
	};
	static const char *const malformed[] = { "n[1-", "n[]", "n[2-1]", "n[1-99999999999]", "" };
	long count;

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		assert_int_equal(find_in_host_list(cases[i].list, cases[i].host, &count),
				 cases[i].position);
		assert_int_equal(count, cases[i].count);
	}
	for (size_t i = 0; i < sizeof(malformed) / sizeof(*malformed); i++)
		assert_int_equal(find_in_host_list(malformed[i], "n1", &count), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(units_become_base_units),
		cmocka_unit_test(idle_time_does_not_hide_blindness),
		cmocka_unit_test(a_host_is_found_at_its_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
