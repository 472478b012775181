/* SPDX-License-Identifier: BSD-3-Clause */
/* What else runs on the node while the roofs are measured. */
#ifndef PAPI_ROOFLINE_OTHER_LOAD_H
#define PAPI_ROOFLINE_OTHER_LOAD_H

#include <stdbool.h>

/*
 * Returns the CPU time that all other processes and the hypervisor have taken since the boot, or
 * NaN if that is unknown. Programs on other CPUs count too: they share the caches and the memory.
 */
double others_cpu_seconds(void);

/*
 * Wait until no other process of this user measures on this node, and keep them waiting until the
 * returned descriptor is closed. Ranks that measured at once would disturb each other, and would
 * each take the memory that is available to all. Exits if the wait is too long.
 */
int take_turn(bool *has_waited);

#endif
