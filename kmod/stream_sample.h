/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that an overflow writes to a stream. Both functions may run in an NMI. */
#ifndef PAPI_STREAM_SAMPLE_H
#define PAPI_STREAM_SAMPLE_H

#include <linux/papi_maps.h>
#include <linux/perf_event.h>

struct papi_counter;

/*
 * @decoded is from papi_overflow_decode(), and the last three arguments are the overflow handler's.
 * Returns false if the stream is full.
 */
bool papi_stream_write_sample(const struct papi_counter *counter, const struct papi_record *decoded,
			      struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs);

void papi_stream_write_throttle(const struct papi_counter *counter);

#endif
