/* SPDX-License-Identifier: GPL-2.0-only */
/* The slots of software events in a counter page; page_software.c explains how they stay right. */
#ifndef PAPI_PAGE_SOFTWARE_H
#define PAPI_PAGE_SOFTWARE_H

#include "page.h"

struct perf_event;

/* Called inside papi_page_publish()'s write of the page, for a software event's @slot. */
void papi_page_software_write(struct papi_slot *slot, const struct papi_counter *counter,
			      struct perf_event *event);

/* For the overflow handler: @event, which has no action, has counted one more. */
void papi_page_software_count(struct papi_counter *counter, struct perf_event *event);

/*
 * Write a software event's slot anew, in case its lifetime is over or a kprobe has missed a call.
 * Does nothing for other counters. Call on the counted CPU, with interrupts off, while the
 * counter's event is active.
 */
void papi_page_software_renew(struct papi_counter *counter);

/* Call before the set's events are enabled, with the set's mutex held. */
void papi_page_software_starting(struct papi_set *set);

#endif
