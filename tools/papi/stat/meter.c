// SPDX-License-Identifier: BSD-3-Clause
/* Building and starting the event sets of papi stat. */
#include <errno.h>

#include "counts.h"
#include "cpus.h"
#include "events.h"
#include "groups.h"
#include "meter.h"
#include "process/task_status.h"
#include "text.h"

#define MAX_ATTACH_ATTEMPTS 10
#define MAX_THREAD_ATTEMPTS 1000

/* Why a set could not be built. PAPIX_last_error() has the details. */
struct refusal {
	int error; /* PAPI_OK if there was none */
	const char *what; /* completes the message "cannot count ..." */
};

static struct metered_set *add_set(struct stat_meter *meter, int component)
{
	struct metered_set *set;

	meter->sets = grow_array(meter->sets, meter->nr_sets, sizeof(*meter->sets));
	set = &meter->sets[meter->nr_sets++];
	*set = (struct metered_set){
		.handle = PAPI_NULL,
		.component = component,
		.clock = NO_MEMBER,
		.faults = NO_MEMBER,
		.part = NO_PART,
	};
	check(PAPI_create_eventset(&set->handle), "cannot create an event set");
	check(PAPI_assign_eventset_component(set->handle, component), "cannot count");
	return set;
}

static void destroy_metered_set(const struct metered_set *set)
{
	/* Ignore the error of a set that is not running. */
	PAPI_stop(set->handle, NULL);
	destroy_set(set->handle);
	free(set->earlier);
}

static void drop_sets(struct stat_meter *meter, int first)
{
	while (meter->nr_sets > first)
		destroy_metered_set(&meter->sets[--meter->nr_sets]);
}

/* Returns the new part's index. */
static int add_part(struct stat_meter *meter, struct metered_part part)
{
	meter->parts = grow_array(meter->parts, meter->nr_parts, sizeof(*meter->parts));
	meter->parts[meter->nr_parts] = part;
	return meter->nr_parts++;
}

/* Say that the sets from number @first on count the thread @tid. Returns its part, or NO_PART. */
static int assign_to_thread(struct stat_meter *meter, int first, pid_t tid)
{
	int part = NO_PART;

	if (meter->target.breakdown == PER_THREAD) {
		struct metered_part thread = { .tid = tid, .pid = read_task_status(tid).process };

		read_thread_name(tid, thread.name);
		part = add_part(meter, thread);
	}
	for (int i = first; i < meter->nr_sets; i++) {
		meter->sets[i].part = part;
		snprintf(meter->sets[i].place, PLACE_SIZE, "thread %d", tid);
	}
	return part;
}

static void assign_to_cpu(struct stat_meter *meter, int first, int cpu)
{
	enum breakdown breakdown = meter->target.breakdown;
	int socket = breakdown ? socket_of_cpu(cpu) : 0, part = NO_PART;

	for (int i = 0; breakdown == PER_SOCKET && i < meter->nr_parts; i++)
		part = meter->parts[i].socket == socket ? i : part;
	if (breakdown && part == NO_PART)
		part = add_part(meter, (struct metered_part){ .cpu = cpu, .socket = socket });
	for (int i = first; i < meter->nr_sets; i++) {
		meter->sets[i].part = part;
		snprintf(meter->sets[i].place, PLACE_SIZE, "CPU %d", cpu);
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
	for (int i = 0; i < plan->nr_events; i++) {
		*position = plan->events[i].member;
		if (!strcasecmp(plan->events[i].name, usual_name))
			return PAPI_OK;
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
	struct refusal refusal = { 0 };

	if (error)
		return (struct refusal){ error, "kernel mode" };
	error = PAPI_set_multiplex(set->handle);
	if (error)
		return (struct refusal){ error, "with multiplexing" };
	refusal.error = add_stat_groups(plan, set->handle, &refusal.what);
	/* For a command, the command_watch counts the reference events in a set of its own. */
	if (refusal.error || target->kind != TARGET_PROCESSES)
		return refusal;
	error = find_or_add_reference(plan, set, "perf::TASK-CLOCK", REFERENCE_CLOCK, &set->clock);
	if (error)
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
				     pid_t tid, bool starts_on_exec)
{
	struct metered_set *set = add_set(meter, CPU_COMPONENT);
	PAPI_option_t inherit = { .inherit = { set->handle, PAPI_INHERIT_ALL } };
	bool is_command = target->kind == TARGET_COMMAND;
	int error = PAPI_attach(set->handle, tid);

	if (!error && !(is_command && target->breakdown == PER_THREAD))
		error = PAPI_set_opt(PAPI_INHERIT, &inherit);
	if (!error && starts_on_exec)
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
	int first = meter->nr_sets;

	for (int attempt = 1;; attempt++) {
		struct refusal refusal = add_thread_set(meter, target, threads->ids[index], false);
		bool is_gone;

		if (!refusal.error) {
			assign_to_thread(meter, first, threads->ids[index]);
			return;
		}
		if (refusal.error == PAPI_ESYS && errno == EMFILE)
			fail_for_descriptors(meter, index, threads->count);
		is_gone = thread_has_exited(threads->ids[index]);
		if (!is_gone && (refusal.error != PAPI_ECLOST || attempt == MAX_THREAD_ATTEMPTS))
			exit_if_refused(refusal);
		drop_sets(meter, first);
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
		meter->nr_parts = 0;
	}
	if (meter->nr_sets == first)
		errx(EXIT_FAILURE, "the process has exited");
}

static void open_command(struct stat_meter *meter, const struct stat_target *target)
{
	int first = meter->nr_sets;

	exit_if_refused(add_thread_set(meter, target, target->processes.ids[0], true));
	assign_to_thread(meter, first, target->processes.ids[0]);
}

static void open_cpu(struct stat_meter *meter, const struct stat_target *target, int cpu)
{
	int first = meter->nr_sets;
	struct metered_set *set = add_set(meter, CPU_COMPONENT);
	int err = PAPI_set_opt(PAPI_CPU_ATTACH,
			       &(PAPI_option_t){ .cpu = { set->handle, (unsigned int)cpu } });

	/* PAPI_EINVAL means that the CPU is offline. */
	if (err == PAPI_EINVAL && target->cpus.count)
		errx(EXIT_FAILURE, "cannot count CPU %d: it is offline", cpu);
	if (err == PAPI_EINVAL) {
		drop_sets(meter, first);
		return;
	}
	exit_if_refused((struct refusal){ err, target->cpus.count ? "whole CPUs" : "all CPUs" });
	exit_if_refused(fill_cpu_set(meter->plan, set, target));
	assign_to_cpu(meter, first, cpu);
}

static void open_cpus(struct stat_meter *meter, const struct stat_target *target)
{
	for (int cpu = 0, end = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < end; cpu++) {
		if (!target->cpus.count || id_list_has(&target->cpus, cpu))
			open_cpu(meter, target, cpu);
	}
}

static void open_per_process(struct stat_meter *meter, const struct stat_target *target,
			     const struct planned_event *event)
{
	if (target->kind == TARGET_CPUS)
		exit_with_text("cannot count %s with -a or -C: it belongs to a process",
			       event->name);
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
		open_command(meter, target);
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
	*meter = (struct stat_meter){ .plan = plan, .target = *target, .descriptor_limit = limit };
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

static const struct metered_part *part_of(const struct stat_meter *meter, int set)
{
	static const struct metered_part none;

	return meter->sets[set].part == NO_PART ? &none : &meter->parts[meter->sets[set].part];
}

void meter_new_thread(struct stat_meter *meter, pid_t tid)
{
	int first = meter->nr_sets, error;
	char *reason;

	for (int i = 0; i < meter->nr_sets; i++) {
		if (part_of(meter, i)->tid == tid)
			return;
	}
	error = add_thread_set(meter, &meter->target, tid, false).error;
	for (int i = first; i < meter->nr_sets; i++)
		error = error ?: PAPI_start(meter->sets[i].handle);
	if (!error) {
		assign_to_thread(meter, first, tid);
		return;
	}
	reason = format_text("cannot count thread %d: %s", tid, PAPIX_last_error());
	drop_sets(meter, first);
	/* A thread that was killed before its first instruction has nothing to count. */
	if (!thread_has_exited(tid))
		keep_error(meter, assign_to_thread(meter, first, tid), reason);
	free(reason);
}

/* A thread that execs takes over the ID of its process, and no exit is reported for its old ID. */
void meter_exited_thread(struct stat_meter *meter, pid_t tid)
{
	for (int i = meter->nr_sets - 1; i >= 0; i--) {
		struct metered_set *set = &meter->sets[i];

		if (part_of(meter, i)->tid != tid && part_of(meter, i)->pid != tid)
			continue;
		read_thread_name(tid, meter->parts[set->part].name);
		keep_last_counts(meter, set);
		destroy_metered_set(set);
		*set = meter->sets[--meter->nr_sets];
	}
}

void close_stat_meter(struct stat_meter *meter)
{
	drop_sets(meter, 0);
	for (int i = 0; i < meter->nr_parts; i++)
		free_last_counts(meter, &meter->parts[i]);
	free(meter->parts);
	free(meter->sets);
	setrlimit(RLIMIT_NOFILE, &meter->descriptor_limit);
}
