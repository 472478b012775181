// SPDX-License-Identifier: BSD-3-Clause
/* Detecting work of the measured command and its descendants that the counters missed. */
#include <sys/prctl.h>

#include "command_watch.h"
#include "events.h"
#include "signal_witness.h"
#include "task_status.h"

/* Returns the usage that the kernel has charged to the command and its descendants. */
static struct cpu_usage charged_usage(const struct command_watch *watch, const struct rusage *final)
{
	struct id_list children = { 0 };
	struct cpu_usage usage;
	struct rusage reaped;

	if (!watch->owns_all_children)
		return final ? usage_from_rusage(final) : usage_of_process(watch->command, true);
	getrusage(RUSAGE_CHILDREN, &reaped);
	usage = usage_from_rusage(&reaped);
	list_children(getpid(), &children);
	for (int i = 0; i < children.count; i++)
		add_usage(&usage, usage_of_process(children.ids[i], true), 1);
	free(children.ids);
	return usage;
}

/*
 * Start counting the reference events. The set starts now rather than at the exec, because the
 * kernel charges the command for the exec itself too.
 */
static int start_reference_set(pid_t command)
{
	int set = create_set(NULL, 0);
	PAPI_option_t inherit = { .inherit = { set, PAPI_INHERIT_ALL } };
	int result = PAPI_assign_eventset_component(set, CPU_COMPONENT);

	result = result ?: PAPI_attach(set, command);
	result = result ?: PAPI_set_opt(PAPI_INHERIT, &inherit);
	result = result ?: PAPI_add_named_event(set, REFERENCE_CLOCK);
	result = result ?: PAPI_add_named_event(set, REFERENCE_FAULTS);
	check(result ?: PAPI_start(set), "cannot count the command's CPU time");
	return set;
}

void start_command_watch(struct command_watch *watch, pid_t command, bool counts_threads)
{
	*watch = (struct command_watch){ .command = command, .set = PAPI_NULL };
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/*
	 * The list includes the command. That is harmless: describe_survivors() runs after the
	 * command is reaped.
	 */
	watch->owns_all_children = list_children(getpid(), &watch->earlier_children) &&
				   watch->earlier_children.count == 1 + has_signal_witness();
	if (!counts_threads)
		return;
	watch->set = start_reference_set(command);
	watch->usage_before = charged_usage(watch, NULL);
}

struct uncounted_work find_uncounted_in_command(const struct command_watch *watch,
						const struct rusage *final)
{
	struct uncounted_work work;
	struct cpu_usage charged;
	long long counts[NR_REFERENCE_EVENTS];
	double coverage[NR_REFERENCE_EVENTS];

	if (watch->set == PAPI_NULL)
		return (struct uncounted_work){ 0 };
	charged = charged_usage(watch, final);
	add_usage(&charged, watch->usage_before, -1);
	/* If this read fails, so do those of the command's other sets, which report the error. */
	if (PAPIX_read_with_coverage(watch->set, counts, coverage))
		return (struct uncounted_work){ 0 };
	work = find_uncounted_work(charged, (struct reference_counts){ counts[0], counts[1] });
	/*
	 * Software events are never multiplexed, so a coverage below 1 is the module's report that
	 * a child ran a privileged program. That proves a loss, however little time is missing.
	 */
	work.found |= coverage[0] < 1 && work.charged_seconds > 0;
	return work;
}

char *describe_survivors(const struct command_watch *watch)
{
	struct id_list children = { 0 };
	int nr_survivors = 0;
	pid_t first = 0;

	list_children(getpid(), &children);
	for (int i = 0; i < children.count; i++) {
		pid_t child = children.ids[i];

		if (id_list_has(&watch->earlier_children, child) || !live_process_of(child))
			continue;
		first = first ?: child;
		nr_survivors++;
	}
	free(children.ids);
	if (!nr_survivors)
		return NULL;
	return format_text("the command left process %d%s running, whose further work is missing; "
			   "make the command wait for its children",
			   first, nr_survivors > 1 ? " and others" : "");
}

void end_command_watch(struct command_watch *watch)
{
	if (watch->set != PAPI_NULL) {
		PAPI_stop(watch->set, NULL);
		destroy_set(watch->set);
	}
	free(watch->earlier_children.ids);
}
