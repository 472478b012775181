/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What kpapi offers beyond PAPI. Calls return PAPI_OK or an error code unless their comments say
 * otherwise. A call that takes a struct also takes the struct's sizeof, so that later releases can
 * add fields at the end.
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
 * The error message of the calling thread's last failed call: the cause, and often a remedy. Never
 * NULL; empty if no call has failed. Valid until the thread's next call.
 */
const char *PAPIX_last_error(void);

/*
 * The warning number @index, counted from 0, or NULL after the last. Warnings report input that the
 * library has skipped, such as bad lines of event files.
 */
const char *PAPIX_warning(int index);

/*
 * Cut the next name off a list of events as users type it, like strsep(): the
 * list is changed in place, and *@list becomes NULL after the last name. Returns
 * NULL if no name is left. It works before init; papi_events(3) has the syntax.
 */
char *PAPIX_next_event_name(char **list);

/*
 * PAPIX_next_event_name() returns a group, such as "{A,B}:u", as one item that begins with '{'.
 * This call stores in *@members a list of the group's events, each with the group's modifiers. The
 * caller frees the list. It works before init.
 */
int PAPIX_group_members(const char *group, char **members);

/*
 * The label that perf's "name=" term gave the event, as in "cpu/event=0xc0,name=work/".
 * NULL if it has none. Valid until shutdown.
 */
const char *PAPIX_event_label(int event_code);

/*
 * Store in @name the shortest listed name of the event that has these fields of struct
 * perf_event_attr. Fails with PAPI_ENOEVNT if there is none, as for a combination of unit masks.
 * Takes some milliseconds.
 */
int PAPIX_name_encoding(unsigned int type, unsigned long long config, unsigned long long config1,
			char *name, size_t size);

/*
 * The back end that counts hardware events: "device" (the module's /dev/papi) or "perf"
 * (perf_event_open). NULL before init, or if neither works. If @why is not NULL, *@why gets a
 * message that explains the result.
 */
const char *PAPIX_backend(const char **why);

/*
 * Add all of @number events to a stopped set, or none. In a multiplexed set they take their turns
 * on the PMU together, so that their ratios are right; PAPI_ECNFLCT means that they do not fit on
 * it together. Unlike PAPI_add_events(), this accepts events that the set has already.
 */
int PAPIX_add_group(int set, const int *event_codes, int number);

/*
 * Store each event's coverage: the fraction of the time since the start or reset during which the
 * event was counted. At 1 the event's value is exact; below 1 it is an estimate.
 */
int PAPIX_get_coverage(int set, double *coverage);

/*
 * PAPI_read() and PAPIX_get_coverage() from the same reading. Like them, this call may be made in a
 * signal handler.
 */
int PAPIX_read_with_coverage(int set, long long *values, double *coverage);

/* PAPI_accum(), which also stores the coverage of the counts that it adds to @values. */
int PAPIX_accum_with_coverage(int set, long long *values, double *coverage);

/* The scope of a component: whose activity its events count. Later releases may add scopes. */
#define PAPIX_SCOPE_NODE 0 /* the whole machine, or a part of it such as a device */
#define PAPIX_SCOPE_PROCESS 1 /* the caller's process, or one that the set is attached to */
#define PAPIX_SCOPE_THREAD 2 /* the calling thread, or one that the set is attached to */

/* Returns a PAPIX_SCOPE_* value, or an error code. Works before init. */
int PAPIX_get_component_scope(int component);

/*
 * Make the set count nothing until its target's next exec. The set must be stopped and have a
 * component. It is usually attached to a child process.
 */
int PAPIX_set_start_on_exec(int set, int enable);

/* How far the reported address may be from the instruction that caused the event. */
#define PAPIX_PRECISION_NONE 0 /* any distance after the instruction */
#define PAPIX_PRECISION_CONSTANT 1 /* a constant distance */
#define PAPIX_PRECISION_BEST_EFFORT 2 /* usually no distance, but with no guarantee */
#define PAPIX_PRECISION_EXACT 3

/* Fail with PAPI_ENOSUPP rather than settle for less precision. */
#define PAPIX_SAMPLING_REQUIRE_PRECISION 0x1
/*
 * On the perf back end, an inherited set has a queue of the full capacity on each CPU. With this
 * flag the capacity is divided among the CPUs that the target may use now; see papi_sampling(3).
 */
#define PAPIX_SAMPLING_SHARE_CAPACITY 0x2
/*
 * @period is a rate: samples in each second that a thread runs. The kernel adjusts the period to
 * keep that rate. Only for a set that has a stream.
 */
#define PAPIX_SAMPLING_RATE 0x4

typedef struct PAPIX_sampling {
	long long period; /* events between samples; 0 ends the event's sampling */
	unsigned int flags; /* PAPIX_SAMPLING_* */
	/* PAPIX_PRECISION_*: in, the precision wanted; out, the precision obtained. */
	int precision;
	/* A set that has a stream ignores these two. */
	unsigned int capacity; /* samples that can wait to be read; 0 for 4096 */
	unsigned int wakeup; /* waiting samples that make PAPIX_sample_fd() readable; 0 for 1 */
} PAPIX_sampling_t;

#define PAPIX_SAMPLE_EXACT 0x1 /* @address is the instruction that caused the event */
#define PAPIX_SAMPLE_DEFERRED 0x2 /* overflow in the kernel; @address is the user code's */
#define PAPIX_SAMPLE_KERNEL 0x4 /* @address is in the kernel */
#define PAPIX_SAMPLE_DATA_ADDRESS 0x8 /* @data_address is valid */
#define PAPIX_SAMPLE_LATENCY 0x10 /* @latency is valid */
#define PAPIX_SAMPLE_DATA_SOURCE 0x20 /* @data_source is valid */

typedef struct PAPIX_sample {
	int event; /* the event's position in the set */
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

/* Totals since the start, over all the set's events. Samples read + waiting + lost = overflows. */
typedef struct PAPIX_sample_totals {
	long long overflows;
	long long lost; /* samples that found the queue full, or IBS held by another event */
	long long throttles; /* times that the kernel paused sampling; counts are then lost */
	long long
		missed; /* the part of @lost that is due to IBS, which no larger queue would cure */
	/*
	 * 0 if the set's stream has got all the side-band records. Otherwise the number lost. On the
	 * perf back end that is only an estimate, and @lost and @overflows include those records.
	 */
	long long side_band_lost;
} PAPIX_sample_totals_t;

/* Set up the sampling of an event in a stopped set. Derived events cannot be sampled. */
int PAPIX_sample(int set, int event_code, PAPIX_sampling_t *sampling, size_t size);

/*
 * Returns a descriptor that poll() reports as readable when samples wait, or an error code. The set
 * owns the descriptor, so do not close it. A start may replace it, so ask again after each start.
 */
int PAPIX_sample_fd(int set);

/*
 * Take up to @max waiting samples, each of @size bytes, without blocking. Returns their number or
 * an error code. Any thread may call this, also after the stop. The next start discards the samples
 * that are left.
 */
int PAPIX_read_samples(int set, PAPIX_sample_t *samples, size_t size, int max);

int PAPIX_get_sample_totals(int set, PAPIX_sample_totals_t *totals, size_t size);

#include "papi/metrics.h"
#include "papi/regions.h"
#include "papi/stream.h"

/*
 * The cheapest read, for the tightest loops. PAPIX_read_inline() has the same effect as
 * PAPI_read(), in any thread and in any state of the set. @count must be the set's number of
 * events, or the read fails with PAPI_EINVAL; the read is fastest if @count is a constant.
 *
 * PAPIX_reader() never returns NULL, and the reader needs no freeing. A reader belongs to the
 * handle @set, and so reads whichever set has that handle at the time.
 */
typedef struct PAPIX_reader PAPIX_reader_t;

const PAPIX_reader_t *PAPIX_reader(int set);

/* PAPIX_read_inline() as an ordinary function of the library. It is also the inline fallback. */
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
