// SPDX-License-Identifier: BSD-3-Clause
#include "targets.h"

#include "cpus.h"
#include "process/task_status.h"
#include "text.h"

PAPIX_part_t stat_source(const struct stat_targets *targets, int index)
{
	PAPIX_part_t source;

	check(PAPIX_meter_part(targets->plan->meter, index, &source, sizeof(source)),
	      "cannot take a count");
	return source;
}

bool is_being_counted(const struct stat_targets *targets, const struct stat_part *part)
{
	return part->nr_sources &&
	       !(stat_source(targets, part->sources[0]).flags & PAPIX_PART_HAS_ENDED);
}

static struct stat_part *add_part(struct stat_targets *targets, struct stat_part part)
{
	targets->parts = grow_array(targets->parts, targets->nr_parts, sizeof(part));
	targets->parts[targets->nr_parts] = part;
	return &targets->parts[targets->nr_parts++];
}

static struct stat_part *add_thread_part(struct stat_targets *targets, pid_t tid)
{
	struct stat_part thread = { .tid = tid, .pid = read_task_status(tid).process };

	read_thread_name(tid, thread.name);
	return add_part(targets, thread);
}

static struct stat_part *find_or_add_cpu_part(struct stat_targets *targets, int cpu)
{
	int socket = socket_of_cpu(cpu);

	for (int i = 0; targets->target.breakdown == PER_SOCKET && i < targets->nr_parts; i++) {
		if (targets->parts[i].socket == socket)
			return &targets->parts[i];
	}
	return add_part(targets, (struct stat_part){ .cpu = cpu, .socket = socket });
}

/* Give the meter's new threads and CPUs their places in the breakdown. */
static void adopt_sources(struct stat_targets *targets)
{
	for (; targets->nr_sources < PAPIX_meter_num_parts(targets->plan->meter);
	     targets->nr_sources++) {
		PAPIX_part_t source = stat_source(targets, targets->nr_sources);
		struct stat_part *part;

		targets->may_lack_threads |= source.flags & PAPIX_PART_LACKS_THREADS;
		if (!targets->target.breakdown ||
		    (source.kind != PAPIX_TARGET_THREAD && source.kind != PAPIX_TARGET_CPU))
			continue;
		part = source.kind == PAPIX_TARGET_CPU ? find_or_add_cpu_part(targets, source.id) :
							 add_thread_part(targets, source.id);
		part->sources = grow_array(part->sources, part->nr_sources, sizeof(int));
		part->sources[part->nr_sources++] = targets->nr_sources;
	}
}

/* Returns false if the target has exited or is offline. */
static bool add_target(const struct stat_targets *targets, int kind, int id, unsigned int flags)
{
	int err = PAPIX_meter_add_target(targets->plan->meter, kind, id, flags);

	if (err && err != PAPI_ENOTRUN)
		exit_with_text("%s", PAPIX_last_error());
	return !err;
}

static void add_processes(const struct stat_targets *targets)
{
	const struct stat_target *target = &targets->target;
	unsigned int flags = PAPIX_TARGET_INHERIT;
	bool has_any = false;

	if (target->kind == TARGET_COMMAND)
		flags = PAPIX_TARGET_FROM_EXEC | (target->breakdown == PER_THREAD ? 0 : flags);
	for (int i = 0; i < target->processes.count; i++)
		has_any |=
			add_target(targets, PAPIX_TARGET_PROCESS, target->processes.ids[i], flags);
	if (!has_any)
		errx(EXIT_FAILURE, "the process has exited");
}

static void add_cpus(const struct stat_targets *targets)
{
	const struct id_list *chosen = &targets->target.cpus;

	for (int i = 0; i < targets->plan->nr_events; i++) {
		PAPIX_value_t event = stat_value(targets->plan, i);

		if (event.scope == PAPIX_SCOPE_PROCESS)
			exit_with_text("cannot count %s with -a or -C: it belongs to a process",
				       event.name);
	}
	for (int cpu = 0, end = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < end; cpu++) {
		if (chosen->count && !id_list_has(chosen, cpu))
			continue;
		if (!add_target(targets, PAPIX_TARGET_CPU, cpu, 0) && chosen->count)
			errx(EXIT_FAILURE, "cannot count CPU %d: it is offline", cpu);
	}
}

void open_stat_targets(struct stat_targets *targets, struct stat_plan *plan,
		       const struct stat_target *target)
{
	struct rlimit limit;

	/*
	 * Each thread or CPU takes file descriptors, so raise the limit. close_stat_targets()
	 * restores it, so that the command's next run inherits the usual limit.
	 */
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	*targets =
		(struct stat_targets){ .plan = plan, .target = *target, .descriptor_limit = limit };
	(target->kind == TARGET_CPUS ? add_cpus : add_processes)(targets);
	adopt_sources(targets);
	if (targets->may_lack_threads)
		add_stat_note(
			plan,
			format_text(
				"threads kept starting while papi attached; the new threads may be missing from the counts"));
}

void start_stat_targets(const struct stat_targets *targets)
{
	check(PAPIX_meter_start(targets->plan->meter), "cannot start counting");
}

void count_new_thread(struct stat_targets *targets, pid_t tid)
{
	int err = PAPIX_meter_add_target(targets->plan->meter, PAPIX_TARGET_THREAD, tid, 0);
	char *reason =
		err ? format_text("cannot count thread %d: %s", tid, PAPIX_last_error()) : NULL;
	bool is_known = false;

	adopt_sources(targets);
	for (int i = 0; err && i < targets->nr_parts && !is_known; i++)
		is_known =
			targets->parts[i].tid == tid &&
			(targets->parts[i].error || is_being_counted(targets, &targets->parts[i]));
	/* A thread that was killed before its first instruction has nothing to count. */
	if (!err || is_known || thread_has_exited(tid)) {
		free(reason);
		return;
	}
	add_thread_part(targets, tid)->error = reason;
	targets->has_failed = true;
}

/* A thread that execs takes over the ID of its process, and no exit is reported for its old ID. */
void count_exited_thread(struct stat_targets *targets, pid_t tid)
{
	for (struct stat_part *part = targets->parts; part < targets->parts + targets->nr_parts;
	     part++) {
		if ((part->tid != tid && part->pid != tid) || !is_being_counted(targets, part))
			continue;
		read_thread_name(tid, part->name);
		check(PAPIX_meter_end_part(targets->plan->meter, part->sources[0]),
		      "cannot take a count");
	}
}

void close_stat_targets(struct stat_targets *targets)
{
	check(PAPIX_meter_clear_targets(targets->plan->meter), "cannot stop counting");
	for (int i = 0; i < targets->nr_parts; i++) {
		free(targets->parts[i].sources);
		free(targets->parts[i].error);
	}
	free(targets->parts);
	setrlimit(RLIMIT_NOFILE, &targets->descriptor_limit);
}
