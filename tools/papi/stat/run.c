// SPDX-License-Identifier: BSD-3-Clause
/* One measurement of papi stat, from its start to whatever ends it. */
#include <math.h>
#include <sys/wait.h>
#include <time.h>

#include "process/child.h"
#include "process/command_watch.h"
#include "process_watch.h"
#include "result.h"
#include "stat.h"
#include "process/task_status.h"
#include "tool.h"

/* Nothing tells of the exit of a process that is not a child, before Linux 5.3. */
#define POLL_SECONDS 0.02
/* Reading what the processes are charged takes no more than a 50th of the time. */
#define WATCH_PAUSE_PER_COST 50
#define LONG_WAIT_SECONDS 3600

struct stat_run {
	struct stat_job *job;
	struct stat_meter meter;
	struct child child;
	struct command_watch command_watch; /* for TARGET_COMMAND */
	struct process_watch process_watch; /* for TARGET_PROCESSES */
	double start, last_reading, next_watch;
	bool lacks_work; /* some went uncounted, so no later interval is exact either */
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void mark_uncounted(struct stat_run *run, json_t *events, struct uncounted_work work)
{
	struct stat_job *job = run->job;

	run->lacks_work |= work.found;
	if (run->lacks_work || run->meter.may_lack_threads)
		mark_counts_partial(&job->plan, events,
				    work.seconds > 0 ? 1 - work.seconds / work.charged_seconds : 1);
	if (work.found && !job->told_uncounted)
		add_stat_note(&job->plan, describe_uncounted_work(work));
	job->told_uncounted |= work.found;
	job->lost_counts |= work.found;
}

static json_t *take_process_counts(struct stat_run *run)
{
	struct cpu_usage charged = update_process_watch(&run->process_watch);
	json_t *events = take_stat_counts(&run->meter, &run->job->lost_counts);
	/* A set that could not be read has added nothing to the witness events, and has its error. */
	bool is_comparable = run->lacks_work || !run->job->lost_counts;

	if (is_comparable && plan_counts_threads(&run->job->plan))
		mark_uncounted(run, events, find_uncounted_work(charged, run->meter.witnessed));
	return events;
}

/* The counts of the time since the last call, which ends now. */
static json_t *take_counts(struct stat_run *run, double *seconds)
{
	double time = now();

	*seconds = time - run->last_reading;
	run->last_reading = time;
	if (run->job->target.kind == TARGET_PROCESSES)
		return take_process_counts(run);
	return take_stat_counts(&run->meter, &run->job->lost_counts);
}

static json_t *make_result(const struct stat_run *run, json_t *events, double seconds)
{
	json_t *result = make_stat_result(&run->job->plan, events, seconds);

	if (run->job->interval_ms)
		json_object_set_new(result, "time", json_real(run->last_reading - run->start));
	return result;
}

static void write_interval(struct stat_run *run)
{
	double seconds;
	json_t *events = take_counts(run, &seconds);

	if (run->job->target.kind == TARGET_COMMAND)
		mark_uncounted(run, events, find_uncounted_in_command(&run->command_watch, NULL));
	write_stat_result(run->job, make_result(run, events, seconds));
}

/* This reaps the command's orphans. It stays a zombie itself, as its files in /proc are yet to be read. */
static bool has_command_exited(const struct stat_run *run)
{
	for (;;) {
		siginfo_t exited = { 0 };

		if (waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT) ||
		    exited.si_pid == run->child.pid)
			return true;
		if (!exited.si_pid)
			return false;
		waitpid(exited.si_pid, NULL, 0);
	}
}

static bool is_over(const struct stat_run *run)
{
	const struct stat_job *job = run->job;

	if (job->command)
		return has_command_exited(run);
	if (job->interrupt || job->target.kind == TARGET_CPUS)
		return job->interrupt;
	for (int i = 0; i < job->target.processes.count; i++) {
		if (live_process_of(job->target.processes.ids[i]))
			return false;
	}
	return true;
}

static void wait_for_signal(struct stat_job *job, const struct child *child, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)(1e9 * (seconds - floor(seconds))) };
	siginfo_t info;
	int signal = sigtimedwait(block_signals(), &info, &timeout);

	if (signal < 0 || signal == SIGCHLD)
		return;
	if (asks_to_end(signal))
		job->interrupt = signal;
	if (child)
		forward_signal(child, signal, info.si_code);
}

bool is_stat_interrupted(struct stat_job *job)
{
	sigset_t wanted = *block_signals();
	int signal;

	sigdelset(&wanted, SIGCHLD);
	signal = sigtimedwait(&wanted, NULL, &(struct timespec){ 0 });
	job->interrupt = asks_to_end(signal) ? signal : job->interrupt;
	return job->interrupt;
}

static void watch_processes(struct stat_run *run)
{
	double before = now();

	if (before < run->next_watch)
		return;
	update_process_watch(&run->process_watch);
	run->next_watch = before + WATCH_PAUSE_PER_COST * (now() - before);
}

static void wait_for_end(struct stat_run *run)
{
	struct stat_job *job = run->job;
	bool polls = job->target.kind == TARGET_PROCESSES;
	double interval = job->interval_ms / 1e3;
	double due = interval > 0 ? run->start + interval : INFINITY;

	while (!is_over(run)) {
		double left = due - now();

		/* Intervals keep to their grid, and one that is late takes in those that it missed. */
		if (left <= 0) {
			write_interval(run);
			due += interval * (floor((now() - due) / interval) + 1);
		}
		if (polls)
			watch_processes(run);
		wait_for_signal(job, job->command ? &run->child : NULL,
				fmin(fmax(left, 0), polls ? POLL_SECONDS : LONG_WAIT_SECONDS));
	}
}

static void set_seconds(json_t *result, const char *key, struct timeval time)
{
	json_object_set_new(result, key,
			    json_real((double)time.tv_sec + (double)time.tv_usec / 1e6));
}

static void reap(struct stat_run *run, struct rusage *usage)
{
	struct stat_job *job = run->job;
	int status;

	if (wait4(run->child.pid, &status, 0, usage) < 0)
		err(EXIT_FAILURE, "cannot wait for the command");
	job->wait_status = WIFSIGNALED(status) ? status : job->wait_status ?: status;
	job->nr_ended_runs++;
	if (job->nr_runs > 1 && WIFEXITED(status) && WEXITSTATUS(status))
		json_array_append_new(job->plan.notes,
				      json_sprintf("run %d exited with status %d",
						   job->nr_ended_runs, WEXITSTATUS(status)));
}

/* Reap a command that was counted, and say what its @events lack. */
static json_t *finish_command(struct stat_run *run, json_t *events, double seconds)
{
	struct stat_job *job = run->job;
	bool was_setuid = has_run_setuid(&run->child);
	struct uncounted_work work;
	struct rusage usage;
	char *survivors;
	json_t *result;

	reap(run, &usage);
	work = find_uncounted_in_command(&run->command_watch, &usage);
	/* The IDs are proof however little time is missing. */
	work.found |= was_setuid && work.charged_seconds > 0;
	mark_uncounted(run, events, work);
	survivors = job->told_survivors ? NULL : describe_survivors(&run->command_watch);
	if (survivors) {
		add_stat_note(&job->plan, survivors);
		job->told_survivors = true;
	}
	end_command_watch(&run->command_watch);

	result = make_result(run, events, seconds);
	if (!job->interval_ms) {
		set_seconds(result, "user_seconds", usage.ru_utime);
		set_seconds(result, "system_seconds", usage.ru_stime);
	}
	return result;
}

static void start_run(struct stat_run *run)
{
	struct stat_job *job = run->job;
	struct stat_target target = job->target;
	bool is_first = !job->output;

	if (job->command)
		hold_child(&run->child, job->command);
	if (target.kind == TARGET_COMMAND)
		target.processes = (struct id_list){ &run->child.pid, 1 };
	open_stat_meter(&run->meter, &job->plan, &target);
	if (target.kind == TARGET_COMMAND)
		start_command_watch(&run->command_watch, run->child.pid,
				    plan_counts_threads(&job->plan));
	if (is_first)
		open_stat_output(job);
	tell_stat_notes(job);

	/* The clock is read before the sets at both ends, since many sets take a while. */
	run->start = run->last_reading = now();
	start_stat_meter(&run->meter);
	if (target.kind == TARGET_PROCESSES)
		start_process_watch(&run->process_watch, &target.processes);
	if (job->command) {
		release_child(&run->child);
		check_exec(&run->child);
	}
	if (is_first)
		begin_stat_output(job);
}

json_t *run_stat_once(struct stat_job *job)
{
	struct stat_run run = { .job = job };
	json_t *events, *result;
	double seconds;

	start_run(&run);
	wait_for_end(&run);
	events = take_counts(&run, &seconds);
	if (job->target.kind == TARGET_COMMAND) {
		result = finish_command(&run, events, seconds);
	} else {
		result = make_result(&run, events, seconds);
		if (job->command)
			reap(&run, NULL);
	}
	end_process_watch(&run.process_watch);
	close_stat_meter(&run.meter);
	return result;
}
