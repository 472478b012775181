/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that an overflow writes to a stream. These functions may run in an NMI. */
#ifndef PAPI_STREAM_SAMPLE_H
#define PAPI_STREAM_SAMPLE_H

#include <linux/papi_maps.h>
#include <linux/perf_event.h>

struct papi_counter;

/*
 * A thread can have thousands of counters that overflow in one interrupt. So a CPU copies only so
 * many bytes of stacks in each millisecond while interrupts are off, which takes a fraction of that.
 */
#define PAPI_COPY_BUDGET (2 << 20)

struct papi_copy_budget {
	u64 start; /* of the present millisecond, in nanoseconds */
	u32 used;
};

static inline bool papi_copy_budget_take(struct papi_copy_budget *budget, u64 now, u32 size)
{
	if (now - budget->start >= NSEC_PER_MSEC)
		*budget = (struct papi_copy_budget){ .start = now };
	if (budget->used + size > PAPI_COPY_BUDGET)
		return false;
	budget->used += size;
	return true;
}

/*
 * @user are the registers that a thread saved when it last entered the kernel, and @regs those of its
 * sample. Returns @user, or NULL if they are not complete or not of this entry. Unlike those of a
 * precise sample, they are all of one instant, and the stack still matches them.
 */
struct pt_regs *papi_check_user_regs(struct pt_regs *user, struct pt_regs *regs);

/*
 * @decoded is from papi_overflow_decode(), and the last three arguments are the overflow handler's.
 * Returns false if the stream is full.
 */
bool papi_stream_write_sample(const struct papi_counter *counter, const struct papi_record *decoded,
			      struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs);

void papi_stream_write_throttle(const struct papi_counter *counter);

#endif
