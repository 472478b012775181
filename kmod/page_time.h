/* SPDX-License-Identifier: GPL-2.0-only */
/* The clocks of a counter page; <linux/papi_maps.h> says how a program reads them. */
#ifndef PAPI_PAGE_TIME_H
#define PAPI_PAGE_TIME_H

#include "page.h"

struct perf_event;
struct task_struct;

void papi_page_time_init(struct papi_page *page);

/*
 * Mark the thread's clock as invalid until the next context switch of @task. For when the hook may
 * not have seen the last switch, as while the set was stopped.
 */
void papi_page_time_forget(struct papi_counter_page *page, struct task_struct *task);

/*
 * The functions below are called inside papi_page_publish()'s write of the page.
 *
 * Stamp the thread's clock, when a pinned counter has got on the PMU.
 */
void papi_page_time_stamp_cpu(struct papi_counter_page *page);

/* Stamp the set's clock, when a multiplexed counter has got on the PMU. */
void papi_page_time_stamp_set(struct papi_page *page, const struct perf_event *event);

/* Write the times of @slot, when its multiplexed counter has got on or off the PMU. */
void papi_page_time_update_slot(struct papi_slot *slot, const struct perf_event *event,
				bool is_counting);

#endif
