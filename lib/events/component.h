/* SPDX-License-Identifier: BSD-3-Clause */
/* A source of events. The core knows components only through this table. */
#ifndef PAPI_EVENTS_COMPONENT_H
#define PAPI_EVENTS_COMPONENT_H

#include <papi.h>

#include "base/thread.h"
#include "base/compiler.h"
#include "base/error.h"
#include "counters.h"

/* The position of the cpu component in papi_components[]. Presets are its events. */
#define CPU_COMPONENT 0
/* Not PAPI_PMU_MAX, which differs between the releases that share this code. */
#define MAX_PMU_NAMES 80

/* What a component can do on this machine, for this user, now. */
struct capabilities {
	int domains;
	const char *domain_remedy; /* what would make more of them available, or NULL */
	int granularities;
	int max_multiplexed;
	bool attach, cpu, inherit;
	bool hardware_overflow;
};

/* What is asked for rarely, and may be slow to find out. */
struct component_facts {
	const char *support_version;
	const char *pmu_names[MAX_PMU_NAMES];
	bool precise_overflow, kernel_profile, fast_read, fast_thread_time, unit_masks;
};

/* Strings are cut to fit. */
struct event_description {
	char text[PAPI_HUGE_STR_LEN];
	char units[PAPI_MIN_STR_LEN];
	int location; /* PAPI_LOCATION_* */
	int data_type; /* PAPI_DATATYPE_* */
	int value_type; /* PAPI_VALUETYPE_* */
	bool is_total; /* a running sum that is given as it stands, whatever the start or reset */
	bool is_absent; /* it may come later, and its kind is unknown until then */
	bool is_since_read; /* a level that is of the time since the last start, read or reset */
};

typedef int name_fn(void *context, const char *name);

/* The library's lock is held. Names are without the component's prefix. All are optional. */
struct component_ops {
	/* On first use. A failure disables the component, with its sentence as the reason. */
	int (*init)(void);
	void (*shutdown)(void);
	int (*get_capabilities)(struct capabilities *capabilities);
	int (*get_facts)(struct component_facts *facts);
	/* How many events can be counted at once. */
	int (*count_counters)(void);

	/* Give the event's @encoding, one block from malloc(); or PAPI_ENOEVNT if not ours. */
	int (*find)(const char *name, void **encoding);
	void (*describe)(const struct native *native, struct event_description *description);
	/* For units that take a file to find out. Only PAPI_get_event_info() asks. */
	int (*read_units)(const struct native *native, char *units, size_t size);
	/* Call @visit for each event that may exist here, until it fails. */
	int (*list)(name_fn *visit, void *context);
	/* If events come and go: a number that changes when they do. */
	unsigned int (*list_version)(void);
	/* As list(), for the event @name with each of its qualifiers in turn. */
	int (*list_qualifiers)(const char *name, name_fn *visit, void *context);
	/* Is this name only the stem of events, which a qualifier must complete? */
	bool (*is_stem)(const struct native *native);

	/* Make stopped counters. @sibling_runs if a set of the calling thread holds counters. */
	int (*open)(const struct set_options *options, const struct counter_spec *specs,
		    int nr_specs, bool sibling_runs, struct counters **counters);
	/* Append one. After a failure the counters are good only for closing or truncating. */
	int (*add)(struct counters *counters, const struct native *native, bool sibling_runs);

	/* Only the first component, which counts the presets, has these two. */
	bool (*has_pmu)(const char *name);
	const char *(*backend)(const char **why);
};

struct component {
	const char *name, *short_name, *description;
	const struct component_ops *ops;
	bool prefixed; /* its events are listed as "name:::event" */
	bool needs_prefix; /* and it is not asked about a name that lacks the prefix */
	int scope; /* PAPIX_SCOPE_*; the node, unless it is set */
	/*
	 * Only for one that stands on a vendor's library, which is slow to start and unsafe in
	 * a handler: could this name, without a prefix, be its own? It is not started otherwise.
	 */
	bool (*may_own)(const char *name);

	/* The core's, under the lock. */
	int index;
	bool tried, refused; /* init has been called; the program has disabled it */
	int disabled; /* PAPI_OK or an error code */
	char reason[512];
	int default_domain, default_granularity;
	int nr_counters; /* -1 until known */
};

static inline bool papi_component_is_vendors(const struct component *component)
{
	return component->may_own;
}

/* In lib/components/list.c. */
extern struct component *const papi_components[];
extern const int papi_nr_components;

/* The rest needs the lock. Component 0 is set up at once, the others on first use. */
int papi_components_init(void);
void papi_components_shutdown(void);

/* Return NULL, having failed with PAPI_ENOCMP, if there is no such one. */
struct component *papi_component_at(int index);
struct component *papi_component_named(const char *name, size_t length);

/* The position of the component with this name; or PAPI_ENOCMP. Needs no lock. */
int papi_component_index(const char *name, size_t length);

/* Make each use of the component fail with @reason. A @code of PAPI_OK enables it again. */
void papi_component_disable(struct component *component, int code, const char *reason);

/* Set it up if need be. If it is disabled, fail with @code and the reason. */
must_check int papi_component_use(struct component *component, int code);

/* These two fail only for lack of memory or descriptors. */
must_check int papi_component_capabilities(struct component *component,
					   struct capabilities *capabilities);
must_check int papi_component_nr_counters(struct component *component);

/* The options of a new set of the calling thread. */
void papi_component_default_options(const struct component *component, pid_t tid,
				    struct set_options *options);

#endif
