/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The interface between libsde and libpapi. A process may combine different releases of the two, so
 * the structs may grow only at the end.
 */
#ifndef PAPI_SDE_INTERFACE_H
#define PAPI_SDE_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One event as one event set sees it, with that set's own bases. See sde/view.c. */
struct sde_view;

/* What type of value an event has, and how that value changes. */
enum sde_shape {
	SDE_ABSENT, /* not registered now */
	SDE_INCREMENTED, /* an integer that changes only by calls to libsde */
	SDE_INTEGER, /* an integer that can change without libsde's knowledge */
	SDE_REAL, /* the bits of a double */
	SDE_POINTER, /* a pointer to memory from malloc(), which the reader frees */
};

struct sde_facts {
	enum sde_shape shape;
	bool instant, writable;
};

/* What a read has found. */
enum sde_outcome {
	SDE_NO_VALUE, /* not registered, and not in PAPI_SDE_DELTA mode when it last was */
	SDE_COUNT_LOST, /* some of the change since the base is unknown */
	SDE_HAS_INTEGER,
	SDE_HAS_REAL, /* the bits of a double */
	SDE_HAS_POINTER, /* the value is a pointer; call read() to get it */
};

/*
 * The result of measure(). A reading can have a value although @registered is false: a created
 * counter keeps what it had counted until it was unregistered.
 */
struct sde_reading {
	enum sde_outcome outcome;
	bool registered;
	long long value; /* 0 unless the outcome is an integer or a real */
};

static inline bool sde_has_number(enum sde_outcome outcome)
{
	return outcome == SDE_HAS_INTEGER || outcome == SDE_HAS_REAL;
}

/* What PAPI_read() gives: as in upstream PAPI, -1 marks an event that has no value now. */
static inline long long sde_value_or_marker(const struct sde_reading *reading)
{
	return reading->registered && sde_has_number(reading->outcome) ? reading->value : -1;
}

/* libsde calls these functions of libpapi for an event that is armed, with no lock held. */
struct sde_hooks {
	/* The event @id has been incremented, and its count is now @latest. */
	void (*check_overflow)(uint32_t id, long long latest);
	/*
	 * The event has been registered as a variable, a callback or a group. libsde does not see
	 * those change, so libpapi must poll the event.
	 */
	int (*set_timer)(void);
};

/* Errors are SDE_E* codes, which equal PAPI's. An id stays valid for the life of the process. */
struct sde_interface {
	size_t size;
	void (*attach)(const struct sde_hooks *hooks);
	/* Any name of the form "LIBRARY::EVENT" gets an id, whether or not it is registered. */
	int (*find)(const char *name, uint32_t *id);
	void (*describe)(uint32_t id, char *text, size_t size);
	int (*open)(uint32_t id, struct sde_view **view);
	void (*close)(struct sde_view *view);

	/* The functions below are async-signal-safe, except for read() of an SDE_POINTER. */

	/* Returns a number that changes whenever an event is registered or unregistered. */
	unsigned int (*list_version)(void);
	/* Ids count up from 0 without gaps. Returns NULL for an id past the last. */
	const char *(*name)(uint32_t id);
	void (*get_facts)(uint32_t id, struct sde_facts *facts);
	int (*read)(struct sde_view *view, long long *value);
	/* Like read(), but an SDE_POINTER reads as 0, and the reading is saved for rebase(). */
	int (*peek)(struct sde_view *view, long long *value);
	/* Make the reading of the latest peek() the view's base. */
	void (*rebase)(struct sde_view *view);
	int (*write)(uint32_t id, long long value);
	/*
	 * Calls of arm() and disarm() nest. arm() returns the event's current count, on the same
	 * scale as the @latest of check_overflow().
	 */
	long long (*arm)(uint32_t id);
	void (*disarm)(uint32_t id);
	/* During check_overflow(): the address of the code that made the increment. */
	void *(*increment_site)(void);
	/* Like read(), or like peek() if @peek, but tells a missing value from a count of -1. */
	int (*measure)(struct sde_view *view, bool peek, struct sde_reading *reading);
};

#define SDE_INTERFACE_SYMBOL "sde_ti_interface"
const struct sde_interface *sde_ti_interface(void) __attribute__((visibility("default")));

/* libpapi's two hooks, exported under the names that upstream's libpapi gives them. */
void papi_sde_check_overflow_status(uint32_t id, long long latest)
	__attribute__((visibility("default")));
int papi_sde_set_timer_for_overflow(void) __attribute__((visibility("default")));

#endif
