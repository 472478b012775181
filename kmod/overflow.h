/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens when a counter overflows. Both functions may run in an NMI. */
#ifndef PAPI_OVERFLOW_H
#define PAPI_OVERFLOW_H

#include <linux/papi_maps.h>
#include <linux/perf_event.h>

struct papi_counter;

/*
 * The handler of every counter's events, whether or not they sample. The module also recognises its
 * own events by this handler, and their handler data is the struct papi_counter.
 */
void papi_overflow_handler(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs);

/*
 * Fills in the addresses and the hardware's data. Kernel addresses are left out unless @counter has
 * the kernel right.
 */
void papi_overflow_decode(struct papi_record *record, const struct papi_counter *counter,
			  struct perf_sample_data *data, struct pt_regs *regs);

#endif
