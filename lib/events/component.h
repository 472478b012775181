/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The interface that a component, a source of events, implements, and the calls that look
 * components up and start them. The layers below lib/components/ reach a component only through
 * struct component_ops and, for a set's counters, through counters.h.
 */
#ifndef PAPI_EVENTS_COMPONENT_H
#define PAPI_EVENTS_COMPONENT_H

#include <papi.h>

#include "base/thread.h"
#include "base/compiler.h"
#include "base/error.h"
#include "counters.h"

/* The position in papi_components[] of the cpu component, which also counts most presets. */
#define CPU_COMPONENT 0
/* Used in place of PAPI_PMU_MAX, whose value differs between the PAPI releases that we serve. */
#define MAX_PMU_NAMES 80

/* What a component can do on this machine, for this user, now. */
struct capabilities {
	int domains;
	/* How the user could get more domains, for error messages; or NULL. */
	const char *domain_remedy;
	int granularities;
	int max_multiplexed;
	bool attach, cpu, inherit;
	bool hardware_overflow;
};

/* Properties that only PAPI_get_component_info() needs, and that may be slow to find out. */
struct component_facts {
	const char *support_version;
	const char *pmu_names[MAX_PMU_NAMES];
	bool precise_overflow, kernel_profile, fast_read, fast_thread_time, unit_masks;
};

/* What a component reports about one native event. Longer strings are truncated. */
struct event_description {
	char text[PAPI_HUGE_STR_LEN];
	char units[PAPI_MIN_STR_LEN];
	int location; /* PAPI_LOCATION_* */
	int data_type; /* PAPI_DATATYPE_* */
	int value_type; /* PAPI_VALUETYPE_* */
	/* A running sum that is reported as it stands: a start or reset does not zero it. */
	bool is_total;
	bool is_pointer; /* a read gives the address of a list, as for an sde recorder */
	bool is_absent; /* the event is not registered yet (sde), so its type is still unknown */
	/* A level that covers only the time since the last start, read or reset. */
	bool is_since_read;
};

/* Called with each name of a listing. A nonzero result ends the listing and becomes its result. */
typedef int name_fn(void *context, const char *name);

/*
 * All operations are called with the library lock held, and all are optional. Event names are
 * passed without the "component:::" prefix. An operation must pass on a transient error (see
 * papi_is_transient()), and never report it as PAPI_ENOEVNT.
 */
struct component_ops {
	/*
	 * Called on the component's first use. After a transient error, the next use calls init()
	 * again. Any other error disables the component, with the error message as the reason.
	 * shutdown() is called only after an init() that succeeded.
	 */
	int (*init)(void);
	void (*shutdown)(void);
	/* get_capabilities(), get_facts() and count_counters() fail only with a transient error. */
	int (*get_capabilities)(struct capabilities *capabilities);
	int (*get_facts)(struct component_facts *facts);
	/* Returns how many events can be counted at once. */
	int (*count_counters)(void);

	/*
	 * Look an event up. @encoding gets the component's private data for the event, as one block
	 * from malloc() that the caller frees. Returns PAPI_ENOEVNT for an unknown name.
	 */
	int (*find)(const char *name, void **encoding);
	void (*describe)(const struct native *native, struct event_description *description);
	/*
	 * Replace the units from describe() by ones that must be read from a file. This is a
	 * separate operation because it can fail, and only PAPI_get_event_info() needs the units.
	 */
	int (*read_units)(const struct native *native, char *units, size_t size);
	/*
	 * Call @visit for each event that may exist here. The caller checks which can be counted.
	 */
	int (*list)(name_fn *visit, void *context);
	/*
	 * For a component with so many events that trying them all is slow: the number of names
	 * that list() would give, found without listing them. Returns 0 if there are few after all,
	 * or a transient error.
	 */
	int (*count_names)(void);
	/* For a component whose events come and go: a number that changes whenever they do. */
	unsigned int (*list_version)(void);
	/* Like list(), but gives the event @name once with each of its qualifiers. */
	int (*list_qualifiers)(const char *name, name_fn *visit, void *context);
	/* Is @native a stem, that is, an event that can be counted only with a unit mask? */
	bool (*is_stem)(const struct native *native);

	/*
	 * Create the counters for @specs, stopped. @sibling_runs is true if the calling thread has
	 * an active set of this component, whose counters would distort a test of whether the new
	 * ones fit.
	 */
	int (*open)(const struct set_options *options, const struct counter_spec *specs,
		    int nr_specs, bool sibling_runs, struct counters **counters);
	/* Append a counter. After a failure, @counters may only be closed or truncated. */
	int (*add)(struct counters *counters, const struct native *native, bool sibling_runs);
	/* In place of add(), for a component that has groups: append whole groups of counters. */
	int (*add_specs)(struct counters *counters, const struct counter_spec *specs, int nr_specs,
			 bool sibling_runs);

	/*
	 * Only the cpu component has these. has_pmu() tells whether libpfm4 has found a core PMU of
	 * that name, for the CPU lines of event files. backend() names the back end that sets try
	 * first, and gives the reason in @why.
	 */
	bool (*has_pmu)(const char *name);
	const char *(*backend)(const char **why);
};

struct component {
	const char *name, *short_name, *description;
	const struct component_ops *ops;
	bool prefixed; /* the events are listed as "component:::event" */
	bool needs_prefix; /* a name without that prefix is never looked up here */
	/*
	 * Every event is an integer count, and whether it can be counted depends only on the
	 * machine, the user's rights and the component's defaults.
	 */
	bool has_plain_events;
	/*
	 * Set if the events are shares since a set's start or reset, which meters and regions cannot
	 * add or subtract: the group of metrics that has the same values.
	 */
	const char *metric_group;
	int scope; /* PAPIX_SCOPE_*; the default, 0, is the whole node */
	/*
	 * Set only by a component that uses a vendor's library, which is slow to start and is not
	 * async-signal-safe. Tells whether @name, which has no prefix, could be one of the
	 * component's events, so that looking up other names does not start that library.
	 */
	bool (*may_own)(const char *name);

	/* The fields from here on are the component's run-time state, under the library lock. */
	int index;
	/* Tried: init() was called; refused: the program called PAPI_disable_component(). */
	bool tried, refused;
	int disabled; /* PAPI_OK, or the error code that disabled the component */
	char reason[512];
	int default_domain, default_granularity;
	int nr_counters; /* the cached result of count_counters(); negative until known */
	int max_multiplexed; /* the same for capabilities.max_multiplexed */
};

/* Does the component use a vendor's library? See may_own. */
static inline bool papi_component_is_vendors(const struct component *component)
{
	return component->may_own;
}

/*
 * A number, never 0, that differs for each default domain and granularity. Probes depend on those.
 */
static inline int papi_component_defaults(const struct component *component)
{
	return component->default_granularity * (PAPI_DOM_MAX + 1) + component->default_domain;
}

/* Defined in lib/components/list.c. */
extern struct component *const papi_components[];
extern const int papi_nr_components;

/*
 * A number, never 0, that changes with anything that PAPI_get_component_info() reports, apart from
 * the user's rights and the events of a component that has list_version(). Needs no lock to read.
 */
extern library_local unsigned long papi_components_version;

/* The caller holds the library lock. */
static inline void papi_components_note_change(void)
{
	WRITE_ONCE(papi_components_version, papi_components_version + 1);
}

/*
 * The functions from here on need the library lock, unless their comment says otherwise.
 * papi_components_init() starts only the cpu component; the others start on first use.
 */
int papi_components_init(void);
void papi_components_shutdown(void);

/* If there is no such component, both record PAPI_ENOCMP as the last error and return NULL. */
struct component *papi_component_at(int index);
struct component *papi_component_named(const char *name, size_t length);

/* The position of the component with this name; or PAPI_ENOCMP. Needs no lock. */
int papi_component_index(const char *name, size_t length);

/* Make each use of the component fail with @reason. A @code of PAPI_OK enables it again. */
void papi_component_disable(struct component *component, int code, const char *reason);

/*
 * Start the component, unless that has been tried. Returns PAPI_OK, a transient error, or, if the
 * component is disabled, @code with the reason as the error message.
 */
must_check int papi_component_use(struct component *component, int code);

/*
 * All three start the component if necessary, and fail only with a transient error. A disabled
 * component has minimal capabilities and 0 counters.
 */
must_check int papi_component_capabilities(struct component *component,
					   struct capabilities *capabilities);
must_check int papi_component_nr_counters(struct component *component);
must_check int papi_component_max_multiplexed(struct component *component);

/* Fill in the options that a new set of the thread @tid has by default. */
void papi_component_default_options(const struct component *component, pid_t tid,
				    struct set_options *options);

#endif
