/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_TEST_READINGS_H
#define PAPI_TEST_READINGS_H

#include "../components/tree.h"

struct reading {
	const char *name;
	long long value;
};

/* All in one set. */
static inline void assert_readings(const struct reading *expected, int count)
{
	long long values[count];
	int set = new_set();

	for (int i = 0; i < count; i++)
		add_all(set, expected[i].name);
	assert_ok(PAPI_stop(start(set), values));
	for (int i = 0; i < count; i++)
		assert_int_equal(values[i], expected[i].value);
}

#endif
