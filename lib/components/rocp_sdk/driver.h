/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What exact counts need from the kernel driver. A process that holds a GPU's profiler lock has the
 * counters to itself, and they count the work of all queues. The SDK tries to take that lock, but if
 * it fails, the SDK only prints a warning and counts anyway.
 */
#ifndef PAPI_ROCP_DRIVER_H
#define PAPI_ROCP_DRIVER_H

#include <stdbool.h>

#include "declarations.h"

/*
 * Make sure that this process holds the lock of @gpu, if the driver has such locks. @has_taken says
 * whether this call took the lock, which the caller must then release.
 */
int papi_rocp_lock(const struct rocp_agent *gpu, bool *has_taken);
void papi_rocp_unlock(const struct rocp_agent *gpu);

/* Fail if @gpu is in a power state in which its counters would read 0. */
int papi_rocp_check_power_state(const struct rocp_agent *gpu);

#endif
