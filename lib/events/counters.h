/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The interface between an event set and the counters that its component has opened for it: the
 * options and triggers that the set asks for, and the operations that the component provides.
 */
#ifndef PAPI_EVENTS_COUNTERS_H
#define PAPI_EVENTS_COUNTERS_H

#include <papi_ext.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/signals.h"

/* The most native events that one set can hold. */
#define MAX_COUNTERS 192

/*
 * A result of a back end's open() and add(): the module's quota for this user is used up. The last
 * error is then PAPI_ENOMEM, and that is also the code that the program must get. The separate
 * value tells the caller that the perf back end may still take the set, which is not so when the
 * process really lacks memory.
 */
#define QUOTA_REACHED (-1000)

/* A result of add_specs(): the events can be counted only by counters that are opened anew. */
#define MUST_REOPEN (-1001)

/* The most samples that a ring can be asked to hold. */
#define MAX_SAMPLE_CAPACITY (1U << 22)

struct eventset;
struct native;

/* A set's target, and how the set counts. */
struct set_options {
	pid_t tid; /* the target thread's real id, also when the target is the set's creator */
	int cpu; /* if not negative, the set counts this CPU instead of @tid */
	int domain;
	int granularity;
	int multiplex_flags;
	bool attached; /* the program chose the target, by PAPI_attach() or PAPI_CPU_ATTACH */
	bool multiplex;
	bool inherit;
	bool from_exec;
	bool background; /* if the set counts CPUs, its hardware counters give way to all others */
	/*
	 * The events are of an energy PMU, which has room for any number. They are pinned, because a
	 * flexible event misses a moment whenever a thread with pinned events gets its CPU.
	 */
	bool is_energy;
	bool probe; /* the caller only asks whether the events exist, and will not count */
	PAPIX_stream_t *stream; /* takes the samples in place of the counters' own ring; or NULL */
	int handle; /* with @stream: the set's handle, which its records carry */
};

enum trigger_kind {
	TRIGGER_HANDLER, /* queue a sample, and send the counted thread OVERFLOW_SIGNAL */
	TRIGGER_PROFILE, /* like TRIGGER_HANDLER, unless the module keeps the histogram */
	TRIGGER_SAMPLE, /* queue a sample, but send no signal */
};

/* A trigger: what happens each time that a member has counted another @period events. */
struct trigger {
	enum trigger_kind kind;
	long long period;
	bool is_rate; /* PAPIX_SAMPLING_RATE: @period is the number of samples a second */
	/*
	 * The library emulates the overflows with a timer, and does not pass the trigger to the
	 * component.
	 */
	bool emulated;
	/*
	 * The timer checks the count in this run, because the trigger is emulated or the component
	 * has called papi_trigger_poll().
	 */
	bool polled;
	long long next; /* if polled: the count at which the trigger next fires */
	struct eventset *set; /* the trigger's set; valid while the set runs */

	int precision; /* the PAPIX_PRECISION_* that the program asked for */
	bool precision_required;
	int precision_obtained; /* filled in by the component */
	unsigned int capacity, wakeup; /* as in PAPIX_sampling_t, but never 0 */
	bool shares_capacity; /* PAPIX_SAMPLING_SHARE_CAPACITY */

	int profile_flags;
	int nr_regions;
	struct papi_histogram_region *regions;
	void **buffers; /* the program's profile buffers, one for each address range */
	/* The state of the random number generator for profile flags such as PAPI_PROFIL_RANDOM. */
	unsigned long long random;
};

struct counter_spec {
	const struct native *native;
	struct trigger *trigger; /* NULL if not armed; must outlive the counters */
	/*
	 * 0, or papi_group_from() the first of some adjacent counters that are to be multiplexed as
	 * a whole. With @may_split, counters that do not fit on the PMU together form several
	 * groups.
	 */
	int group;
	bool may_split;
};

/* The number of the group whose first counter has the index @counter. */
static inline int papi_group_from(int counter)
{
	return counter + 1;
}

struct counters;

/*
 * Read the counters: store in @out[i] the i-th reading minus @base[i]. The readings are the counts
 * in the order of the counters; for timed counters, all the enabled times and then all the running
 * times follow, and with counters.pause_grace the paused times. Only the reading of a level can
 * decrease. Async-signal-safe, except in the GPU components.
 *
 * @base is papi_zero_base when the library wants the raw readings for its own use: to take a new
 * base, or on a tick of the overflow timer.
 */
typedef int read_fn(struct counters *counters, long long *out, const long long *base);

/* Receives the @hits of one histogram bucket in one of @trigger's address ranges. */
typedef void hits_fn(struct trigger *trigger, int region, size_t bucket, unsigned int hits);

/* Flags of require_number(). */
#define NUMBER_IS_DOUBLE (1U << 0) /* expect the bit pattern of a double, not an integer */
/*
 * Read as NO_NUMBER instead of failing the read, and record the cause as the thread's last error.
 * Later reads may give numbers again, but those cannot be compared with the earlier ones.
 */
#define NUMBER_IS_OPTIONAL (1U << 1)
#define NO_NUMBER (-0x7fffffffffffffffLL)

/*
 * The operations are called with the library lock held, unless their comment says that they are
 * async-signal-safe or are called without the lock.
 */
struct counters_ops {
	/* Start counting, and forget any loss of counts (PAPI_ECLOST) from before this call. */
	int (*start)(struct counters *counters);
	/*
	 * Stop counting and release the PMU. The readings and any loss stay readable. Idempotent.
	 */
	void (*stop)(struct counters *counters);
	/* Optional: a cheaper stop(), for when the counters are not read again before a start. */
	void (*switch_off)(struct counters *counters);
	void (*close)(struct counters *counters);
	/*
	 * In a forked child: free the memory, but do not touch the parent's counters or mappings.
	 */
	void (*forget)(struct counters *counters, bool close_descriptors);

	/* For the cpu component's counters: undo a failed add, keeping the first @nr_counters. */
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
	 * Optional, for counters that can lack a value while the others have one, as an sde event
	 * that is not registered reads -1. Arithmetic will be done on this counter, so from
	 * now on it reads as a number of the type in @flags, or the read fails. Reads with
	 * papi_zero_base do not fail for that reason.
	 */
	void (*require_number)(struct counters *counters, int counter, unsigned int flags);
	/*
	 * Optional, for levels that have such a marker. PAPI_accum() is about to add the counter's
	 * latest reading, @*value: replace a marker by the count, or fail. Async-signal-safe.
	 */
	int (*prepare_addend)(struct counters *counters, int counter, long long *value);

	/*
	 * Optional, for parkable counters, called while they are stopped. Returns the parking word
	 * (see <linux/papi_maps.h>) through which the module ends a parking, or NULL if there is
	 * none.
	 */
	uint32_t *(*parking_word)(struct counters *counters);

	/*
	 * Optional, for timed counters. Called when a set that is not multiplexed had to share the
	 * PMU: fail with PAPI_ECLOST, and name the PMU's other users. Async-signal-safe.
	 */
	int (*fail_shared)(struct counters *counters);

	/*
	 * Optional, called without the lock: PAPI_write() on a running set, one value per counter.
	 */
	int (*write)(struct counters *counters, const long long *values);
	/*
	 * Optional, called without the lock after the set has been reset. For levels whose base the
	 * component keeps itself.
	 */
	void (*reset)(struct counters *counters);

	/*
	 * Optional. Returns the counted thread's CPU time in nanoseconds, or 0 if the caller must
	 * ask the kernel. Only that thread calls it, without the lock, while the counters run, and
	 * never re-entrantly.
	 */
	long long (*thread_time)(struct counters *counters);

	/*
	 * The remaining operations serve triggers, and are optional.
	 *
	 * take_sample() removes the oldest queued sample, and returns false if there is none. It
	 * stores the counter's position in @sample->event. Async-signal-safe, but only one caller
	 * may run it at a time.
	 */
	bool (*take_sample)(struct counters *counters, PAPIX_sample_t *sample);
	/*
	 * Suspend or resume counting. Unlike start(), resuming resets nothing. Async-signal-safe.
	 */
	void (*pause)(struct counters *counters, bool paused);
	int (*sample_fd)(struct counters *counters);
	int (*sample_totals)(struct counters *counters, PAPIX_sample_totals_t *totals);
	/*
	 * Pass the hits of the module's histogram to @deliver, and clear them. Async-signal-safe.
	 */
	void (*take_hits)(struct counters *counters, hits_fn *deliver);
};

struct counters {
	read_fn *read_own; /* for the set's owner only; an add may change it */
	read_fn *read; /* for any thread */
	const struct counters_ops *ops;
	/*
	 * NULL, or a counter page with one slot for each reading, which the owner can read
	 * directly.
	 */
	const struct papix_row *page;
	int nr_counters;
	/* NULL, or for each counter whether it is a level. The base of a level stays 0. */
	const bool *is_level;
	bool timed; /* the counters may be multiplexed, so readings come with times */
	/*
	 * Nanoseconds by which a running time may trail its enabled time and still count as exact.
	 */
	long long time_skew;
	/*
	 * 0, unless the counters are timed and have paused times: enabled time in which they missed
	 * events although they seemed to run. Then the nanoseconds of that which any interval may
	 * have and still count as exact.
	 */
	long long pause_grace;
	/*
	 * For timed counters: NULL, or the static message that says why the counts are estimates
	 * whatever the times show. If a read sets it, it stays set.
	 */
	const char *why_inexact;
	/* Timed counters are sums of parts that are read in turn; see sets/staggered.c. */
	bool staggered;
	bool own_read_is_slow; /* read_own() is expected to make a system call */
	bool has_fallback; /* after a failed add(), open() may succeed on the other back end */
	bool parkable; /* parking these counters is safe, and saves time */
	bool stand_still; /* the readings do not change between stop() and start() */
	bool exec_discards_signals; /* an exec discards their pending overflow signals */
	bool may_send_sigio; /* see papi_signals_catch_full_queue() */
};

#define MAX_READINGS_PER_COUNTER 4

static inline int papi_nr_readings(const struct counters *counters)
{
	if (!counters->timed)
		return counters->nr_counters;
	return (counters->pause_grace ? 4 : 3) * counters->nr_counters;
}

/* Zero the base of each level, so that the level's value is its reading. */
static inline void papi_clear_levels(const struct counters *counters, long long *base)
{
	for (int i = 0; counters->is_level && i < counters->nr_counters; i++) {
		if (counters->is_level[i])
			base[i] = 0;
	}
}

#endif
