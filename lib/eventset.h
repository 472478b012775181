/* SPDX-License-Identifier: BSD-3-Clause */
/* An event set: its members, and the counters that they need. */
#ifndef PAPI_LIB_EVENTSET_H
#define PAPI_LIB_EVENTSET_H

#include <time.h>

#include "event.h"
#include "handle.h"

#define MAX_MEMBERS MAX_COUNTERS

struct thread;

enum set_state {
	SET_IDLE,
	SET_PARKED, /* stopped, as far as the program can tell, but the counters go on */
	SET_RUNNING,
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
 * The lock guards all of this but the first group, which the counting calls use
 * without it. The rest of what they use changes only while the handle is hidden.
 */
struct eventset {
	read_fn *read_own; /* the counters', one load nearer */
	struct counters *counters; /* NULL until needed, and after a failure to extend them */
	long long *base; /* the readings at the last start or reset */
	long long *spare; /* the next base; so that nobody ever sees half of one */
	const void *owner; /* the creator's thread pointer, while it lives */
	enum set_state state;
	unsigned int nr_rebases, nr_switches; /* other threads read again if these move */
	bool direct; /* each member's value is the reading in its own position */
	bool parks; /* the next stop may leave the counters on */
	uint32_t *parking_word; /* shared with the kernel, or else @unwatched_word */
	bool needs_visits; /* also from its own thread */
	unsigned int nr_unrolled; /* its size if it is direct, small and on a page; else 0 */
	struct handle *entry;
	int final_error; /* these three are what the last stop found */
	long long *final_values;
	double *final_coverage; /* meaningful only if @estimated */
	bool estimated;
	bool final_was_shared; /* the final values are estimates that the program did not ask for */
	struct floors floors;
	uint32_t unwatched_word;

	int handle;
	struct component *component; /* NULL while unbound */
	struct set_options options;
	int nr_members;
	struct member *members;
	pid_t inherited_from; /* the thread whose children inherit @counters, or 0 */
	bool counters_outdated; /* kept for their children, after a removal or a new option */
	long long *buffers; /* holds @base, @spare, @origin and the floors */
	long long *origin; /* the readings at the start, for emulated triggers */

	PAPI_overflow_handler_t handler;
	bool has_triggers;
	bool taking_samples; /* a lock that nobody waits for */
	bool taking_hits; /* a try-lock: one thread at a time adds to the profile buffers */
	bool has_timer;
	timer_t timer;

	struct thread *thread; /* the creator; NULL once it has exited */
	struct eventset *next, **link; /* among its creator's sets, or the orphans */
};

/* Does it count its creator, and so keep that thread from running another? */
static inline bool papi_set_takes_slot(const struct eventset *set)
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

/* @thread is exiting. Its sets stay, with the counts that they have. */
void papi_sets_orphan(struct thread *thread);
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
