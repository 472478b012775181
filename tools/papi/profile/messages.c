// SPDX-License-Identifier: BSD-3-Clause
/* The wording of the messages that papi record and papi report share. */
#include "table.h"
#include "messages.h"

char *describe_sampling(const struct recorded_event *event)
{
	static const char *const precisions[] = {
		[PAPIX_PRECISION_NONE] = "without precise sampling",
		[PAPIX_PRECISION_CONSTANT] = "precise: at a constant distance from the instruction",
		[PAPIX_PRECISION_BEST_EFFORT] = "precise: usually at the exact instruction",
		[PAPIX_PRECISION_EXACT] = "precise: at the exact instruction",
	};
	char count[COUNT_TEXT_SIZE];

	if (event->rate)
		return format_text("%s, about %s a second (%s)", event->name,
				   format_count(count, event->rate), precisions[event->precision]);
	return format_text("%s, one every %s%s%s (%s)", event->name,
			   format_count(count, event->period), *event->units ? " " : "",
			   event->units, precisions[event->precision]);
}

char *describe_lost(long long lost)
{
	char count[COUNT_TEXT_SIZE];

	return !lost ? NULL :
		       format_text("%s samples were lost, which may skew the shares; record with a "
				   "larger --period or --buffer, or a lower --frequency",
				   format_count(count, lost));
}

char *describe_lost_to_rival(long long lost)
{
	char count[COUNT_TEXT_SIZE];

	return !lost ? NULL :
		       format_text(
			       "%s samples were lost while another profiler held the processor's "
			       "IBS sampler, which may skew the shares; end that profiler, or "
			       "record with --no-precise",
			       format_count(count, lost));
}

char *describe_throttles(long long throttles)
{
	char count[COUNT_TEXT_SIZE];

	return !throttles ?
		       NULL :
		       format_text(
			       "the kernel throttled the sampling %s times, which may skew "
			       "the shares; record with a larger --period, or a lower --frequency",
			       format_count(count, throttles));
}
