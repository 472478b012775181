/* SPDX-License-Identifier: BSD-3-Clause */
/* What libsde offers to libpapi. They are released apart, so the structs grow only at the end. */
#ifndef PAPI_SDE_INTERFACE_H
#define PAPI_SDE_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One event as one event set sees it, with bases of its own. */
struct sde_view;

enum sde_shape {
	SDE_ABSENT, /* not registered now */
	SDE_INCREMENTED, /* an integer that changes only through libsde */
	SDE_INTEGER,
	SDE_REAL, /* the bits of a double */
	SDE_POINTER, /* to memory from malloc() */
};

struct sde_facts {
	enum sde_shape shape;
	bool instant, writable;
};

enum sde_outcome {
	SDE_NO_VALUE, /* the event is not registered, and was not a count when it last was */
	SDE_COUNT_LOST, /* a part of the change since the base is unknown */
	SDE_HAS_INTEGER,
	SDE_HAS_REAL, /* the bits of a double */
	SDE_HAS_POINTER, /* which only read() gives */
};

/* A created counter that has been unregistered still has a count: its change until then. */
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

/* libsde calls these for an event that is armed, and holds no lock meanwhile. */
struct sde_hooks {
	/* It has been incremented, to @latest. */
	void (*check_overflow)(uint32_t id, long long latest);
	/* It has been registered as something that changes behind libsde's back. */
	int (*set_timer)(void);
};

/* Errors are SDE_E*, which equal PAPI's. An id is good for the life of the process. */
struct sde_interface {
	size_t size;
	void (*attach)(const struct sde_hooks *hooks);
	/* Any "LIBRARY::EVENT" has an id, registered or not. */
	int (*find)(const char *name, uint32_t *id);
	void (*describe)(uint32_t id, char *text, size_t size);
	int (*open)(uint32_t id, struct sde_view **view);
	void (*close)(struct sde_view *view);

	/* The rest is safe in a signal handler, but for read() of an SDE_POINTER. */

	/* Changes whenever an event comes or goes. */
	unsigned int (*list_version)(void);
	/* Ids are dense; NULL past the last. */
	const char *(*name)(uint32_t id);
	void (*get_facts)(uint32_t id, struct sde_facts *facts);
	int (*read)(struct sde_view *view, long long *value);
	/* As read(), but an SDE_POINTER is 0; and rebase() will count from this reading. */
	int (*peek)(struct sde_view *view, long long *value);
	void (*rebase)(struct sde_view *view);
	int (*write)(uint32_t id, long long value);
	/* These nest. arm() returns the count from which check_overflow()'s @latest goes on. */
	long long (*arm)(uint32_t id);
	void (*disarm)(uint32_t id);
	/* Within check_overflow(): the code that made the increment. */
	void *(*increment_site)(void);
	/* As read(), or with @peek as peek(), but tells a missing value from a count of -1. */
	int (*measure)(struct sde_view *view, bool peek, struct sde_reading *reading);
};

#define SDE_INTERFACE_SYMBOL "sde_ti_interface"
const struct sde_interface *sde_ti_interface(void) __attribute__((visibility("default")));

/* The hooks, as libpapi exports them. */
void papi_sde_check_overflow_status(uint32_t id, long long latest)
	__attribute__((visibility("default")));
int papi_sde_set_timer_for_overflow(void) __attribute__((visibility("default")));

#endif
