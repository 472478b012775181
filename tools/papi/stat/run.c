// SPDX-License-Identifier: BSD-3-Clause
/* One run of papi stat: start the counters and the command, wait for the end, take the counts. */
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

/* The processes of -p are polled: before Linux 5.3, only a parent can wait for an exit. */
#define POLL_SECONDS 0.02
/* Pause between readings of /proc for this many times what a reading took, to bound their cost. */
#define WATCH_PAUSE_PER_COST 50
#define LONG_WAIT_SECONDS 3600

struct stat_run {
	struct stat_session *session;
	struct stat_meter meter;
	struct child child;
	struct command_watch command_watch; /* for TARGET_COMMAND */
	struct process_watch process_watch; /* for TARGET_PROCESSES */
	double start, last_reading, next_watch;
	bool lacks_work; /* some work went uncounted, so later intervals are marked partial too */
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void mark_uncounted(struct stat_run *run, json_t *events, struct uncounted_work work)
{
	struct stat_session *session = run->session;

	run->lacks_work |= work.found;
	if (run->lacks_work || run->meter.may_lack_threads)
		mark_counts_partial(&session->plan, events,
				    work.seconds > 0 ? 1 - work.seconds / work.charged_seconds : 1);
	if (work.found && !session->told_uncounted)
		add_stat_note(&session->plan, describe_uncounted_work(work));
	session->told_uncounted |= work.found;
	session->lost_counts |= work.found;
}

static json_t *take_process_counts(struct stat_run *run)
{
	struct cpu_usage charged = update_process_watch(&run->process_watch);
	json_t *events = take_stat_counts(&run->meter, &run->session->lost_counts);
	/*
	 * A set whose read failed added nothing to the reference counts, and would look like
	 * uncounted work. Its events report their own error.
	 */
	bool is_comparable = run->lacks_work || !run->session->lost_counts;

	if (is_comparable && plan_counts_threads(&run->session->plan))
		mark_uncounted(run, events, find_uncounted_work(charged, run->meter.reference));
	return events;
}

/* Returns the counts since the previous call, and sets *@seconds to the length of that interval. */
static json_t *take_counts(struct stat_run *run, double *seconds)
{
	double time = now();

	*seconds = time - run->last_reading;
	run->last_reading = time;
	if (run->session->target.kind == TARGET_PROCESSES)
		return take_process_counts(run);
	return take_stat_counts(&run->meter, &run->session->lost_counts);
}

static json_t *make_result(const struct stat_run *run, json_t *events, double seconds)
{
	json_t *result = make_stat_result(&run->session->plan, events, seconds);

	if (run->session->interval_ms)
		json_object_set_new(result, "time", json_real(run->last_reading - run->start));
	return result;
}

static void write_interval(struct stat_run *run)
{
	double seconds;
	json_t *events = take_counts(run, &seconds);

	if (run->session->target.kind == TARGET_COMMAND)
		mark_uncounted(run, events, find_uncounted_in_command(&run->command_watch, NULL));
	write_stat_result(run->session, make_result(run, events, seconds));
}

/*
 * Also reaps the command's orphans. The command itself is left as a zombie, because its files in
 * /proc have yet to be read.
 */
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
	const struct stat_session *session = run->session;

	if (session->command)
		return has_command_exited(run);
	if (session->interrupt || session->target.kind == TARGET_CPUS)
		return session->interrupt;
	for (int i = 0; i < session->target.processes.count; i++) {
		if (live_process_of(session->target.processes.ids[i]))
			return false;
	}
	return true;
}

static void wait_for_signal(struct stat_session *session, const struct child *child, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)(1e9 * (seconds - floor(seconds))) };
	siginfo_t info;
	int signal = sigtimedwait(block_signals(), &info, &timeout);

	if (signal < 0 || signal == SIGCHLD)
		return;
	if (asks_to_end(signal))
		session->interrupt = signal;
	if (child)
		forward_signal(child, signal, info.si_code);
}

bool is_stat_interrupted(struct stat_session *session)
{
	sigset_t wanted = *block_signals();
	int signal;

	sigdelset(&wanted, SIGCHLD);
	signal = sigtimedwait(&wanted, NULL, &(struct timespec){ 0 });
	session->interrupt = asks_to_end(signal) ? signal : session->interrupt;
	return session->interrupt;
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
	struct stat_session *session = run->session;
	bool polls = session->target.kind == TARGET_PROCESSES;
	double interval = session->interval_ms / 1e3;
	double due = interval > 0 ? run->start + interval : INFINITY;

	while (!is_over(run)) {
		double left = due - now();

		/* Intervals end at multiples of the period; a late one covers those it missed. */
		if (left <= 0) {
			write_interval(run);
			due += interval * (floor((now() - due) / interval) + 1);
		}
		if (polls)
			watch_processes(run);
		wait_for_signal(session, session->command ? &run->child : NULL,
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
	struct stat_session *session = run->session;
	int status;

	if (wait4(run->child.pid, &status, 0, usage) < 0)
		err(EXIT_FAILURE, "cannot wait for the command");
	session->wait_status = WIFSIGNALED(status) ? status : session->wait_status ?: status;
	session->nr_ended_runs++;
	if (session->nr_runs > 1 && WIFEXITED(status) && WEXITSTATUS(status))
		json_array_append_new(session->plan.notes,
				      json_sprintf("run %d exited with status %d",
						   session->nr_ended_runs, WEXITSTATUS(status)));
}

/* Reap the counted command, note any work that @events miss, and return the run's result. */
static json_t *finish_command(struct stat_run *run, json_t *events, double seconds)
{
	struct stat_session *session = run->session;
	bool was_setuid = has_run_setuid(&run->child);
	struct uncounted_work work;
	struct rusage usage;
	char *survivors;
	json_t *result;

	reap(run, &usage);
	work = find_uncounted_in_command(&run->command_watch, &usage);
	/* Changed IDs prove a setuid or setgid exec, however little time is missing. */
	work.found |= was_setuid && work.charged_seconds > 0;
	mark_uncounted(run, events, work);
	survivors = session->told_survivors ? NULL : describe_survivors(&run->command_watch);
	if (survivors) {
		add_stat_note(&session->plan, survivors);
		session->told_survivors = true;
	}
	end_command_watch(&run->command_watch);

	result = make_result(run, events, seconds);
	if (!session->interval_ms) {
		set_seconds(result, "user_seconds", usage.ru_utime);
		set_seconds(result, "system_seconds", usage.ru_stime);
	}
	return result;
}

static void start_run(struct stat_run *run)
{
	struct stat_session *session = run->session;
	struct stat_target target = session->target;
	bool is_first = !session->output;

	if (session->command)
		hold_child(&run->child, session->command);
	if (target.kind == TARGET_COMMAND)
		target.processes = (struct id_list){ &run->child.pid, 1 };
	open_stat_meter(&run->meter, &session->plan, &target);
	if (target.kind == TARGET_COMMAND)
		start_command_watch(&run->command_watch, run->child.pid,
				    plan_counts_threads(&session->plan));
	if (is_first)
		open_stat_output(session);
	tell_stat_notes(session);

	/*
	 * Read the clock before starting the sets, as take_counts() does before reading them, so
	 * that the time that many sets take cancels out.
	 */
	run->start = run->last_reading = now();
	start_stat_meter(&run->meter);
	if (target.kind == TARGET_PROCESSES)
		start_process_watch(&run->process_watch, &target.processes);
	if (session->command) {
		release_child(&run->child);
		check_exec(&run->child);
	}
	if (is_first)
		begin_stat_output(session);
}

json_t *run_stat_once(struct stat_session *session)
{
	struct stat_run run = { .session = session };
	json_t *events, *result;
	double seconds;

	start_run(&run);
	wait_for_end(&run);
	events = take_counts(&run, &seconds);
	if (session->target.kind == TARGET_COMMAND) {
		result = finish_command(&run, events, seconds);
	} else {
		result = make_result(&run, events, seconds);
		if (session->command)
			reap(&run, NULL);
	}
	end_process_watch(&run.process_watch);
	close_stat_meter(&run.meter);
	return result;
}
