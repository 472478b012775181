/* SPDX-License-Identifier: BSD-3-Clause */
/* Errors whose message says who holds the hardware counters. */
#ifndef PAPI_BACKENDS_HOLDERS_H
#define PAPI_BACKENDS_HOLDERS_H

#include "backend.h"

/* Which holders can have caused the failure. */
enum culprits {
	/* For a failed add on the device, which tests the fit on a thread with no other events. */
	CULPRITS_PINNED_CPU_WIDE,
	CULPRITS_PINNED, /* only a pinned event can evict another pinned event */
	CULPRITS_ALL, /* for flexible counters, which share the PMU with every other event */
};

/*
 * Fail with @code and the message "@cause; <who holds counters>; @remedy". The holders are those on
 * the thread or CPU that @counters count. Async-signal-safe, and preserves errno.
 */
int papi_cpu_fail_naming_holders(int code, struct cpu_counters *counters, enum culprits culprits,
				 const char *cause, const char *remedy) __attribute__((cold));

#endif
