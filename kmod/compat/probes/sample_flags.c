// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.1 a driver says which fields of a sample it filled in; before, all had defaults. */
#include <linux/perf_event.h>

static u64 probe(struct perf_sample_data *data)
{
	return data->sample_flags;
}
