/* SPDX-License-Identifier: BSD-3-Clause */
/* struct eventset, and the calls that find a set and bracket a change to it. */
#ifndef PAPI_SETS_EVENTSET_H
#define PAPI_SETS_EVENTSET_H

#include <time.h>

#include "events/event.h"
#include "handle.h"

#define MAX_MEMBERS MAX_COUNTERS

struct thread;

/* docs/architecture.md has a diagram of these states. */
enum set_state {
	SET_IDLE, /* stopped, and the counters are off */
	SET_STARTING, /* in a slow PAPI_start(): the counters are on, but there is no base yet */
	SET_RUNNING,
	SET_PARKED, /* stopped by the program, but the counters are left on for the next start */
};

/* An event in a set, as the program added it. */
struct member {
	struct event event;
	unsigned char counters[FORMULA_MAX_TERMS]; /* for each term, the index of its counter */
	bool is_derived; /* the value comes from a formula */
	bool is_double; /* the value is the bit pattern of a double */
	bool joins_previous; /* PAPIX_add_group() put it in one group with the member before it */
	struct trigger *trigger; /* NULL unless the member is armed */
};

/*
 * The highest estimates that reads have given since the last start or reset. An estimate can fall
 * when its event is rare during its next time on the PMU. Tools subtract successive reads, so a
 * read never gives less than the floor.
 */
struct floors {
	unsigned int sequence; /* a seqlock: odd while a start or reset replaces the floors */
	long long *values; /* one for each counter, then one for each member */
};

/*
 * The measurement in progress. The calls that start, stop, read, reset and accumulate use these
 * fields without the library lock. read.c explains how other threads read them under the two
 * seqlocks.
 */
struct set_run {
	enum set_state state;
	unsigned int state_sequence; /* seqlock: incremented at each start and each stop */
	unsigned int base_sequence; /* seqlock: incremented when a reset swaps the bases */
	long long *base; /* the readings at the last start or reset */
	long long *next_base; /* a reset fills this, then swaps it with @base */
	struct floors floors;
	bool parks; /* the next stop may leave the counters on */
	uint32_t *parking_word; /* shared with the module; else it points to @unwatched_word */
	uint32_t unwatched_word;
};

/* Why the values of a set that is not multiplexed are estimates. */
enum loss {
	LOSS_NONE,
	LOSS_SHARED, /* a counter was off the PMU, or counters.why_inexact applies */
	LOSS_PAUSED, /* see counters.pause_grace */
};

/*
 * The result of the last stop. The stopping thread writes it; others read it under the seqlock
 * run.state_sequence.
 */
struct set_result {
	int error;
	bool estimated; /* the counters were timed; if false, @loss and @coverage are stale */
	enum loss loss;
	long long *values;
	double *coverage;
};

/* What follows from the members and their counters. build_counters.c recomputes it. */
struct set_layout {
	read_fn *read_own; /* a copy of counters->read_own, which saves the fast path a load */
	bool in_order; /* member i is simply counter i */
	bool direct; /* @in_order, the counters are not timed, and the set needs no reference */
	bool has_triggers;
	bool has_profiles; /* some trigger is a TRIGGER_PROFILE */
	bool needs_reference; /* no fast path: armed, or the component may have levels */
	/* The set is armed, but with a reference its owner may call the fast path's reader. */
	bool reads_while_armed;
	/*
	 * NULL, or for each member a row with a weight for each counter: the member's value is the
	 * weighted sum of the counts. See papi_set_find_weights().
	 */
	const long long *weights;
	/* The number of members, if the set is small, direct and has a counter page; else 0. */
	unsigned int nr_unrolled;
	/*
	 * The counters were opened before a removal or a change of options, and were kept because
	 * children have inherited them. The next add must replace them.
	 */
	bool outdated;
	pid_t inherited_from; /* the thread whose children inherit the counters, or 0 */
	/* One allocation for both bases, the start readings, the floors and the weights. */
	long long *buffers;
};

/* The state of overflow handlers, profiles and sampling, apart from each member's trigger. */
struct set_overflow {
	PAPI_overflow_handler_t handler;
	long long *start_readings; /* the first base of the run, from which polled triggers count */
	/*
	 * run.next_base has the readings at the last stop, which are the next start's base; unless a
	 * signal handler's reset has changed run.base_sequence in the middle of that stop.
	 */
	bool knows_next_base;
	unsigned int base_sequence_at_stop;
	bool taking_samples; /* a try-lock: one caller at a time takes samples from the ring */
	bool taking_hits; /* a try-lock: one caller at a time adds to the profile buffers */
	bool has_timer;
	timer_t timer; /* polls the triggers that have no interrupt */
};

/* The thread that created the set, or that last started one without a fixed target. */
struct set_owner {
	const void *pointer; /* the owner's thread_pointer(); NULL once the owner has exited */
	struct thread *thread; /* the owner's record; NULL once the owner has exited */
	long long grace_end; /* the owner's CPU time at which a grace period ends; see grace.h */
	struct eventset *next, **link; /* the list of the owner's sets, or of ownerless sets */
};

/*
 * The configuration and @layout change under the library lock, but reads, resets and the fast paths
 * use them without it. So change them only while the set is unpublished; see handle.h.
 */
struct eventset {
	int handle;
	struct handle *entry; /* &papi_handles[handle] */
	struct set_owner owner;

	/* The configuration. */
	struct component *component; /* NULL until the first event or an assignment binds the set */
	struct set_options options;
	int nr_members;
	struct member *members;
	struct counters *counters; /* if NULL, the next add or start opens new ones */

	struct set_layout layout;
	struct set_run run;
	struct set_result final;
	struct set_overflow overflow;
};

/*
 * Does the set become its owner's active set when it starts? A thread has only one active set for
 * each component, but may run any number of attached sets.
 */
static inline bool papi_set_occupies_owner(const struct eventset *set)
{
	return !set->options.attached;
}

/* Does the set count whichever thread starts it? If not, it has a fixed target. */
static inline bool papi_set_follows_starter(const struct eventset *set)
{
	return !set->options.attached && !set->options.inherit && set->options.cpu < 0;
}

/* Take the library lock, and find the set of @handle. On failure the lock is not held. */
int papi_set_enter(int handle, struct eventset **set);

/*
 * Begin a change: call papi_set_enter(), wait for any grace period, unpublish the set, and switch
 * it off if it is parked. If the set is running, fail with PAPI_EISRUN and release the lock.
 */
int papi_set_begin_change(int handle, struct eventset **set);

/* Publish the set again, and unlock. Returns @result. */
int papi_set_end_change(struct eventset *set, int result);

/* Fail with PAPI_ENOCMP if the set has no component yet. Needs the lock or a reference. */
int papi_set_check_bound(const struct eventset *set);

/* The remaining functions need the library lock. */

/* Give the set its component, and that component's default options. */
int papi_set_bind(struct eventset *set, struct component *component);

/* Make the calling thread the owner and the target of an unpublished, idle set. */
int papi_set_move_to_caller(struct eventset *set);

/* The member with @event_code. If there is none, record the error @code_if_absent and give NULL. */
struct member *papi_set_find(struct eventset *set, int event_code, int code_if_absent);

/* Stop and free every set. */
void papi_sets_shutdown(void);

/* In a forked child: free the parent's sets, without stopping their counters. */
void papi_sets_forget(bool close_descriptors);

#endif
