/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What kpapi offers beyond PAPI. Calls return PAPI_OK or an error code unless
 * they say otherwise. A struct that a call fills or reads comes with its size,
 * so that it can grow at its end.
 */
#ifndef _PAPI_EXT_H
#define _PAPI_EXT_H

#include <stddef.h>
#include <stdint.h>

#include "papi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"

/*
 * Why the calling thread's last failed call failed, and what would help. Never
 * NULL; empty if none has. Valid until the thread's next call.
 */
const char *PAPIX_last_error(void);

/* What the library has skipped, such as bad lines of event files; NULL after the last. */
const char *PAPIX_warning(int index);

/*
 * Cut the next name off a list of events as users type it, like strsep(): the
 * list is changed in place, and *@list becomes NULL after the last name. Returns
 * NULL if no name is left. It works before init; papi_events(3) has the syntax.
 */
char *PAPIX_next_event_name(char **list);

/*
 * The label that perf's "name=" term gave the event, as in "cpu/event=0xc0,name=work/".
 * NULL if it has none. Valid until shutdown.
 */
const char *PAPIX_event_label(int event_code);

/*
 * How hardware events are counted: "device" or "perf"; NULL before init or if
 * neither works. If @why is not NULL, it gets a sentence that says why.
 */
const char *PAPIX_backend(const char **why);

/*
 * For each event, the share of the time since the start or reset for which it
 * was counted. 1 means that its value is exact; below that it is an estimate.
 */
int PAPIX_get_coverage(int set, double *coverage);

/* PAPI_read() and PAPIX_get_coverage() at one instant. Both are safe in a handler. */
int PAPIX_read_with_coverage(int set, long long *values, double *coverage);

/* PAPI_accum(), with the coverage of the interval that it ends. */
int PAPIX_accum_with_coverage(int set, long long *values, double *coverage);

/* Whose doings a component's events count. Later releases may add to these. */
#define PAPIX_SCOPE_NODE 0 /* everyone's: the machine, or a part of it such as a device */
#define PAPIX_SCOPE_PROCESS 1 /* the caller's process, or one that the set is attached to */
#define PAPIX_SCOPE_THREAD 2 /* likewise for a thread */

/* Returns one of those, or an error code. It works before init. */
int PAPIX_get_component_scope(int component);

/* Count nothing until the target's next exec. For a bound, stopped set, usually attached. */
int PAPIX_set_start_on_exec(int set, int enable);

/* How far the reported address may be from the instruction that caused the event. */
#define PAPIX_PRECISION_NONE 0 /* anywhere after it */
#define PAPIX_PRECISION_CONSTANT 1 /* a constant distance */
#define PAPIX_PRECISION_BEST_EFFORT 2 /* usually none */
#define PAPIX_PRECISION_EXACT 3

/* Fail with PAPI_ENOSUPP rather than settle for less precision. */
#define PAPIX_SAMPLING_REQUIRE_PRECISION 0x1

typedef struct PAPIX_sampling {
	long long period; /* events between samples; 0 ends the event's sampling */
	unsigned int flags; /* PAPIX_SAMPLING_* */
	int precision; /* the one wanted; the call replaces it with the one obtained */
	unsigned int capacity; /* samples that can wait to be read; 0 for 4096 */
	unsigned int wakeup; /* the descriptor is readable from this many on; 0 for 1 */
} PAPIX_sampling_t;

#define PAPIX_SAMPLE_EXACT 0x1 /* address is the very instruction */
#define PAPIX_SAMPLE_DEFERRED 0x2 /* it came in the kernel; address is where that was entered */
#define PAPIX_SAMPLE_KERNEL 0x4 /* address is in the kernel */
#define PAPIX_SAMPLE_DATA_ADDRESS 0x8 /* these three say which fields are valid */
#define PAPIX_SAMPLE_LATENCY 0x10
#define PAPIX_SAMPLE_DATA_SOURCE 0x20

typedef struct PAPIX_sample {
	int event; /* its position in the set */
	unsigned int flags; /* PAPIX_SAMPLE_* */
	unsigned long long address;
	int pid, tid; /* 0 for a thread outside the caller's pid namespace */
	int cpu;
	int reserved;
	long long time; /* CLOCK_MONOTONIC, in nanoseconds */
	long long period;
	unsigned long long data_address;
	unsigned long long latency; /* in core cycles */
	unsigned long long data_source; /* union perf_mem_data_src of <linux/perf_event.h> */
} PAPIX_sample_t;

/* Since the start, over all the set's events. Samples read + waiting + lost = overflows. */
typedef struct PAPIX_sample_totals {
	long long overflows;
	long long lost; /* found no room */
	long long throttles; /* times that the kernel paused sampling; counts are then lost */
} PAPIX_sample_totals_t;

/* Sample an event of a stopped set. It may not be a derived one. */
int PAPIX_sample(int set, int event_code, PAPIX_sampling_t *sampling, size_t size);

/* A descriptor for poll(), or an error code. It is the set's; ask anew after each start. */
int PAPIX_sample_fd(int set);

/*
 * Take up to @max waiting samples, each of @size bytes, without blocking. Returns
 * their number or an error code. From any thread, also after the stop; the next
 * start discards what is left.
 */
int PAPIX_read_samples(int set, PAPIX_sample_t *samples, size_t size, int max);

int PAPIX_get_sample_totals(int set, PAPIX_sample_totals_t *totals, size_t size);

/*
 * The cheapest read, for the tightest loops. PAPIX_read_inline() does what
 * PAPI_read() does, in any thread and whatever becomes of the set; @count, best
 * a constant, is the set's number of events, and any other is PAPI_EINVAL. A
 * reader is never NULL, needs no freeing, and stays with the set's number.
 */
typedef struct PAPIX_reader PAPIX_reader_t;

const PAPIX_reader_t *PAPIX_reader(int set);

/* The same, as a function of the library. */
int PAPIX_read_through(const PAPIX_reader_t *reader, long long *values, int count);

#ifdef __GNUC__
#include "papi/inline_reader.h"

PAPIX_INLINE int PAPIX_read_inline(const PAPIX_reader_t *reader, long long *values, int count)
{
	if (__builtin_expect(values && papix_read_quickly(reader, values, count), 1))
		return PAPI_OK;
	return PAPIX_read_through(reader, values, count);
}
#else
#define PAPIX_read_inline PAPIX_read_through
#endif

#pragma GCC diagnostic pop
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
