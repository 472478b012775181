/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel's limit on the rate of overflows. All but the check is async-signal-safe. */
#ifndef PAPI_BACKENDS_SAMPLING_LIMIT_H
#define PAPI_BACKENDS_SAMPLING_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The limit in overflows per second, or 0 if it is unknown. It is not cached, because the kernel
 * lowers the limit when interrupts take too long.
 */
uint64_t papi_sampling_limit(void);

/* Fail if @rate samples a second are more than the kernel or the module allows. */
int papi_check_sampling_rate(long long rate);

/*
 * Fail with PAPI_ECLOST because the kernel has throttled a counter, and name thresholds that are
 * safe. @needs_tick says that the back end cannot sample on a CPU that runs without its timer tick.
 */
int papi_cpu_fail_throttled(bool needs_tick) __attribute__((cold));

#endif
