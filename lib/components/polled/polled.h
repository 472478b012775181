/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * For components whose events are numbers that the kernel shows on request, most
 * often in sysfs or procfs. Such a component only finds its events and parses them.
 */
#ifndef PAPI_POLLED_H
#define PAPI_POLLED_H

#include <stdint.h>

#include "events/component.h"

/* One look at a source, which all the events of a set that have that source share. */
struct snapshot {
	int fd;
	char *data; /* with a NUL after it */
	size_t length;
};

enum polled_kind {
	POLLED_COUNT, /* given as the change since the start */
	POLLED_TOTAL, /* a count that is given as it stands */
	POLLED_LEVEL,
	POLLED_SETTING, /* a level that PAPI_write() changes */
};

struct polled_event;

/* Safe in a handler. */
typedef int parse_fn(const struct polled_event *event, const struct snapshot *snapshot,
		     long long *value);

struct polled_event {
	const char *name, *text, *units;
	const char *source; /* a path, unless the component has its own open() or get() */
	size_t snapshot_size; /* 0 for a small file */
	enum polled_kind kind;
	int data_type, location;
	bool is_qualified; /* listed under the event whose name it extends */

	parse_fn *parse; /* NULL if the file is one number */
	const void *detail; /* static; this and the next are for parse() */
	long long arguments[4];

	long long modulus; /* if not 0, the count wraps to 0 there */
	long long wrap_ns; /* if not 0, it could go all the way round in that time */
	long long ceiling; /* if not 0, the count sticks there */
	long long min, max; /* of a setting */
};

struct polled_component {
	/* Call papi_polled_offer() for each event that there is. */
	int (*scan)(struct polled_component *polled);
	void (*release)(void); /* optional: give back what scan() took, even if it failed */
	const char *if_absent; /* why there may be no events, and what would help */
	const char *if_denied; /* what would let this user read them */
	bool changes; /* events come and go, so an unknown name is worth another scan */
	const char *process_file; /* in /proc/PID, the source of a set that is attached; or NULL */

	/* For a source that is no text file. The second is safe in a handler. */
	int (*open)(const struct polled_event *event, long long *cookie);
	int (*take_snapshot)(struct snapshot *snapshot, size_t size, long long cookie);

	/* For a source that is a call in a vendor's library, and so has no descriptor. */
	int (*get)(const struct polled_event *event, long long *value);
	int (*set)(const struct polled_event *event, long long value);

	/* What the last scan found. */
	struct polled_event **events;
	int nr_events;
};

/* In catalog.c. The event and its strings are copied. */
int papi_polled_offer(struct polled_component *polled, const struct polled_event *event);

/* The same if the component's get() can read it now; if not, that is no error. */
int papi_polled_offer_if_read(struct polled_component *polled, const struct polled_event *event);

/* Call @visit for each path that matches, until it fails. */
int papi_polled_glob(struct polled_component *polled, const char *pattern,
		     int (*visit)(struct polled_component *polled, const char *path));

int papi_polled_init(struct polled_component *polled);
void papi_polled_shutdown(struct polled_component *polled);
int papi_polled_find(struct polled_component *polled, const char *name, void **encoding);
void papi_polled_describe(const struct native *native, struct event_description *description);
/* The events, or with a @stem its qualified forms. */
int papi_polled_list(struct polled_component *polled, const char *stem, name_fn *visit,
		     void *context);

/* In counters.c. */
int papi_polled_open(const struct polled_component *polled, const struct set_options *options,
		     const struct counter_spec *specs, int nr_specs, struct counters **counters);
int papi_polled_add(struct counters *counters, const struct native *native, bool sibling_runs);
int papi_polled_try(const struct polled_component *polled, const struct polled_event *event);

/* In file.c. All are safe in a handler, and none is a cancellation point. */
long papi_read_at(int fd, void *buffer, size_t size, unsigned long offset);
int papi_write_number(int fd, long long value);
/* What follows @key and a blank at the start of a whole line, or NULL. */
const char *papi_find_line(const char *text, const char *key);
/* The word at @index of the line at @text, counting from 0. */
int papi_parse_word(const char *text, int index, long long *value);
int papi_parse_lone_number(const struct snapshot *snapshot, long long *value);
int papi_fail_garbled(void);
int papi_fail_gone(void);

/* Define the component_ops @ops for the polled_component @polled. */
#define DEFINE_POLLED_OPS(ops, polled)                                                             \
	static int ops##_init(void)                                                                \
	{                                                                                          \
		return papi_polled_init(&(polled));                                                \
	}                                                                                          \
	static void ops##_shutdown(void)                                                           \
	{                                                                                          \
		papi_polled_shutdown(&(polled));                                                   \
	}                                                                                          \
	static int ops##_get_capabilities(struct capabilities *capabilities)                       \
	{                                                                                          \
		capabilities->attach = (polled).process_file;                                      \
		capabilities->max_multiplexed = MAX_COUNTERS; /* all count at once */              \
		return PAPI_OK;                                                                    \
	}                                                                                          \
	static int ops##_count_counters(void)                                                      \
	{                                                                                          \
		return (polled).nr_events < MAX_COUNTERS ? (polled).nr_events : MAX_COUNTERS;      \
	}                                                                                          \
	static int ops##_find(const char *name, void **encoding)                                   \
	{                                                                                          \
		return papi_polled_find(&(polled), name, encoding);                                \
	}                                                                                          \
	static int ops##_list_qualifiers(const char *stem, name_fn *visit, void *context)          \
	{                                                                                          \
		return papi_polled_list(&(polled), stem, visit, context);                          \
	}                                                                                          \
	static int ops##_list(name_fn *visit, void *context)                                       \
	{                                                                                          \
		return papi_polled_list(&(polled), NULL, visit, context);                          \
	}                                                                                          \
	static int ops##_open(const struct set_options *options, const struct counter_spec *specs, \
			      int nr_specs, bool sibling_runs maybe_unused,                        \
			      struct counters **counters)                                          \
	{                                                                                          \
		return papi_polled_open(&(polled), options, specs, nr_specs, counters);            \
	}                                                                                          \
	static const struct component_ops ops = {                                                  \
		.init = ops##_init,                                                                \
		.shutdown = ops##_shutdown,                                                        \
		.get_capabilities = ops##_get_capabilities,                                        \
		.count_counters = ops##_count_counters,                                            \
		.find = ops##_find,                                                                \
		.describe = papi_polled_describe,                                                  \
		.list = ops##_list,                                                                \
		.list_qualifiers = ops##_list_qualifiers,                                          \
		.open = ops##_open,                                                                \
		.add = papi_polled_add,                                                            \
	}

#endif
