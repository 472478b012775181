/* SPDX-License-Identifier: GPL-2.0-only */
/* Corrections to the perf core's throttling of counters that overflow too often. */
#ifndef PAPI_THROTTLE_H
#define PAPI_THROTTLE_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

struct papi_counter;
struct papi_set;
struct perf_event;

/* The two steps from an overflow handler, which may be in an NMI, to code that may sleep. */
struct papi_unthrottler {
	struct irq_work queue;
	struct delayed_work resume;
};

void papi_throttle_init(struct papi_set *set);

/* Call after the set's last overflow, without the set's mutex. */
void papi_throttle_exit(struct papi_set *set);

/* Call at each overflow of @event. Returns true if the perf core is about to throttle it. */
bool papi_throttle_note_overflow(struct papi_counter *counter, struct perf_event *event);

#endif
