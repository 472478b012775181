// SPDX-License-Identifier: BSD-3-Clause
/*
 * Keeps Intel's debug store allocated from the first probe of a hardware event to the shutdown.
 * Otherwise each probe of a listing could interrupt every CPU; kmod/debug_store.c explains why.
 * The caller holds the library lock.
 */
#include "perf.h"

static bool has_tried;
static int holder_fd = -1;
static uint64_t holder_id;

void papi_perf_hold_debug_store(void)
{
	/*
	 * The event is precise, so that a driver without a debug store refuses it. It is pinned,
	 * because a monitor gives way to a thread with a flexible event, even a disabled one.
	 */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = LONG_PERIOD,
		.precise_ip = 1,
		.disabled = true,
		.pinned = true,
		.exclude_kernel = true,
		.exclude_guest = true,
	};

	if (!HAVE_PRECISE_SAMPLING || has_tried)
		return;
	has_tried = true;
	holder_fd = papi_perf_event_open(&attr, 0, -1, -1);
	if (holder_fd >= 0)
		holder_id = papi_perf_id_of(holder_fd);
}

bool papi_perf_holds_debug_store(void)
{
	return READ_ONCE(holder_fd) >= 0;
}

void papi_perf_release_debug_store(void)
{
	if (holder_fd >= 0)
		papi_perf_close_event(holder_fd, holder_id);
	holder_fd = -1;
	has_tried = false;
}
