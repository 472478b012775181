/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The internals of libsde: its events, and the calls between its files.
 *
 * Each name "LIBRARY::EVENT" has one struct event, which is never freed, so a handle or an event
 * set never holds a dangling pointer. The name can be registered and unregistered any number of
 * times. A "registration" lasts from one such call to the next.
 *
 * The registry clock, papi_sde_clock(), is a logical clock that ticks whenever a registration
 * begins or ends. Every time in these structs is a value of that clock, and a registration is
 * identified by the time at which it began.
 */
#ifndef PAPI_SDE_EVENT_H
#define PAPI_SDE_EVENT_H

#include <sde_lib.h>

#include "base/compiler.h"
#include "components/sde/interface.h"

/* With the prefix "sde:::" and a NUL, a name must fit in PAPI_HUGE_STR_LEN bytes. */
#define MAX_NAME_LENGTH 1017
#define CACHE_LINE 64

enum kind {
	KIND_ABSENT, /* not registered */
	KIND_UNREGISTERING, /* waiting for the last references to be dropped */
	KIND_VARIABLE,
	KIND_CALLBACK,
	KIND_CREATED, /* a counter whose value libsde stores, in @count */
	KIND_GROUP,
	KIND_RECORDER,
	KIND_RECORD_COUNT, /* a recorder's summary event ":CNT" */
	KIND_QUARTILE, /* a recorder's summary events ":MIN" to ":MAX" */
	KIND_COUNTING_SET,
};

/* The arguments of a registration. Fields that @kind does not use are zero. */
struct source {
	enum kind kind;
	int mode, type;
	uint32_t operation; /* of a group: PAPI_SDE_SUM, PAPI_SDE_MAX or PAPI_SDE_MIN */
	int quartile; /* from 0 (the minimum) to 4 (the maximum) */
	size_t size; /* of one record of a recorder, in bytes */
	void *pointer; /* the variable, the callback's argument, or a summary event's recorder */
	papi_sde_fptr_t callback;
	papi_sde_compare_t compare;
};

/*
 * A series is a sequence of consecutive registrations of one name whose counts add up, because each
 * is a created counter in PAPI_SDE_DELTA mode. Any other registration forms a series of its own.
 * See series.c.
 */
struct series {
	unsigned long id; /* @registered_at of the first registration in the series */
	unsigned long previous_end; /* when the name's previous delta series ended, or 0 */
	long long total; /* sum of the final counts of the ended registrations */
};

/* What is kept of a name's past registrations, for reads while the name is not registered. */
struct history {
	struct series series; /* the latest series; @id is 0 if it cannot be continued */
	unsigned long ended_at; /* when a PAPI_SDE_DELTA registration last ended, or 0 */
	bool was_count; /* the latest registration was in PAPI_SDE_DELTA mode */
};

/* Lock order: the registry lock, then an event's data lock. Reading a number takes neither. */
struct event {
	/* Accessed atomically. */
	long long count; /* of a created counter or ":CNT"; or an int's value widened to 64 bits */
	enum kind kind;
	unsigned int nr_armed; /* overflow triggers that libpapi has on this event */
	unsigned int refcount; /* see papi_sde_event_get() */

	/*
	 * Constant during a registration. To read these fields, hold a reference, or hold either
	 * lock and check @kind.
	 */
	struct source source;
	unsigned long registered_at; /* when the current registration began */
	long long initial; /* the value that this registration counts from */
	struct series series;

	/*
	 * Each field is accessed atomically. Written under the registry lock, just before @kind
	 * becomes KIND_UNREGISTERING.
	 */
	struct history history;

	void *data; /* contents of a recorder or counting set; guarded by the data lock */

	/* Read atomically, and written under the registry lock. */
	bool has_reals; /* a group has had a floating-point member, at any depth */
	struct sde_view *shared_view; /* the view that upstream's libpapi reads; see upstream.c */

	/* Guarded by the registry lock. */
	const void *library;
	char *description;
	struct member *members;
	size_t nr_members;

	uint32_t id;
	char name[];
};

/* A member of a group. The membership ends when the registration @registered_at of @event ends. */
struct member {
	struct event *event;
	unsigned long registered_at;
	bool has_deltas; /* @event is a PAPI_SDE_DELTA counter, or a group that may contain one */
};

/*
 * A reference to an event's current registration: unregistering waits until it is dropped. The
 * struct lives on the holder's stack, and @outer links the references that one thread holds.
 */
struct event_ref {
	struct event *event;
	struct event_ref *outer;
};

static inline enum kind kind_of(const struct event *event)
{
	return __atomic_load_n(&event->kind, __ATOMIC_SEQ_CST);
}

static inline bool is_registered(const struct event *event)
{
	return kind_of(event) > KIND_UNREGISTERING;
}

static inline bool is_real(const struct source *source)
{
	return source->type == PAPI_SDE_double || source->type == PAPI_SDE_float;
}

static inline bool reads_as_pointer(enum kind kind)
{
	return kind == KIND_RECORDER || kind == KIND_QUARTILE || kind == KIND_COUNTING_SET;
}

static inline long long bits_of(double real)
{
	long long bits;

	__builtin_memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static inline long long wrapping_sum(long long a, long long b)
{
	return (long long)((unsigned long long)a + (unsigned long long)b);
}

/* Print the error message if PAPI_VERBOSE is set, and evaluate to SDE_EINVAL. */
#define refuse(...) (SDE_ERROR(__VA_ARGS__), SDE_EINVAL)

/* In lock.c. The registry lock is recursive. */
void papi_sde_lock(void);
void papi_sde_unlock(void);
/*
 * Take the data lock. Fails with SDE_EINVAL if @event is not of that @kind, and with SDE_EMISC if
 * the calling thread already holds a data lock, as a signal handler may find.
 */
int papi_sde_lock_data(const struct event *event, enum kind kind);
void papi_sde_unlock_data(const struct event *event);
/* Take a reference; returns false if @event is not registered. Async-signal-safe. */
bool papi_sde_event_get(struct event_ref *ref, struct event *event);
void papi_sde_event_put(struct event_ref *ref);
/* Wait until no other thread uses @event, whose kind is KIND_UNREGISTERING. */
void papi_sde_wait_for_users(struct event *event);

/* In names.c. To intern a name is to find or create its event. Needs the registry lock. */
int papi_sde_intern(const char *full_name, struct event **event);
int papi_sde_intern_in(const void *library, const char *name, const char *suffix,
		       struct event **event);
/* Returns NULL unless the event is registered. Needs the registry lock. */
struct event *papi_sde_look_up(const void *library, const char *name);
/* Returns NULL if no event has this @id. Needs no lock. */
struct event *papi_sde_event_at(uint32_t id);

/* In registry.c. */
unsigned long papi_sde_clock(void);
/* Check that @event is unregistered, or already registered as @source. Needs the registry lock. */
int papi_sde_check_free(const struct event *event, const struct source *source);
/* Register @event after that check, unless it is registered already. Needs the registry lock. */
void papi_sde_publish(struct event *event, const void *library, const struct source *source);
/* Take the registry lock, and intern, check and register @name. @handle may be NULL. */
int papi_sde_define(const void *library, const char *name, const struct source *source,
		    void **handle);

/* In hooks.c. The report functions tell libpapi about an armed event; call them with no lock. */
void papi_sde_attach(const struct sde_hooks *hooks);
int papi_sde_report_increment(const struct event *event, long long latest, void *site);
void papi_sde_report_registration(const struct event *event);
void *papi_sde_increment_site(void);

/*
 * In counter.c. papi_sde_fetch() needs a reference or the registry lock, and returns a
 * floating-point value as the bit pattern of a double.
 */
long long papi_sde_fetch(struct event *event, const struct source *source);
int papi_sde_write(uint32_t id, long long value);

/* In series.c. Call these under the registry lock, just before a registration begins or ends. */
void papi_sde_series_begin(struct event *event);
void papi_sde_series_end(struct event *event, unsigned long ended_at);
/*
 * Needs no lock. The copy is consistent if @event was not registered and the registry clock did not
 * tick during the call, so use the clock as a seqlock.
 */
struct history papi_sde_copy_history(const struct event *event);

/* In recorder.c and counting_set.c. The caller frees *@copy. */
int papi_sde_copy_records(struct event *recorder, void **copy);
int papi_sde_copy_quartile(struct event *recorder, int quartile, void **copy);
void papi_sde_free_records(void *data);
int papi_sde_copy_counting_set(struct event *set, void **copy);
void papi_sde_free_counting_set(void *data);

/* In group.c. */
bool papi_sde_member_is_current(const struct member *member);

/* In view.c; see struct sde_interface. */
int papi_sde_view_open(uint32_t id, struct sde_view **view);
void papi_sde_view_close(struct sde_view *view);
int papi_sde_view_read(struct sde_view *view, long long *value);
int papi_sde_view_peek(struct sde_view *view, long long *value);
int papi_sde_view_measure(struct sde_view *view, bool peek, struct sde_reading *reading);
void papi_sde_view_rebase(struct sde_view *view);
/* Update every view after a group has gained a member. Needs the registry lock. */
void papi_sde_views_sync(void);

#endif
