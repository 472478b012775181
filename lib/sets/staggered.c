// SPDX-License-Identifier: BSD-3-Clause
/*
 * The times of counters whose parts are read in turn while the counted threads run on.
 *
 * Each part, such as that for one type of core, then covers a slightly different interval. The sum
 * of the parts' running times can fall short of any one part's enabled time, by the duration of the
 * read for each running thread, although nothing was lost. That duration has no bound, since the
 * reader can be preempted.
 *
 * So the enabled time is taken over an interval that every part covers: it begins after the whole
 * first reading, and ends before the whole last one. The running times reach that unless the
 * counters were off the PMU for longer than the reads themselves took.
 */
#include <string.h>

#include "evaluate.h"
#include "staggered.h"

static void copy_enabled_times(const struct counters *counters, long long *to,
			       const long long *from)
{
	int count = counters->nr_counters;

	memcpy(to + count, from + count, count * sizeof(*to));
}

int papi_staggered_read_end(struct counters *counters, read_fn *read, long long *out,
			    const long long *base)
{
	long long earlier[papi_nr_readings(counters)];
	int err = read(counters, earlier, base) ?: read(counters, out, base);

	if (!err)
		copy_enabled_times(counters, out, earlier);
	return err;
}

/* If the read fails, so does the one that ends the interval. */
void papi_staggered_begin(struct counters *counters, read_fn *read, long long *base)
{
	long long later[papi_nr_readings(counters)];

	if (!read(counters, later, papi_zero_base))
		copy_enabled_times(counters, base, later);
}
