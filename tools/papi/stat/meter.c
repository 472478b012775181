// SPDX-License-Identifier: BSD-3-Clause
/* Building, starting and reading the event sets of papi stat, and summing their counts. */
#include <errno.h>

#include "document.h"
#include "meter.h"
#include "events.h"
#include "table.h"
#include "text.h"

#define MAX_ATTACH_ATTEMPTS 10
#define MAX_THREAD_ATTEMPTS 1000
#define NO_MEMBER (-1)

/*
 * One event set. It holds the plan's events of one component, in the plan's order, and then any
 * reference events (see uncounted.h) that the plan does not have already.
 */
struct metered_set {
	int handle, component;
	/*
	 * The positions of the reference events in the set, or NO_MEMBER. The clock's count is also
	 * the set's weight when the coverages of several sets are averaged.
	 */
	int clock, faults;
	long long *earlier; /* the previous values, if the set has node-wide running totals */
};

/* Why a set could not be built. PAPIX_last_error() has the details. */
struct refusal {
	int error; /* PAPI_OK if there was none */
	const char *what; /* completes the message "cannot count ..." */
};

/* One event's sums over all the sets that count it. */
struct event_total {
	long long count;
	double real_count;
	double weight, missed_weight;
	char *error;
};

static struct metered_set *add_set(struct stat_meter *meter, int component)
{
	struct metered_set *set;

	meter->sets = grow_array(meter->sets, meter->nr_sets, sizeof(*meter->sets));
	set = &meter->sets[meter->nr_sets++];
	*set = (struct metered_set){
		.handle = PAPI_NULL, .component = component, .clock = NO_MEMBER, .faults = NO_MEMBER
	};
	check(PAPI_create_eventset(&set->handle), "cannot create an event set");
	check(PAPI_assign_eventset_component(set->handle, component), "cannot count");
	return set;
}

static void drop_sets(struct stat_meter *meter, int first)
{
	while (meter->nr_sets > first) {
		int handle = meter->sets[--meter->nr_sets].handle;

		/* Ignore the error of a set that is not running. */
		PAPI_stop(handle, NULL);
		destroy_set(handle);
		free(meter->sets[meter->nr_sets].earlier);
	}
}

static struct refusal add_events(const struct stat_plan *plan, const struct metered_set *set)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];
		int error = event->component == set->component ?
				    PAPI_add_event(set->handle, event->code) :
				    PAPI_OK;

		if (error)
			return (struct refusal){ error, event->name };
	}
	return (struct refusal){ 0 };
}

/*
 * Set *@position to the set's member that counts a reference event: the user's own event
 * @usual_name if the plan has it, and otherwise @reference_name, which is added. Sharing the user's
 * event saves a counter for each thread, and on the perf back end a file descriptor.
 */
static int find_or_add_reference(const struct stat_plan *plan, const struct metered_set *set,
				 const char *usual_name, const char *reference_name, int *position)
{
	*position = 0;
	for (int i = 0; i < plan->nr_events; i++) {
		if (!strcasecmp(plan->events[i].name, usual_name))
			return PAPI_OK;
		*position += plan->events[i].component == set->component;
	}
	*position = PAPI_num_events(set->handle);
	return PAPI_add_named_event(set->handle, reference_name);
}

/* The set is always multiplexed. That loses nothing: if all events fit, all are counted exactly. */
static struct refusal fill_cpu_set(const struct stat_plan *plan, struct metered_set *set,
				   const struct stat_target *target)
{
	PAPI_option_t domain = { .domain = { .eventset = set->handle,
					     .domain = PAPI_DOM_USER | PAPI_DOM_KERNEL } };
	int error = target->with_kernel ? PAPI_set_opt(PAPI_DOMAIN, &domain) : PAPI_OK;
	struct refusal refusal;

	if (error)
		return (struct refusal){ error, "kernel mode" };
	error = PAPI_set_multiplex(set->handle);
	if (error)
		return (struct refusal){ error, "with multiplexing" };
	refusal = add_events(plan, set);
	/* For a command, the command_watch counts the reference events in a set of its own. */
	if (refusal.error || target->kind == TARGET_COMMAND)
		return refusal;
	error = find_or_add_reference(plan, set, "perf::TASK-CLOCK", REFERENCE_CLOCK, &set->clock);
	if (error || target->kind == TARGET_CPUS)
		return (struct refusal){ error, "time" };
	error = find_or_add_reference(plan, set, "perf::PAGE-FAULTS", REFERENCE_FAULTS,
				      &set->faults);
	return (struct refusal){ error, "page faults" };
}

static void exit_if_refused(struct refusal refusal)
{
	if (refusal.error)
		exit_with_text("cannot count %s: %s", refusal.what, PAPIX_last_error());
}

static struct refusal add_thread_set(struct stat_meter *meter, const struct stat_target *target,
				     pid_t tid)
{
	struct metered_set *set = add_set(meter, CPU_COMPONENT);
	PAPI_option_t inherit = { .inherit = { set->handle, PAPI_INHERIT_ALL } };
	bool is_command = target->kind == TARGET_COMMAND;
	int error = PAPI_attach(set->handle, tid) ?: PAPI_set_opt(PAPI_INHERIT, &inherit);

	if (!error && is_command)
		error = PAPIX_set_start_on_exec(set->handle, 1);
	if (error)
		return (struct refusal){ error, is_command ? "the command" : "the process" };
	return fill_cpu_set(meter->plan, set, target);
}

/* The first @index threads used up the limit; extrapolate to what all @nr_threads would need. */
static void __attribute__((noreturn))
fail_for_descriptors(const struct stat_meter *meter, int index, int nr_threads)
{
	unsigned long long limit = meter->descriptor_limit.rlim_max;

	errx(EXIT_FAILURE,
	     "cannot count %d threads: that takes about %llu file descriptors, and the hard limit is %llu; raise ulimit -Hn, or name fewer events with -e",
	     nr_threads, limit * (nr_threads + 1) / (index ?: 1), limit);
}

/*
 * Add a set for one thread of a running process. If the thread starts a child between two adds, the
 * child inherits only some of the counters, and the library refuses the next add with PAPI_ECLOST.
 * Start again with a new set, which that child does not inherit at all.
 */
static void open_running_thread(struct stat_meter *meter, const struct stat_target *target,
				const struct id_list *threads, int index)
{
	for (int attempt = 1;; attempt++) {
		struct refusal refusal = add_thread_set(meter, target, threads->ids[index]);
		bool is_gone;

		if (!refusal.error)
			return;
		if (refusal.error == PAPI_ESYS && errno == EMFILE)
			fail_for_descriptors(meter, index, threads->count);
		is_gone = thread_has_exited(threads->ids[index]);
		if (!is_gone && (refusal.error != PAPI_ECLOST || attempt == MAX_THREAD_ATTEMPTS))
			exit_if_refused(refusal);
		drop_sets(meter, meter->nr_sets - 1);
		if (is_gone)
			return;
	}
}

/*
 * Add a set for each thread of the target. Returns false if new threads appeared meanwhile, since
 * there is no telling whether they inherited a set.
 */
static bool open_present_threads(struct stat_meter *meter, const struct stat_target *target)
{
	struct id_list before = threads_of(&target->processes), after;
	bool complete = true;

	for (int i = 0; i < before.count; i++)
		open_running_thread(meter, target, &before, i);
	after = threads_of(&target->processes);
	for (int i = 0; i < after.count; i++)
		complete &= id_list_has(&before, after.ids[i]);
	free(before.ids);
	free(after.ids);
	return complete;
}

static void open_processes(struct stat_meter *meter, const struct stat_target *target)
{
	int first = meter->nr_sets;

	for (int attempt = 1; !open_present_threads(meter, target); attempt++) {
		if (attempt == MAX_ATTACH_ATTEMPTS) {
			meter->may_lack_threads = true;
			json_array_append_new(
				meter->plan->notes,
				json_string(
					"threads kept starting while papi attached; the new threads may be missing from the counts"));
			break;
		}
		drop_sets(meter, first);
	}
	if (meter->nr_sets == first)
		errx(EXIT_FAILURE, "the process has exited");
}

static void open_cpus(struct stat_meter *meter, const struct stat_target *target)
{
	for (long cpu = 0, end = sysconf(_SC_NPROCESSORS_CONF); cpu < end; cpu++) {
		struct metered_set *set = add_set(meter, CPU_COMPONENT);
		int err =
			PAPI_set_opt(PAPI_CPU_ATTACH,
				     &(PAPI_option_t){ .cpu = { set->handle, (unsigned int)cpu } });

		/* PAPI_EINVAL means that the CPU is offline. */
		if (err == PAPI_EINVAL)
			drop_sets(meter, meter->nr_sets - 1);
		else if (err)
			exit_if_refused((struct refusal){ err, "all CPUs" });
		else
			exit_if_refused(fill_cpu_set(meter->plan, set, target));
	}
}

static void open_per_process(struct stat_meter *meter, const struct stat_target *target,
			     const struct planned_event *event)
{
	if (target->kind == TARGET_CPUS)
		exit_with_text("cannot count %s with -a: it belongs to a process", event->name);
	for (int i = 0; i < target->processes.count; i++) {
		const struct metered_set *set = add_set(meter, event->component);
		int err = PAPI_attach(set->handle, target->processes.ids[i]);

		if (err == PAPI_ECMP)
			exit_with_text(
				"cannot count %s from outside a program; mark a region in it, and set PAPI_EVENTS",
				event->name);
		exit_if_refused((struct refusal){ err, event->name });
		exit_if_refused(add_events(meter->plan, set));
	}
}

/* Add the sets for the component of @event, which is the plan's first event of that component. */
static void open_component(struct stat_meter *meter, const struct stat_target *target,
			   const struct planned_event *event)
{
	if (event->scope == PAPIX_SCOPE_NODE)
		exit_if_refused(add_events(meter->plan, add_set(meter, event->component)));
	else if (event->component != CPU_COMPONENT)
		open_per_process(meter, target, event);
	else if (target->kind == TARGET_COMMAND)
		exit_if_refused(add_thread_set(meter, target, target->processes.ids[0]));
	else if (target->kind == TARGET_PROCESSES)
		open_processes(meter, target);
	else
		open_cpus(meter, target);
}

static bool is_first_of_component(const struct stat_plan *plan, int index)
{
	int first = 0;

	while (plan->events[first].component != plan->events[index].component)
		first++;
	return first == index;
}

void open_stat_meter(struct stat_meter *meter, const struct stat_plan *plan,
		     const struct stat_target *target)
{
	struct rlimit limit;

	/*
	 * Each thread or CPU takes file descriptors, so raise the limit. close_stat_meter()
	 * restores it, so that the command's next run inherits the usual limit.
	 */
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	*meter = (struct stat_meter){ .plan = plan, .descriptor_limit = limit };
	for (int i = 0; i < plan->nr_events; i++) {
		if (is_first_of_component(plan, i))
			open_component(meter, target, &plan->events[i]);
	}
}

/*
 * Whether @component has node-wide running totals in the plan, from which the previous value must
 * be subtracted. For an attached set the library does that subtraction.
 */
static bool has_node_totals(const struct stat_plan *plan, int component)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];

		if (event->component == component && event->is_total &&
		    event->scope == PAPIX_SCOPE_NODE)
			return true;
	}
	return false;
}

void start_stat_meter(const struct stat_meter *meter)
{
	for (int i = 0; i < meter->nr_sets; i++) {
		struct metered_set *set = &meter->sets[i];
		double *coverage;

		check(PAPI_start(set->handle), "cannot start counting");
		if (!has_node_totals(meter->plan, set->component))
			continue;
		set->earlier = allocate(meter->plan->nr_events, sizeof(*set->earlier));
		coverage = allocate(meter->plan->nr_events, sizeof(*coverage));
		check(PAPIX_read_with_coverage(set->handle, set->earlier, coverage),
		      "cannot start counting");
		free(coverage);
	}
}

static void add_to_totals(struct stat_meter *meter, const struct metered_set *set,
			  struct event_total *totals)
{
	const struct stat_plan *plan = meter->plan;
	long long *values = allocate(plan->nr_events + NR_REFERENCE_EVENTS, sizeof(*values));
	double *coverage = allocate(plan->nr_events + NR_REFERENCE_EVENTS, sizeof(*coverage));
	double weight = 1, real;
	int err = PAPIX_accum_with_coverage(set->handle, values, coverage), member = 0;

	if (!err && set->clock != NO_MEMBER)
		weight += (double)values[set->clock];
	if (!err && set->faults != NO_MEMBER) {
		meter->reference.nanoseconds += values[set->clock];
		meter->reference.faults += values[set->faults];
	}
	for (int i = 0; i < plan->nr_events; i++) {
		struct event_total *total = &totals[i];

		if (plan->events[i].component != set->component)
			continue;
		if (err && !total->error)
			total->error = format_text("%s", PAPIX_last_error());
		if (!err && set->earlier && plan->events[i].is_total) {
			values[member] -= set->earlier[member];
			set->earlier[member] += values[member];
		}
		if (plan->events[i].is_double) {
			memcpy(&real, &values[member], sizeof(real));
			total->real_count += real;
		} else {
			total->count += values[member];
		}
		total->weight += weight;
		total->missed_weight += weight * (1 - coverage[member++]);
	}
	free(coverage);
	free(values);
}

static json_t *describe_event_total(const struct planned_event *event,
				    const struct event_total *total)
{
	double coverage = total->error ? 0 : 1 - total->missed_weight / total->weight;
	json_t *row = json_pack(
		"{so sn so sf sb sb ss sb}", "name", json_text(event->name), "count", "unit",
		json_text(event->unit), "coverage", coverage, "exact",
		!total->error && total->missed_weight == 0, "partial", false, "scope",
		event->scope == PAPIX_SCOPE_NODE ? "node" : "target", "level", event->is_level);

	if (coverage > 0)
		json_object_set_new(row, "count",
				    event->is_double ? json_number(total->real_count) :
						       json_integer(total->count));
	else
		json_object_set_new(
			row, "error",
			json_text(total->error ?: "multiplexing never scheduled the event"));
	return row;
}

json_t *take_stat_counts(struct stat_meter *meter, bool *lost)
{
	const struct stat_plan *plan = meter->plan;
	struct event_total *totals = allocate(plan->nr_events, sizeof(*totals));
	json_t *rows = json_array();

	for (int i = 0; i < meter->nr_sets; i++)
		add_to_totals(meter, &meter->sets[i], totals);
	for (int i = 0; i < plan->nr_events; i++) {
		json_array_append_new(rows, describe_event_total(&plan->events[i], &totals[i]));
		*lost |= totals[i].error != NULL;
		free(totals[i].error);
	}
	free(totals);
	return rows;
}

void close_stat_meter(struct stat_meter *meter)
{
	drop_sets(meter, 0);
	free(meter->sets);
	setrlimit(RLIMIT_NOFILE, &meter->descriptor_limit);
}
