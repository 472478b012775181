// SPDX-License-Identifier: BSD-3-Clause
/* One run of papi stat: start the counters and the command, wait for the end, take the counts. */
#include <math.h>
#include <poll.h>
#include <sys/wait.h>
#include <time.h>

#include "counts.h"
#include "process/child.h"
#include "process/command_watch.h"
#include "process/signal_witness.h"
#include "process/task_status.h"
#include "process_watch.h"
#include "result.h"
#include "stat.h"
#include "thread_tracer.h"
#include "tool.h"

/* The processes of -p are polled: before Linux 5.3, only a parent can wait for an exit. */
#define POLL_SECONDS 0.02
/* Pause between readings of /proc for this many times what a reading took, to bound their cost. */
#define WATCH_PAUSE_PER_COST 50
#define LONG_WAIT_SECONDS 3600
/* How often the counts so far are saved, in case papi gets a SIGKILL. */
#define CHECKPOINT_SECONDS 5
/* A run directory gets its first counts sooner, because it has no earlier result to replace. */
#define FIRST_CHECKPOINT_SECONDS 1
/* After a SIGTERM, unsaved counts are printed if the command lasts this long. mpirun waits 1 s. */
#define GRACE_SECONDS 0.5

struct stat_run {
	struct stat_session *session;
	struct stat_targets targets;
	struct child child;
	struct command_watch command_watch; /* for TARGET_COMMAND */
	struct process_watch process_watch; /* for TARGET_PROCESSES */
	double start, last_reading, next_watch;
	double end_of_grace; /* see GRACE_SECONDS; INFINITY if no signal has come */
	bool is_saved; /* the latest checkpoint has succeeded */
	bool lacks_work; /* some work went uncounted, so later intervals are marked partial too */
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void mark_events_partial(const struct stat_plan *plan, json_t *counts, double counted_share)
{
	json_t *part, *row;
	size_t i, j;

	json_array_foreach(json_object_get(counts, "events"), i, row) {
		if (stat_value(plan, (int)i).scope == PAPIX_SCOPE_THREAD)
			mark_partial(row, counted_share);
	}
	json_array_foreach(json_object_get(counts, "parts"), i, part) {
		json_array_foreach(json_object_get(part, "events"), j, row)
			mark_partial(row, counted_share);
	}
}

static void mark_uncounted(const struct stat_run *run, json_t *counts, struct uncounted_work work)
{
	if (work.found || run->lacks_work || run->targets.may_lack_threads)
		mark_events_partial(&run->session->plan, counts,
				    work.seconds > 0 ? 1 - work.seconds / work.charged_seconds : 1);
}

static void note_uncounted(struct stat_run *run, json_t *counts, struct uncounted_work work)
{
	struct stat_session *session = run->session;

	mark_uncounted(run, counts, work);
	run->lacks_work |= work.found;
	if (work.found && !session->told_uncounted)
		add_stat_note(&session->plan, describe_uncounted_work(work));
	session->told_uncounted |= work.found;
	session->lost_counts |= work.found;
}

static json_t *take_process_counts(struct stat_run *run)
{
	struct cpu_usage charged = update_process_watch(&run->process_watch);
	json_t *counts = take_stat_counts(&run->targets, true);
	/*
	 * A set whose read failed added nothing to the reference counts, and would look like
	 * uncounted work. Its events report their own error.
	 */
	bool is_comparable = run->lacks_work || !run->targets.has_failed;

	if (is_comparable && plan_counts_threads(&run->session->plan))
		note_uncounted(run, counts, find_uncounted_work(charged, run->targets.reference));
	return counts;
}

/* Returns the counts since the previous call, with the length of that interval as "seconds". */
static json_t *take_counts(struct stat_run *run)
{
	double time = now(), seconds = time - run->last_reading;
	json_t *counts = run->session->target.kind == TARGET_PROCESSES ?
				 take_process_counts(run) :
				 take_stat_counts(&run->targets, true);

	run->last_reading = time;
	run->session->lost_counts |= run->targets.has_failed;
	json_object_set_new(counts, "seconds", json_real(seconds));
	if (run->session->interval_ms)
		json_object_set_new(counts, "time", json_real(time - run->start));
	return counts;
}

/* Make a result of @counts, and return it. With --rerun it includes the passes that have ended. */
static json_t *add_metrics(const struct stat_session *session, json_t *counts)
{
	if (session->earlier_passes)
		add_earlier_passes(counts, session->earlier_passes, session->pass + 1);
	set_stat_metrics(counts, session->plan.metrics);
	return counts;
}

static void write_interval(struct stat_run *run)
{
	struct stat_session *session = run->session;
	json_t *counts = take_counts(run);

	if (session->target.kind == TARGET_COMMAND)
		note_uncounted(run, counts, find_uncounted_in_command(&run->command_watch, NULL));
	write_stat_interval(&session->output,
			    describe_stat_result(session, add_metrics(session, counts), false));
}

/*
 * Returns the document that stands if papi is killed now. It changes nothing in the run. As at the
 * end, a run that is cut short counts only if it is the first.
 */
static json_t *describe_so_far(struct stat_run *run)
{
	struct stat_session *session = run->session;
	double seconds = now() - run->last_reading;
	struct uncounted_work work = { 0 };
	json_t *counts;

	if (json_array_size(session->results))
		return describe_stat_runs(session, false);
	counts = take_stat_counts(&run->targets, false);
	json_object_set_new(counts, "seconds", json_real(seconds));
	json_object_set_new(counts, "runs", session->interval_ms ? NULL : json_integer(1));
	if (session->target.kind == TARGET_COMMAND)
		work = find_uncounted_in_command(&run->command_watch, NULL);
	mark_uncounted(run, counts, work);
	return describe_stat_result(session, add_metrics(session, counts), false);
}

static void checkpoint(struct stat_run *run)
{
	struct stat_session *session = run->session;

	run->is_saved = takes_checkpoints(&session->output) &&
			save_stat_checkpoint(&session->output, describe_so_far(run));
	/* The mean changes only between runs. */
	session->next_checkpoint =
		json_array_size(session->results) || !takes_checkpoints(&session->output) ?
			INFINITY :
			now() + CHECKPOINT_SECONDS;
}

void checkpoint_stat_runs(struct stat_session *session, double seconds)
{
	if (!takes_checkpoints(&session->output) ||
	    (isfinite(session->next_checkpoint) && now() + seconds < session->next_checkpoint))
		return;
	save_stat_checkpoint(&session->output, describe_stat_runs(session, false));
	session->next_checkpoint = now() + CHECKPOINT_SECONDS;
}

/* The command outlasts a SIGTERM, so a SIGKILL may follow. */
static void end_grace(struct stat_run *run)
{
	run->end_of_grace = INFINITY;
	if (run->session->interval_ms)
		write_interval(run);
	else if (!run->is_saved)
		print_stat_checkpoint(&run->session->output, describe_so_far(run));
}

/*
 * Also resumes traced threads, and reaps those and the command's orphans. The command itself is
 * left as a zombie, because its files in /proc have yet to be read.
 */
static bool has_command_exited(struct stat_run *run)
{
	for (;;) {
		siginfo_t event = { 0 };

		if (waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL))
			return true;
		if (!event.si_pid)
			return false;
		if (event.si_code == CLD_TRAPPED || event.si_code == CLD_STOPPED) {
			resume_traced_thread(&run->targets, event.si_pid);
			continue;
		}
		if (event.si_pid == run->child.pid)
			return true;
		count_exited_thread(&run->targets, event.si_pid);
		waitpid(event.si_pid, NULL, __WALL);
	}
}

static bool is_over(struct stat_run *run)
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

static void wait_for_signal(struct stat_run *run, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)(1e9 * (seconds - floor(seconds))) };
	struct stat_session *session = run->session;
	siginfo_t info;
	int signal = sigtimedwait(block_signals(), &info, &timeout);

	if (signal < 0 || signal == SIGCHLD)
		return;
	if (session->command)
		forward_signal(&run->child, signal, info.si_code);
	if (!asks_to_end(signal))
		return;
	if (signal == SIGTERM || signal == SIGHUP)
		run->end_of_grace = fmin(run->end_of_grace, now() + GRACE_SECONDS);
	session->interrupt = signal;
	session->next_checkpoint = 0;
}

bool is_stat_interrupted(struct stat_session *session)
{
	sigset_t wanted = *block_signals();
	int signal;

	sigdelset(&wanted, SIGCHLD);
	signal = sigtimedwait(&wanted, NULL, &(struct timespec){ 0 });
	/* The witness must not keep this signal, and take it for a later one. */
	if (signal > 0)
		was_signal_witnessed(signal);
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
		double next;

		/* Intervals end at multiples of the period; a late one covers those it missed. */
		if (due <= now()) {
			write_interval(run);
			due += interval * (floor((now() - due) / interval) + 1);
		}
		if (session->next_checkpoint <= now())
			checkpoint(run);
		if (session->interrupt)
			tell_stat_directory(&session->output);
		if (run->end_of_grace <= now())
			end_grace(run);
		if (polls)
			watch_processes(run);
		next = fmin(due, fmin(session->next_checkpoint, run->end_of_grace));
		wait_for_signal(
			run, fmin(fmax(next - now(), 0), polls ? POLL_SECONDS : LONG_WAIT_SECONDS));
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
	session->last_wait_status = status;
	session->nr_ended_runs++;
	if (repeats_command(session) && WIFEXITED(status) && WEXITSTATUS(status))
		json_array_append_new(session->plan.notes,
				      json_sprintf("run %d exited with status %d",
						   session->nr_ended_runs, WEXITSTATUS(status)));
}

/* Reap the counted command, note any work that @counts miss, and add the command's times. */
static void finish_command(struct stat_run *run, json_t *counts)
{
	struct stat_session *session = run->session;
	bool was_setuid = has_run_setuid(&run->child);
	struct uncounted_work work;
	struct rusage usage;
	char *survivors;

	reap(run, &usage);
	work = find_uncounted_in_command(&run->command_watch, &usage);
	/* Changed IDs prove a setuid or setgid exec, however little time is missing. */
	work.found |= was_setuid && work.charged_seconds > 0;
	note_uncounted(run, counts, work);
	survivors = session->told_survivors ? NULL : describe_survivors(&run->command_watch);
	if (survivors) {
		add_stat_note(&session->plan, survivors);
		session->told_survivors = true;
	}
	end_command_watch(&run->command_watch);

	if (!session->interval_ms) {
		set_seconds(counts, "user_seconds", usage.ru_utime);
		set_seconds(counts, "system_seconds", usage.ru_stime);
	}
}

static void open_output(struct stat_session *session)
{
	bool has_directory = session->output.destination.kind == DESTINATION_RUN_DIRECTORY;
	json_t *nothing = json_pack("{sf s[] s[]}", "seconds", 0.0, "events", "metrics");

	open_stat_output(&session->output, describe_stat_result(session, nothing, false));
	session->next_checkpoint =
		now() + (has_directory ? FIRST_CHECKPOINT_SECONDS : CHECKPOINT_SECONDS);
}

static bool traces_threads(const struct stat_target *target)
{
	return target->kind == TARGET_COMMAND && target->breakdown == PER_THREAD;
}

static void start_command(struct stat_run *run)
{
	struct pollfd exec = { run->child.channel, POLLIN, 0 };

	release_child(&run->child);
	/* A signal stops a traced child, which then never reaches its exec unless it is resumed. */
	while (traces_threads(&run->session->target) && !poll(&exec, 1, 1))
		has_command_exited(run);
	check_exec(&run->child);
}

static void start_run(struct stat_run *run)
{
	struct stat_session *session = run->session;
	struct stat_target target = session->target;
	bool is_first = !session->output.is_open;

	if (session->command)
		hold_child(&run->child, session->command);
	if (traces_threads(&target))
		trace_threads(run->child.pid);
	if (target.kind == TARGET_COMMAND)
		target.processes = (struct id_list){ &run->child.pid, 1 };
	check(PAPIX_meter_select_pass(session->plan.meter, session->pass), "cannot count");
	open_stat_targets(&run->targets, &session->plan, &target);
	if (target.kind == TARGET_COMMAND)
		start_command_watch(&run->command_watch, run->child.pid,
				    plan_counts_threads(&session->plan));
	if (is_first)
		open_output(session);

	/*
	 * Read the clock before starting the sets, as take_counts() does before reading them, so
	 * that the time that many sets take cancels out.
	 */
	run->start = run->last_reading = now();
	start_stat_targets(&run->targets);
	if (target.kind == TARGET_PROCESSES)
		start_process_watch(&run->process_watch, &target.processes);
	if (session->command)
		start_command(run);
	if (is_first)
		begin_stat_output(&session->output);
}

json_t *run_stat_once(struct stat_session *session)
{
	struct stat_run run = { .session = session, .end_of_grace = INFINITY };
	json_t *counts;

	start_run(&run);
	wait_for_end(&run);
	counts = take_counts(&run);
	if (session->target.kind == TARGET_COMMAND)
		finish_command(&run, counts);
	else if (session->command)
		reap(&run, NULL);
	/* The command may have ended by a signal to the whole job before papi took its own. */
	is_stat_interrupted(session);
	end_process_watch(&run.process_watch);
	close_stat_targets(&run.targets);
	return add_metrics(session, counts);
}
