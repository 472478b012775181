/* SPDX-License-Identifier: BSD-3-Clause */
/* The counters of one event set, as its component keeps them. */
#ifndef PAPI_EVENTS_COUNTERS_H
#define PAPI_EVENTS_COUNTERS_H

#include <papi_ext.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/signals.h"

/* Native events in one set. */
#define MAX_COUNTERS 192

/*
 * A result of a back end's open() and add(): the module's quota for this user is used up. The last
 * error is then PAPI_ENOMEM, and that is also the code that the program must get. The separate
 * value tells the caller that the perf back end may still take the set, which is not so when the
 * process really lacks memory.
 */
#define QUOTA_REACHED (-1000)

#define MAX_SAMPLE_CAPACITY (1U << 22)

struct eventset;
struct native;

/* Whom a set counts, and how. */
struct set_options {
	pid_t tid; /* always a real id, also for the creator */
	int cpu; /* if not negative, this CPU rather than that thread */
	int domain;
	int granularity;
	int multiplex_flags;
	bool attached; /* the thread or CPU was asked for by name */
	bool multiplex;
	bool inherit;
	bool from_exec;
	bool probe; /* the caller only asks whether the events exist, and will not count */
};

enum trigger_kind {
	TRIGGER_HANDLER, /* queue a sample, and send the counted thread OVERFLOW_SIGNAL */
	TRIGGER_PROFILE, /* the same, unless the component can keep the histogram itself */
	TRIGGER_SAMPLE, /* only queue it */
};

/* What happens each time that an event has counted @period more. */
struct trigger {
	enum trigger_kind kind;
	long long period;
	bool emulated; /* by the core, with a timer; components never see such a one */
	bool polled; /* in this run: it is emulated, or papi_trigger_poll() was called */
	long long next; /* if polled, the count at which it is due */
	struct eventset *set; /* while that runs */

	int precision; /* wanted */
	bool precision_required;
	int precision_obtained; /* the component sets this */
	unsigned int capacity, wakeup; /* as in PAPIX_sampling_t, but never 0 */

	int profile_flags;
	int nr_regions;
	struct papi_histogram_region *regions;
	void **buffers; /* the caller's, one for each region */
	unsigned long long random;
};

struct counter_spec {
	const struct native *native;
	struct trigger *trigger; /* or NULL; outlives the counters */
};

struct counters;

/*
 * Store in @out[i] the i-th reading less @base[i]. Only levels go down. Readings
 * are the counts in order; if the counters are timed, all the enabled times and
 * all the running times follow. Safe in a signal handler, but for a GPU's. @base is
 * papi_zero_base just when the core reads for itself: at a start, a reset or a timer's tick.
 */
typedef int read_fn(struct counters *counters, long long *out, const long long *base);

typedef void hits_fn(struct trigger *trigger, int region, size_t bucket, unsigned int hits);

/* Flags of require_number(). */
#define NUMBER_IS_DOUBLE (1U << 0) /* expect the bit pattern of a double, not an integer */
#define NUMBER_IS_OPTIONAL (1U << 1) /* read as NO_NUMBER instead of failing the read */
#define NO_NUMBER (-0x7fffffffffffffffLL)

/* The library's lock is held, except where a call is said to be safe in a handler. */
struct counters_ops {
	/* Count from here on. A loss before this call is forgotten. */
	int (*start)(struct counters *counters);
	/* Give up the hardware. Readings, and any loss, stay as they are. May be repeated. */
	void (*stop)(struct counters *counters);
	void (*close)(struct counters *counters);
	/* In a child: free the memory, but leave alone the parent's counters and mappings. */
	void (*forget)(struct counters *counters, bool close_descriptors);

	/* If they can be inherited: after a failed add, go back to the first @nr_counters. */
	void (*truncate)(struct counters *counters, int nr_counters);
	/*
	 * Only for inherited counters. Returns 1 if a living thread or process has inherited
	 * them, which counters opened now would miss; 0 if none has; or an error code.
	 */
	int (*has_children)(struct counters *counters);

	/*
	 * Optional, for levels whose type can change after the open. Is the counter's
	 * latest reading the bit pattern of a double? Async-signal-safe.
	 */
	bool (*is_double)(struct counters *counters, int counter);
	/*
	 * Optional, for levels that read as a marker when they have no value, as an sde event
	 * that is not registered reads -1. Arithmetic will be done on this counter, so from
	 * now on it reads as a number of the type in @flags, or the read fails. Reads with
	 * papi_zero_base do not fail for that reason.
	 */
	void (*require_number)(struct counters *counters, int counter, unsigned int flags);
	/*
	 * Optional, for the same levels. PAPI_accum() is about to add the counter's latest
	 * reading, @*value: replace a marker by the count, or fail. Async-signal-safe.
	 */
	int (*prepare_addend)(struct counters *counters, int counter, long long *value);

	/*
	 * Optional, for parkable counters that are stopped: the parking word of
	 * <linux/papi_maps.h>, through which the kernel ends a parking; NULL if there is none.
	 */
	uint32_t *(*parking_word)(struct counters *counters);

	/*
	 * Optional, for timed counters, and async-signal-safe: fail with PAPI_ECLOST, and
	 * say who else uses the PMU. The set is not multiplexed, but had to share it.
	 */
	int (*fail_shared)(struct counters *counters);

	/* Optional, and without the lock. PAPI_write() of a running set: a value for each counter. */
	int (*write)(struct counters *counters, const long long *values);
	/* Likewise: the set has been reset. For levels whose base the component keeps itself. */
	void (*reset)(struct counters *counters);

	/*
	 * Optional, for the counted thread while they run, and never nested: its CPU
	 * time in nanoseconds, or 0 if the kernel is to be asked.
	 */
	long long (*thread_time)(struct counters *counters);

	/*
	 * The rest is for triggers, and optional. take_sample() has one caller at
	 * a time, is safe in a handler, and names the counter in @sample->event.
	 */
	bool (*take_sample)(struct counters *counters, PAPIX_sample_t *sample);
	/* Suspend counting, or go on as if nothing had happened. Safe in a handler. */
	void (*pause)(struct counters *counters, bool paused);
	int (*sample_fd)(struct counters *counters);
	int (*sample_totals)(struct counters *counters, PAPIX_sample_totals_t *totals);
	/* Hand over, and empty, the histograms that the component keeps. Async-signal-safe. */
	void (*take_hits)(struct counters *counters, hits_fn *deliver);
};

struct counters {
	read_fn *read_own; /* for the thread that created the set; may change with each add */
	read_fn *read; /* for any thread */
	const struct counters_ops *ops;
	/* NULL, or a counter page whose slots are the readings, for the creator to read. */
	const struct papix_row *page;
	int nr_counters;
	/* NULL, or for each counter whether its reading is the value itself, whose base stays 0. */
	const bool *is_level;
	bool timed; /* they may have to take turns, and are then scaled */
	/* Nanoseconds by which a running time may trail its enabled time without any loss. */
	long long time_skew;
	bool has_fallback; /* open() may succeed, on another back end, where add() has failed */
	bool parkable; /* leaving them on between a stop and a start is safe and saves time */
};

static inline int papi_nr_readings(const struct counters *counters)
{
	return counters->timed ? 3 * counters->nr_counters : counters->nr_counters;
}

static inline void papi_clear_levels(const struct counters *counters, long long *base)
{
	for (int i = 0; counters->is_level && i < counters->nr_counters; i++) {
		if (counters->is_level[i])
			base[i] = 0;
	}
}

#endif
