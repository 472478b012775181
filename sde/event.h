/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A name has one struct event for the life of the process, which is registered and
 * unregistered any number of times. So no handle and no event set can ever dangle.
 */
#ifndef PAPI_SDE_EVENT_H
#define PAPI_SDE_EVENT_H

#include <sde_lib.h>

#include "base/compiler.h"
#include "components/sde/interface.h"

/* With "sde:::" before it, a name must fit PAPI's. */
#define MAX_NAME_LENGTH 1017
#define CACHE_LINE 64

enum kind {
	KIND_ABSENT,
	KIND_LEAVING, /* being unregistered: waiting for its readers */
	KIND_VARIABLE,
	KIND_CALLBACK,
	KIND_CREATED,
	KIND_GROUP,
	KIND_RECORDER,
	KIND_RECORD_COUNT,
	KIND_QUARTILE,
	KIND_COUNTING_SET,
};

/* What a name is registered as. Fields that its kind does not use are zero. */
struct source {
	enum kind kind;
	int mode, type;
	uint32_t operation; /* of a group */
	int quartile; /* from 0, the minimum, to 4 */
	size_t size; /* of a record */
	void *pointer; /* the variable, the callback's argument, or the recorder of a part */
	papi_sde_fptr_t callback;
	papi_sde_compare_t compare;
};

/*
 * A series is a run of registrations of one name whose counts add up: each a created counter in
 * PAPI_SDE_DELTA mode. Any other registration is a series by itself. See series.c.
 */
struct series {
	unsigned long id; /* the @born of its first registration */
	unsigned long previous_end; /* the clock when the series before it ended, or 0 */
	long long total; /* what its ended registrations have counted */
};

/* What a name's ended registrations have left behind. */
struct remains {
	struct series series; /* its @id is 0 if it cannot go on */
	unsigned long ended_at; /* the clock when a PAPI_SDE_DELTA registration last ended, or 0 */
	bool was_count; /* the latest registration was such a one */
};

/* Lock order: the registry's, then an event's data lock. Reading takes neither. */
struct event {
	long long count; /* or an int, widened to 64 bits; atomic, as are the next three */
	enum kind kind;
	unsigned int nr_armed;
	unsigned int nr_visitors;

	/* Constant for a visitor, and for the holder of either lock who has checked @kind. */
	struct source source;
	unsigned long born; /* the registry's clock at the registration */
	long long initial; /* the value that this registration counts from */
	struct series series;

	/* Atomic, field by field. Changed under the registry's lock, just before KIND_LEAVING. */
	struct remains remains;

	void *data; /* a recorder's or a counting set's, under the data lock */

	/* Atomic, and changed under the registry's lock. */
	bool has_reals; /* among a group's members, at any depth */
	struct sde_view *shared_view; /* upstream's libpapi reads through this one */

	/* Under the registry's lock. */
	const void *library;
	char *description;
	struct member *members;
	size_t nr_members;

	uint32_t id;
	char name[];
};

/* It belongs to the group for as long as that registration lasts. */
struct member {
	struct event *event;
	unsigned long born;
	bool has_deltas; /* it is a PAPI_SDE_DELTA counter, or a group that may have one */
};

/* Keeps a registration from ending. It lives on the visitor's stack. */
struct visit {
	struct event *event;
	struct visit *outer;
};

static inline enum kind kind_of(const struct event *event)
{
	return __atomic_load_n(&event->kind, __ATOMIC_SEQ_CST);
}

static inline bool is_registered(const struct event *event)
{
	return kind_of(event) > KIND_LEAVING;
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

#define refuse(...) (SDE_ERROR(__VA_ARGS__), SDE_EINVAL)

/* In lock.c. A thread may take the registry's lock again. */
void papi_sde_lock(void);
void papi_sde_unlock(void);
/* Fails if @event is not of that @kind, or in a handler that has interrupted a holder. */
int papi_sde_lock_data(const struct event *event, enum kind kind);
void papi_sde_unlock_data(const struct event *event);
/* False if it is not registered. Safe in a handler. */
bool papi_sde_visit(struct visit *visit, struct event *event);
void papi_sde_leave(struct visit *visit);
/* For an event that is leaving: wait until no other thread uses it. */
void papi_sde_drain(struct event *event);

/* In names.c. These need the registry's lock, but for the last. */
int papi_sde_intern(const char *full_name, struct event **event);
int papi_sde_intern_in(const void *library, const char *name, const char *suffix,
		       struct event **event);
/* NULL unless it is registered. */
struct event *papi_sde_look_up(const void *library, const char *name);
struct event *papi_sde_event_at(uint32_t id);

/* In registry.c. The clock advances whenever an event comes or goes. */
unsigned long papi_sde_clock(void);
/* With the lock: can it be registered as @source, or is it already? Then do so. */
int papi_sde_check_free(const struct event *event, const struct source *source);
void papi_sde_publish(struct event *event, const void *library, const struct source *source);
/* Both, without the lock. @handle may be NULL. */
int papi_sde_define(const void *library, const char *name, const struct source *source,
		    void **handle);

/* In hooks.c. Each tells PAPI about an event that is armed; no lock is held. */
void papi_sde_attach(const struct sde_hooks *hooks);
int papi_sde_report_increment(const struct event *event, long long latest, void *site);
void papi_sde_report_registration(const struct event *event);
void *papi_sde_increment_site(void);

/* In counter.c, for a visitor. Reals are the bits of doubles. */
long long papi_sde_fetch(struct event *event, const struct source *source);
int papi_sde_write(uint32_t id, long long value);

/* In series.c, with the lock: just before a registration is published, and before it is ended. */
void papi_sde_series_begin(struct event *event);
void papi_sde_series_end(struct event *event, unsigned long ended_at);
/* Without the lock. The copy is whole if the event was not registered, and the clock stood still. */
struct remains papi_sde_copy_remains(const struct event *event);

/* In recorder.c and counting_set.c. A copy is the caller's to free. */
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
/* With the lock, after a group has gained a member. */
void papi_sde_views_follow(void);

#endif
