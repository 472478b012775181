// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.3 a sample's data remember their call chain, and add up the sizes of such fields. */
#include <linux/perf_event.h>

static u64 probe(struct perf_sample_data *data)
{
	return data->dyn_size;
}
