// SPDX-License-Identifier: BSD-3-Clause
/* The wording of the messages that papi record and papi report share. */
#include "table.h"
#include "messages.h"

char *describe_sampling(const char *event, const char *units, long long period, int precision)
{
	static const char *const precisions[] = {
		[PAPIX_PRECISION_NONE] = "without precise sampling",
		[PAPIX_PRECISION_CONSTANT] = "precise: at a constant distance from the instruction",
		[PAPIX_PRECISION_BEST_EFFORT] = "precise: usually at the exact instruction",
		[PAPIX_PRECISION_EXACT] = "precise: at the exact instruction",
	};
	char count[COUNT_TEXT_SIZE];

	return format_text("%s, one every %s%s%s (%s)", event, format_count(count, period),
			   *units ? " " : "", units, precisions[precision]);
}

char *describe_lost(long long lost)
{
	char count[COUNT_TEXT_SIZE];

	return !lost ? NULL :
		       format_text("%s samples were lost, which may skew the shares; record with a "
				   "larger --period or --buffer",
				   format_count(count, lost));
}

char *describe_throttles(long long throttles)
{
	char count[COUNT_TEXT_SIZE];

	return !throttles ?
		       NULL :
		       format_text("the kernel throttled the sampling %s times, which may skew "
				   "the shares; record with a larger --period",
				   format_count(count, throttles));
}
