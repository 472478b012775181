// SPDX-License-Identifier: GPL-2.0-only
/* 5.12 made a sample's weight a union. */
#include <linux/perf_event.h>

static u64 probe(struct perf_sample_data *data)
{
	return data->weight.full;
}
