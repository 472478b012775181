// SPDX-License-Identifier: BSD-3-Clause
/* The options of one event set: its target, domain, inheritance and multiplexing. */
#include <limits.h>
#include <sched.h>
#include <unistd.h>

#include "base/error.h"
#include "build_counters.h"
#include "base/lock.h"
#include "options.h"
#include "base/thread.h"
#include "trigger.h"

/*
 * The internal codes of PAPIX_set_start_on_exec() and papi_set_make_background(). They are negative
 * so that they cannot clash with a PAPI_set_opt() code of a later PAPI release.
 */
#define OPTION_FROM_EXEC (-1)
#define OPTION_BACKGROUND (-2)

/* Edits set->options for one option. On failure papi_set_option_set() restores the old options. */
typedef int change_fn(struct eventset *set, const PAPI_option_t *value,
		      const struct capabilities *can);

int papi_check_domain(struct component *component, int *domain, int code_if_unavailable)
{
	struct capabilities can;
	int err = papi_component_capabilities(component, &can);

	if (err)
		return err;
	if (*domain == PAPI_DOM_ALL)
		*domain = can.domains;
	if (!(*domain & ~can.domains))
		return PAPI_OK;
	if (*domain & ~can.domains & PAPI_DOM_OTHER)
		return papi_fail(code_if_unavailable, "PAPI_DOM_OTHER cannot be counted on Linux");
	return papi_failf(code_if_unavailable, "that domain cannot be counted: %s",
			  can.domain_remedy ?: "the component does not distinguish domains");
}

int papi_check_granularity(struct component *component, int granularity)
{
	struct capabilities can;
	int err = papi_component_capabilities(component, &can);

	if (err)
		return err;
	if (granularity > 0 && !(granularity & (granularity - 1)) &&
	    (granularity & can.granularities))
		return PAPI_OK;
	return papi_failf(PAPI_EINVAL,
			  "the granularity must be a single PAPI_GRN_* bit of those available, %#x",
			  (unsigned int)can.granularities);
}

static int unsupported(const struct eventset *set, const char *what)
{
	return papi_failf(PAPI_ECMP, "the %s component cannot %s", set->component->name, what);
}

static int attach(struct eventset *set, const PAPI_option_t *value, const struct capabilities *can)
{
	unsigned long tid =
		(unsigned long)papi_thread_tid_of(value->attach.tid) ?: value->attach.tid;

	if (!can->attach)
		return unsupported(set, "attach to threads");
	if (set->options.cpu >= 0)
		return papi_fail(
			PAPI_ECMP,
			"the event set counts a CPU, so it cannot be attached to a thread");
	if (set->options.attached)
		return papi_fail(PAPI_EINVAL, "the event set is attached already; detach it first");
	if (tid > INT_MAX)
		return papi_failf(
			PAPI_ESYS,
			"there is no thread %lu; pass a kernel thread id, or the PAPI_thread_id() of a registered thread",
			tid);
	set->options.attached = true;
	set->options.tid = (pid_t)tid ?: papi_thread_tid();
	return PAPI_OK;
}

static int detach(struct eventset *set, const PAPI_option_t *value maybe_unused,
		  const struct capabilities *can maybe_unused)
{
	if (!set->options.attached || set->options.cpu >= 0)
		return papi_fail(PAPI_EINVAL, "the event set is not attached to a thread");
	set->options.attached = false;
	set->options.tid = set->owner.thread ? set->owner.thread->tid : 0;
	return PAPI_OK;
}

static int check_not_following(const struct eventset *set)
{
	if (set->options.attached && set->options.cpu < 0)
		return papi_fail(PAPI_EINVAL,
				 "the event set is attached to a thread; detach it first");
	if (set->options.inherit || set->options.from_exec)
		return papi_fail(
			PAPI_ECMP,
			"an event set that is inherited, or starts at an exec, cannot count a CPU");
	return PAPI_OK;
}

/* Permission is checked when the component opens the counters, since it knows the remedy. */
static int attach_cpu(struct eventset *set, const PAPI_option_t *value,
		      const struct capabilities *can)
{
	int err = check_not_following(set);

	if (!(can->granularities & PAPI_GRN_SYS))
		return unsupported(set, "count a CPU");
	if (value->cpu.cpu_num >= (unsigned long)sysconf(_SC_NPROCESSORS_CONF))
		return papi_failf(PAPI_EINVAL, "there is no CPU %u", value->cpu.cpu_num);
	if (err)
		return err;
	set->options.attached = true;
	set->options.cpu = (int)value->cpu.cpu_num;
	return PAPI_OK;
}

static int set_granularity(struct eventset *set, const PAPI_option_t *value,
			   const struct capabilities *can maybe_unused)
{
	int granularity = value->granularity.granularity;
	int err = papi_check_granularity(set->component, granularity);

	if (!err && granularity == PAPI_GRN_SYS)
		err = check_not_following(set);
	if (err)
		return err;
	set->options.granularity = granularity;
	if (!set->options.attached)
		set->options.cpu = granularity == PAPI_GRN_SYS ? sched_getcpu() : -1;
	return PAPI_OK;
}

static int set_domain(struct eventset *set, const PAPI_option_t *value,
		      const struct capabilities *can maybe_unused)
{
	set->options.domain = value->domain.domain;
	if (set->options.domain < PAPI_DOM_MIN || set->options.domain > PAPI_DOM_MAX)
		return papi_fail(PAPI_EINVAL_DOM, "the domain must be made of PAPI_DOM_* bits");
	return papi_check_domain(set->component, &set->options.domain, PAPI_EINVAL_DOM);
}

static int set_inherit(struct eventset *set, const PAPI_option_t *value,
		       const struct capabilities *can)
{
	if (!can->inherit)
		return unsupported(set, "count children");
	if (set->options.cpu >= 0)
		return papi_fail(PAPI_ECMP,
				 "the event set counts a CPU, so it cannot be inherited");
	set->options.inherit = value->inherit.inherit != PAPI_INHERIT_NONE;
	return PAPI_OK;
}

static int set_from_exec(struct eventset *set, const PAPI_option_t *value,
			 const struct capabilities *can)
{
	if (!can->inherit)
		return unsupported(set, "wait for an exec");
	if (set->options.cpu >= 0)
		return papi_fail(PAPI_ECMP,
				 "the event set counts a CPU, so it cannot start at an exec");
	set->options.from_exec = value->inherit.inherit;
	return PAPI_OK;
}

static int set_background(struct eventset *set, const PAPI_option_t *value maybe_unused,
			  const struct capabilities *can maybe_unused)
{
	set->options.background = true;
	return PAPI_OK;
}

/* The kernel does the multiplexing, so the interval is ignored and the flags are only stored. */
static int set_multiplex(struct eventset *set, const PAPI_option_t *value,
			 const struct capabilities *can)
{
	if (set->options.multiplex)
		return papi_fail(PAPI_EINVAL, "the event set is multiplexed already");
	if (!can->max_multiplexed)
		return unsupported(set, "multiplex");
	set->options.multiplex = true;
	set->options.multiplex_flags = value->multiplex.flags;
	return PAPI_OK;
}

static int set_address_range(struct eventset *set maybe_unused,
			     const PAPI_option_t *value maybe_unused,
			     const struct capabilities *can maybe_unused)
{
	return papi_fail(PAPI_ENOSUPP, "counting cannot be limited to a range of addresses");
}

static const struct set_option {
	int code;
	size_t handle_offset;
	change_fn *change;
} set_options[] = {
	{ PAPI_ATTACH, offsetof(PAPI_option_t, attach.eventset), attach },
	{ PAPI_DETACH, offsetof(PAPI_option_t, attach.eventset), detach },
	{ PAPI_CPU_ATTACH, offsetof(PAPI_option_t, cpu.eventset), attach_cpu },
	{ PAPI_GRANUL, offsetof(PAPI_option_t, granularity.eventset), set_granularity },
	{ PAPI_DOMAIN, offsetof(PAPI_option_t, domain.eventset), set_domain },
	{ PAPI_INHERIT, offsetof(PAPI_option_t, inherit.eventset), set_inherit },
	{ OPTION_FROM_EXEC, offsetof(PAPI_option_t, inherit.eventset), set_from_exec },
	{ OPTION_BACKGROUND, offsetof(PAPI_option_t, inherit.eventset), set_background },
	{ PAPI_MULTIPLEX, offsetof(PAPI_option_t, multiplex.eventset), set_multiplex },
	{ PAPI_DATA_ADDRESS, offsetof(PAPI_option_t, addr.eventset), set_address_range },
	{ PAPI_INSTR_ADDRESS, offsetof(PAPI_option_t, addr.eventset), set_address_range },
};

static const struct set_option *find_option(int code)
{
	for (int i = 0; i < ARRAY_SIZE(set_options); i++) {
		if (set_options[i].code == code)
			return &set_options[i];
	}
	return NULL;
}

static int handle_in(int option, const PAPI_option_t *value)
{
	return *(const int *)((const char *)value + find_option(option)->handle_offset);
}

bool papi_is_set_option(int option)
{
	return option > 0 && find_option(option);
}

/*
 * Can an inherited set keep its counters when its options go from @a to @b? Multiplexing is not
 * compared: inherited counters are flexible in any case, so that option affects only later adds.
 */
static bool count_alike(const struct set_options *a, const struct set_options *b)
{
	return a->inherit && b->inherit && a->tid == b->tid && a->cpu == b->cpu &&
	       a->domain == b->domain && a->from_exec == b->from_exec;
}

/*
 * Make the counters match the new options. Reopening them would lose the children that have
 * inherited them, so the counters are kept if they can be; otherwise the rebuild refuses the
 * change.
 */
static int apply_options(struct eventset *set, const struct set_options *before)
{
	int has_children = count_alike(before, &set->options) ? papi_set_has_children(set) : 0;

	if (has_children < 0)
		return has_children;
	if (has_children) {
		set->layout.outdated = true;
		return PAPI_OK;
	}
	/* Build even an empty set, so that a missing or forbidden target is reported at once. */
	return set->component->ops->open ? papi_set_rebuild(set) : PAPI_OK;
}

static void restore_options(struct eventset *set, const struct set_options *before)
{
	set->options = *before;
	/* If the owner had exited, even a failed rebuild has made the caller the owner. */
	if (!set->options.attached && set->owner.thread)
		set->options.tid = set->owner.thread->tid;
}

int papi_set_option_set(int option, const PAPI_option_t *value)
{
	struct set_options before;
	struct capabilities can;
	struct eventset *set;
	int err = papi_set_begin_change(handle_in(option, value), &set);

	if (err)
		return err;
	err = papi_set_check_bound(set) ?: papi_component_capabilities(set->component, &can);
	if (err)
		return papi_set_end_change(set, err);

	before = set->options;
	err = find_option(option)->change(set, value, &can) ?: papi_set_check_triggers(set);
	err = err ?: apply_options(set, &before);
	if (err)
		restore_options(set, &before);
	return papi_set_end_change(set, err);
}

static int get(const struct eventset *set, int option, PAPI_option_t *value)
{
	const struct set_options *options = &set->options;
	bool on_thread = options->attached && options->cpu < 0;

	switch (option) {
	case PAPI_ATTACH:
	case PAPI_DETACH:
		value->attach.tid = on_thread ? options->tid : 0;
		return on_thread == (option == PAPI_ATTACH);
	case PAPI_CPU_ATTACH:
		value->cpu.cpu_num = options->attached && !on_thread ? options->cpu : 0;
		return options->attached && !on_thread;
	case PAPI_MULTIPLEX:
		value->multiplex.ns = MULTIPLEX_NS;
		value->multiplex.flags = options->multiplex_flags;
		return options->multiplex;
	case PAPI_GRANUL:
		value->granularity.granularity = options->granularity;
		return PAPI_OK;
	case PAPI_DOMAIN:
		value->domain.domain = options->domain;
		return PAPI_OK;
	case PAPI_INHERIT:
		value->inherit.inherit = options->inherit;
		return PAPI_OK;
	default:
		return set_address_range(NULL, NULL, NULL);
	}
}

int papi_set_option_get(int option, PAPI_option_t *value)
{
	struct eventset *set;
	int result = papi_set_enter(handle_in(option, value), &set);

	if (result)
		return result;
	result = get(set, option, value);
	papi_unlock();
	return result;
}

int PAPI_attach(int handle, unsigned long tid)
{
	return papi_set_option_set(PAPI_ATTACH, &(PAPI_option_t){ .attach = { handle, tid } });
}

int PAPI_detach(int handle)
{
	return papi_set_option_set(PAPI_DETACH, &(PAPI_option_t){ .attach = { handle, 0 } });
}

int PAPI_multiplex_init(void)
{
	return PAPI_OK;
}

int PAPI_set_multiplex(int handle)
{
	return papi_set_option_set(PAPI_MULTIPLEX,
				   &(PAPI_option_t){ .multiplex.eventset = handle });
}

int PAPI_get_multiplex(int handle)
{
	return papi_set_option_get(PAPI_MULTIPLEX,
				   &(PAPI_option_t){ .multiplex.eventset = handle }) == 1;
}

int PAPIX_set_start_on_exec(int handle, int enable)
{
	return papi_set_option_set(OPTION_FROM_EXEC,
				   &(PAPI_option_t){ .inherit = { handle, enable } });
}

int papi_set_make_background(int handle)
{
	return papi_set_option_set(OPTION_BACKGROUND,
				   &(PAPI_option_t){ .inherit.eventset = handle });
}
