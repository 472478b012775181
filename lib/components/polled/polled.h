/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The framework for polled components, whose events are numbers that are fetched at each read: most
 * often from a file in sysfs or procfs, otherwise from a socket or a vendor's library. Such a
 * component only has to find its events and parse their values.
 */
#ifndef PAPI_POLLED_H
#define PAPI_POLLED_H

#include <stdint.h>

#include "base/own_writes.h"
#include "events/component.h"

/* The contents of a source at one moment, shared by all events of a set that use that source. */
struct snapshot {
	int fd;
	char *data; /* NUL-terminated */
	size_t length;
	bool is_attached; /* @fd is the process_file of an attached set */
	struct own_writes own_writes; /* for the io component: the library's share of @data */
};

enum polled_kind {
	POLLED_COUNT, /* a count that is reported as the change since the start */
	POLLED_TOTAL, /* a count that is reported as it stands, whatever the start */
	POLLED_LEVEL,
	POLLED_SETTING, /* a level that PAPI_write() changes */
};

struct polled_event;

/* Extract the event's value from @snapshot. Must be async-signal-safe. */
typedef int parse_fn(const struct polled_event *event, const struct snapshot *snapshot,
		     long long *value);

struct polled_event {
	const char *name, *text, *units;
	const char *source; /* a path, unless the component has its own open() or get() */
	size_t snapshot_size; /* bytes to read from the source; 0 for a small file */
	enum polled_kind kind;
	int data_type, location;
	/* The name is another event's plus a qualifier, and is listed under it. */
	bool is_qualified;
	/* Another name of an event. It is not listed, so a sum over a pattern takes the event once. */
	bool is_alias;

	parse_fn *parse; /* NULL if the file is one number */
	/* Static data; @detail and @arguments are for parse(), get() and set(). */
	const void *detail;
	long long arguments[4];
	double scale; /* for parse() too */

	long long modulus; /* if not 0, the raw count wraps to 0 at this value */
	long long wrap_ns; /* if not 0, the shortest time in which the count can wrap fully */
	long long ceiling; /* if not 0, the raw count saturates at this value */
	long long min, max; /* the valid range of a POLLED_SETTING */
};

struct polled_component {
	/* Call papi_polled_offer() for each event that exists on this machine. */
	int (*scan)(struct polled_component *polled);
	void (*release)(void); /* optional: free what scan() acquired, even if scan() failed */
	const char *if_absent; /* the error message, with a remedy, if scan() finds no events */
	const char *if_denied; /* the remedy to show if the user may not read a source */
	bool changes; /* events come and go, so an unknown name is worth another scan */
	const char *process_file; /* the file in /proc/PID that an attached set reads, or NULL */

	/*
	 * For a source that is not a text file. open() returns a descriptor or an error code.
	 * take_snapshot() must be async-signal-safe.
	 */
	int (*open)(const struct polled_event *event, long long *cookie);
	int (*take_snapshot)(struct snapshot *snapshot, size_t size, long long cookie);

	/* For a source that is a call in a vendor's library, and so has no descriptor. */
	int (*get)(const struct polled_event *event, long long *value);
	int (*set)(const struct polled_event *event, long long value);

	/* What the last scan found. */
	struct polled_event **events;
	int nr_events;
};

/* In catalog.c. Add an event to the catalog. The event and its strings are copied. */
int papi_polled_offer(struct polled_component *polled, const struct polled_event *event);

/* Offer @event only if the component's get() can read it now. A failed read is not an error. */
int papi_polled_offer_if_read(struct polled_component *polled, const struct polled_event *event);

/* Call @visit for each path that matches @pattern, and stop at the first error. */
int papi_polled_glob(struct polled_component *polled, const char *pattern,
		     int (*visit)(struct polled_component *polled, const char *path));

int papi_polled_init(struct polled_component *polled);
void papi_polled_shutdown(struct polled_component *polled);
int papi_polled_find(struct polled_component *polled, const char *name, void **encoding);
void papi_polled_describe(const struct native *native, struct event_description *description);
/* List the unqualified events or, if @stem is not NULL, the qualified forms of that event. */
int papi_polled_list(struct polled_component *polled, const char *stem, name_fn *visit,
		     void *context);

/* In counters.c. */
int papi_polled_open(const struct polled_component *polled, const struct set_options *options,
		     const struct counter_spec *specs, int nr_specs, struct counters **counters);
int papi_polled_add(struct counters *counters, const struct native *native, bool sibling_runs);
/* The default for take_snapshot(): read the descriptor as a text file. */
int papi_polled_read_file(struct snapshot *snapshot, size_t size, long long cookie);
/* Check that @event can be opened and read. */
int papi_polled_try(const struct polled_component *polled, const struct polled_event *event);

/* In file.c. All are async-signal-safe, and none is a cancellation point. */
int papi_read_number_file(const char *path, long long *value);
long papi_read_at(int fd, void *buffer, size_t size, unsigned long offset);
int papi_write_number(int fd, long long value);
/* Find a complete line that starts with @key and a blank. Returns the text after @key, or NULL. */
const char *papi_find_line(const char *text, const char *key);
/* Parse the word number @index, counting from 0, of the line at @text as a decimal integer. */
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
