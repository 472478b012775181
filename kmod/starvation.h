/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes background sets give way to the flexible events of perf_event_open(). */
#ifndef PAPI_STARVATION_H
#define PAPI_STARVATION_H

#include <linux/perf_event.h>

void papi_starvation_init(void);
void papi_starvation_exit(void);

/*
 * Call for each new background group that gets a gate. @leader is its event, and counts on @cpu. Fails
 * only with -ENOMEM: on a kernel that cannot be probed, a monitor is still of use.
 */
int papi_starvation_watch(const struct perf_event *leader, int cpu);

#endif
