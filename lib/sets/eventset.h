/* SPDX-License-Identifier: BSD-3-Clause */
/* An event set: its members, and the counters that they need. */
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
	SET_STARTING, /* within a slow PAPI_start(): the counters are on, but there is no base yet */
	SET_RUNNING,
	SET_PARKED, /* stopped by the program, but the counters are left on for the next start */
};

struct member {
	struct event event;
	unsigned char counters[FORMULA_MAX_TERMS]; /* of each of its natives */
	bool is_derived, is_double;
	struct trigger *trigger;
};

/*
 * The highest estimates that reads have given since the last start or reset. A scaled
 * count can fall when its event gets a quiet turn, but tools subtract successive reads.
 */
struct floors {
	unsigned int sequence; /* a seqlock, odd while a start or reset moves the base */
	long long *values; /* one for each counter, then one for each member */
};

/*
 * The measurement in progress. The calls that start, stop, read, reset and accumulate use these
 * fields without the library lock, and other threads read them under the two seqlocks.
 */
struct set_run {
	enum set_state state;
	unsigned int state_sequence; /* seqlock: incremented at each start and each stop */
	unsigned int base_sequence; /* seqlock: incremented when a reset swaps the bases */
	long long *base; /* the readings at the last start or reset; values are relative to them */
	long long *next_base; /* a reset fills this and then swaps, so no reader sees half a base */
	struct floors floors;
	bool parks; /* the next stop may leave the counters on */
	uint32_t *parking_word; /* shared with the kernel, or else @unwatched_word */
	uint32_t unwatched_word;
};

/* What the last stop found. Written by the stopping thread, and read under @state_sequence. */
struct set_result {
	int error;
	bool estimated; /* the counters were timed; if not, the next field and @coverage are stale */
	bool was_shared; /* the values are estimates, although the set is not multiplexed */
	long long *values;
	double *coverage;
};

/* What follows from the members and their counters. Each rebuild works all of it out anew. */
struct set_layout {
	read_fn *read_own; /* a copy of counters->read_own, which saves the fast path a load */
	bool direct; /* each member's value is simply the reading at the member's position */
	bool has_triggers;
	bool needs_reference; /* no fast path: even the owner takes a reference for each call */
	unsigned int nr_unrolled; /* the size of a small, direct set on a counter page; else 0 */
	bool outdated; /* the counters predate a removal or an option, and stay for their children */
	pid_t inherited_from; /* the thread whose children inherit the counters, or 0 */
	long long *buffers; /* one allocation for both bases, the start readings and the floors */
};

/* The state of overflow handlers, profiles and sampling, apart from each member's trigger. */
struct set_overflow {
	PAPI_overflow_handler_t handler;
	long long *start_readings; /* polled thresholds count from the start, whatever the resets */
	bool taking_samples; /* a try-lock: one caller at a time takes from the sample queue */
	bool taking_hits; /* a try-lock: one caller at a time adds to the profile buffers */
	bool has_timer;
	timer_t timer; /* polls the triggers that no interrupt serves */
};

/* The thread that created the set, or that last started one without a fixed target. */
struct set_owner {
	const void *pointer; /* its thread_pointer(), for the fast paths; NULL once it has exited */
	struct thread *thread; /* likewise NULL then */
	struct eventset *next, **link; /* the list of that thread's sets, or of the orphans */
};

/*
 * The configuration and @layout are changed under the library lock, but the counting calls read
 * them without it. So change them only between papi_handle_unpublish() and papi_handle_publish().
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
	struct counters *counters; /* NULL until needed, and after a failure to extend them */

	struct set_layout layout;
	struct set_run run;
	struct set_result final;
	struct set_overflow overflow;
};

/* Does it count its creator, and so keep that thread from running another? */
static inline bool papi_set_occupies_owner(const struct eventset *set)
{
	return !set->options.attached;
}

/* Does the set count whichever thread starts it? If not, it has a fixed target. */
static inline bool papi_set_follows_starter(const struct eventset *set)
{
	return !set->options.attached && !set->options.inherit && set->options.cpu < 0;
}

/* Take the lock and find the set. On failure the lock is not held. */
int papi_set_enter(int handle, struct eventset **set);

/* The same for a change: the set is stopped, off the hardware, and hidden until the end. */
int papi_set_begin_change(int handle, struct eventset **set);
int papi_set_end_change(struct eventset *set, int result);

int papi_set_check_bound(const struct eventset *set);

/* The rest needs the lock. */
int papi_set_bind(struct eventset *set, struct component *component);

/* Make the calling thread the owner of a hidden, idle set, and the thread that it counts. */
int papi_set_move_to_caller(struct eventset *set);

/* The member with this code; or NULL, having failed with @code_if_absent. */
struct member *papi_set_find(struct eventset *set, int event_code, int code_if_absent);

void papi_sets_shutdown(void);
void papi_sets_forget(bool close_descriptors);

/* In reading.c: after a change of layout, pick the code that reads it for its own thread. */
void papi_set_choose_reader(struct eventset *set);

/* Likewise: is the member's latest value the bit pattern of a double? Async-signal-safe. */
bool papi_member_holds_double(const struct eventset *set, const struct member *member);

/* In layout.c. The handle is hidden. */

/* Make the counters anew for the present members and options; on failure keep the old. */
int papi_set_rebuild(struct eventset *set);

/* The same, more cheaply, when the only change is one more member. */
int papi_set_extend(struct eventset *set);

/* Must the counters stay, because living children have inherited them? 1, 0 or an error. */
int papi_set_has_children(struct eventset *set);

/* Fail with PAPI_ECLOST if so. */
int papi_set_check_childless(struct eventset *set);

/* After a change that cannot be refused: close the counters until they are next needed. */
void papi_set_drop_counters(struct eventset *set);

#endif
