// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps Intel's debug store allocated while the module is loaded.
 *
 * The driver allocates its PEBS buffers for every CPU when the machine gets its first hardware
 * event, and frees them with the last. Each buffer costs a TLB flush on all CPUs, those of other
 * jobs included. Without the NMI watchdog, each program's first set would pay that, and so would
 * each event that a listing probes. A disabled event prevents it, and takes no hardware counter.
 */
#include <linux/cpumask.h>
#include <linux/perf_event.h>

#include "arch.h"
#include "debug_store.h"

static struct perf_event *holder;

void papi_debug_store_init(void)
{
	/* The event is precise, so that a driver without a debug store refuses it. */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = S32_MAX,
		.precise_ip = 1,
		.disabled = true,
		.exclude_guest = true,
	};
	struct perf_event *event;

	if (papi_arch_sampling() != PAPI_SAMPLING_PEBS)
		return;
	event = perf_event_create_kernel_counter(&attr, cpumask_first(cpu_online_mask), NULL, NULL,
						 NULL);
	if (!IS_ERR(event))
		holder = event;
}

void papi_debug_store_exit(void)
{
	if (holder)
		perf_event_release_kernel(holder);
}
