// SPDX-License-Identifier: BSD-3-Clause
/*
 * A count goes to a job only if the job has held the counted CPU, socket or node alone since the
 * last reading. For a job that has shared it, that time is missed.
 */
#include <math.h>

#include "messages.h"
#include "monitor.h"

/* The time that one CPU's reading covers. */
struct cpu_times {
	double seconds, user_seconds;
};

static void add_input(struct account *account, const struct catalog *catalog,
		      const struct source_input *input, bool is_own)
{
	add_portion(account, catalog, input->event,
		    is_own ? input->portion : as_missed(&input->portion));
}

static void add_cpu(struct account *account, const struct monitor *monitor, int cpu, bool is_own)
{
	const struct source *source = &monitor->cpus[cpu].source;

	for (int i = 0; i < source->nr_inputs; i++)
		add_input(account, &monitor->catalog, &source->inputs[i], is_own);
}

static void add_components(struct account *account, const struct monitor *monitor, bool is_own)
{
	for (int i = 0; i < monitor->nr_components; i++) {
		const struct source *source = &monitor->components[i];

		for (int j = 0; j < source->nr_inputs; j++) {
			const struct source_input *input = &source->inputs[j];

			if (monitor->catalog.events[input->event].reach <= account->reach &&
			    !is_elsewhere(&monitor->node, account, input->socket))
				add_input(account, &monitor->catalog, input, is_own);
		}
	}
}

static void count_holders(struct monitor *monitor)
{
	for (int cpu = 0; cpu < monitor->nr_cpus; cpu++)
		monitor->cpus[cpu].nr_holders = 0;
	for (int i = 0; i < monitor->jobs.count; i++) {
		const struct monitored_job *job = monitor->jobs.jobs[i];
		hwloc_const_bitmap_t cpus = job->is_running ? job->account.cpus : job->next_cpus;

		for (int cpu = -1; (job->is_running || job->is_late) &&
				   (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0 &&
				   cpu < monitor->nr_cpus;)
			monitor->cpus[cpu].nr_holders++;
	}
}

static void add_to_job(struct monitor *monitor, struct monitored_job *job,
		       hwloc_const_bitmap_t read, const struct cpu_times *times)
{
	struct account *account = &job->account;
	int nr_held = hwloc_bitmap_weight(account->cpus);

	job->nr_shared = 0;
	for (int cpu = -1;
	     (cpu = hwloc_bitmap_next(account->cpus, cpu)) >= 0 && cpu < monitor->nr_cpus;) {
		bool is_own = monitor->cpus[cpu].nr_holders == 1;

		job->nr_shared += !is_own;
		if (!hwloc_bitmap_isset(read, cpu))
			continue;
		add_cpu(account, monitor, cpu, is_own && !job->has_grown);
		account->open_seconds += times[cpu].seconds / nr_held;
		job->open_all_seconds += times[cpu].user_seconds;
	}
	add_components(account, monitor, !job->nr_shared && !job->has_grown);
	job->was_shared |= job->nr_shared > 0;
	if (job->nr_shared)
		say_once(
			"jobs share CPUs, whose counts then belong to no job; if that is not meant, set ConstrainCores=yes in Slurm's cgroup.conf");
}

/* Returns each CPU's time in user mode, or NaN for an offline one, as a new array. */
static double *list_user_seconds(const struct monitor *monitor)
{
	double *seconds = allocate(monitor->nr_cpus, sizeof(*seconds));

	for (int number = 0; number < monitor->nr_cpus; number++)
		seconds[number] = NAN;
	read_user_seconds(seconds, monitor->nr_cpus);
	return seconds;
}

void take_first_reading(struct monitor *monitor, long long now)
{
	double *user_seconds = list_user_seconds(monitor);

	for (int i = 0; i < monitor->nr_cpus; i++) {
		monitor->cpus[i].user_seconds = user_seconds[i];
		read_source(&monitor->cpus[i].source, now);
	}
	for (int i = 0; i < monitor->nr_components; i++)
		read_source(&monitor->components[i], now);
	free(user_seconds);
}

static void read_cpus(struct monitor *monitor, hwloc_const_bitmap_t cpus, long long now,
		      struct cpu_times *times)
{
	double *user_seconds = list_user_seconds(monitor);

	for (int number = -1;
	     (number = hwloc_bitmap_next(cpus, number)) >= 0 && number < monitor->nr_cpus;) {
		struct monitored_cpu *cpu = &monitor->cpus[number];

		times[number].seconds = (double)(now - cpu->source.read_nsec) / 1e9;
		if (user_seconds[number] > cpu->user_seconds)
			times[number].user_seconds = user_seconds[number] - cpu->user_seconds;
		cpu->user_seconds = user_seconds[number];
		read_source(&cpu->source, now);
		for (int i = 0; i < cpu->source.nr_inputs; i++)
			weigh_portion(&cpu->source.inputs[i].portion,
				      llround(times[number].user_seconds * 1e9),
				      monitor->catalog.nr_turns > 1);
		add_cpu(&monitor->node.account, monitor, number, true);
		for (int i = 0; i < monitor->node.nr_sockets; i++) {
			struct account *socket = &monitor->node.sockets[i].account;

			if (hwloc_bitmap_isset(socket->cpus, number))
				add_cpu(socket, monitor, number, true);
		}
	}
	free(user_seconds);
}

void take_monitor_reading(struct monitor *monitor, hwloc_const_bitmap_t cpus, long long now)
{
	struct cpu_times *times = allocate(monitor->nr_cpus, sizeof(*times));

	read_cpus(monitor, cpus, now, times);
	for (int i = 0; i < monitor->nr_components; i++)
		read_source(&monitor->components[i], now);
	add_components(&monitor->node.account, monitor, true);
	for (int i = 0; i < monitor->node.nr_sockets; i++)
		add_components(&monitor->node.sockets[i].account, monitor, true);
	count_holders(monitor);
	for (int i = 0; i < monitor->jobs.count; i++) {
		if (monitor->jobs.jobs[i]->is_running)
			add_to_job(monitor, monitor->jobs.jobs[i], cpus, times);
	}
	free(times);
}
