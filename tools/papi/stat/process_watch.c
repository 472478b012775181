// SPDX-License-Identifier: BSD-3-Clause
/* Following the CPU time and page faults that the kernel charges to running processes. */
#include "process_watch.h"
#include "process/task_status.h"
#include "tool.h"

struct watched_process {
	pid_t pid; /* 0 once the process is gone, since its ID may then be reused */
	/*
	 * False if the process had children at the start. Those children are not counted, and /proc
	 * cannot separate their usage from that of later children.
	 */
	bool with_descendants;
	struct cpu_usage before, latest;
};

void start_process_watch(struct process_watch *watch, const struct id_list *processes)
{
	double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
	/*
	 * /proc rounds four times down to ticks: the user and system time of the process and of its
	 * children. Add the most that this can hide to the starting values, so that rounding never
	 * looks like uncounted work.
	 */
	const struct cpu_usage rounding = { .seconds = 4 * tick, .user_seconds = 2 * tick };

	watch->count = processes->count;
	watch->processes = allocate(watch->count, sizeof(*watch->processes));
	for (int i = 0; i < watch->count; i++) {
		struct watched_process *process = &watch->processes[i];
		struct id_list children = { 0 };

		process->pid = processes->ids[i];
		process->with_descendants =
			list_children(process->pid, &children) && !children.count;
		process->before = usage_of_process(process->pid, process->with_descendants);
		add_usage(&process->before, rounding, 1);
		process->latest = process->before;
		free(children.ids);
	}
}

struct cpu_usage update_process_watch(struct process_watch *watch)
{
	struct cpu_usage total = { 0 };

	for (int i = 0; i < watch->count; i++) {
		struct watched_process *process = &watch->processes[i];
		struct cpu_usage now = { 0 };

		if (process->pid)
			now = usage_of_process(process->pid, process->with_descendants);
		if (!read_task_status(process->pid).process)
			process->pid = 0;
		if (now.seconds >= process->latest.seconds)
			process->latest = now;
		add_usage(&total, process->latest, 1);
		add_usage(&total, process->before, -1);
	}
	return total;
}

void end_process_watch(struct process_watch *watch)
{
	free(watch->processes);
}
