/* SPDX-License-Identifier: BSD-3-Clause */
/* Failures whose sentence says who holds the hardware counters. */
#ifndef PAPI_BACKENDS_HOLDERS_H
#define PAPI_BACKENDS_HOLDERS_H

#include "backend.h"

/* Which holders can have caused the failure. */
enum culprits {
	CULPRITS_PINNED_CPU_WIDE, /* the module tries a new counter on a thread that has no others */
	CULPRITS_PINNED, /* only a pinned event can push another pinned one off the PMU */
	CULPRITS_ALL,
};

/*
 * Fail with @code and the sentence "@cause; <who holds counters>; @remedy", which is about
 * the thread or CPU that @counters count. Async-signal-safe, and preserves errno.
 */
int papi_cpu_fail_naming_holders(int code, struct cpu_counters *counters, enum culprits culprits,
				 const char *cause, const char *remedy) __attribute__((cold));

#endif
