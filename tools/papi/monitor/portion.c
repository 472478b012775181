// SPDX-License-Identifier: BSD-3-Clause
/*
 * The monitor is blind just when a user's thread is running. So a share of the time would flatter
 * it: with one busy and blind CPU among 127 idle ones, it would cover 99% and have counted nothing.
 * The coverage is therefore also taken as a share of the busy time, and the lower share holds.
 */
#include <math.h>
#include <sys/param.h>

#include "portion.h"

void weigh_portion(struct portion *portion, long long busy_nsec, bool takes_turns)
{
	long long missed = portion->wanted_nsec - portion->counted_nsec;

	portion->busy_nsec = MIN(busy_nsec, portion->wanted_nsec);
	/* Turns fall on busy and idle times alike. Any other gap is taken to have been busy. */
	if (takes_turns && missed > 0)
		missed = llround((double)portion->busy_nsec * (double)missed /
				 (double)portion->wanted_nsec);
	portion->missed_busy_nsec = MIN(missed, portion->busy_nsec);
}

struct portion as_missed(const struct portion *portion)
{
	return (struct portion){ .wanted_nsec = portion->wanted_nsec,
				 .busy_nsec = portion->busy_nsec,
				 .missed_busy_nsec = portion->busy_nsec };
}

void add_portion_times(struct portion *sum, const struct portion *portion)
{
	sum->wanted_nsec += portion->wanted_nsec;
	sum->counted_nsec += portion->counted_nsec;
	sum->busy_nsec += portion->busy_nsec;
	sum->missed_busy_nsec += portion->missed_busy_nsec;
}

double coverage_of_portion(const struct portion *portion)
{
	return fmin((double)portion->counted_nsec / (double)(portion->wanted_nsec ?: 1),
		    1 - (double)portion->missed_busy_nsec / (double)(portion->busy_nsec ?: 1));
}
