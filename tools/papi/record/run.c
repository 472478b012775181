// SPDX-License-Identifier: BSD-3-Clause
/*
 * The event loop of papi record. It forwards signals, empties the stream when that is filling up,
 * and at regular ticks also flushes the recording. It never stops or signals the target on its own
 * account, so the target behaves as it does without papi.
 */
#include <poll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "kernel.h"
#include "output.h"
#include "process.h"
#include "process/child.h"
#include "process/command_watch.h"
#include "process/descriptors.h"
#include "process/task_status.h"
#include "process/threads.h"
#include "rank_messages.h"
#include "run.h"
#include "sampler.h"
#include "samples.h"
#include "writer.h"

#define MILLISECOND 1000000LL
/*
 * A file is read at the first tick after a sample in it, and may be deleted or rebuilt soon after it
 * has run. So ticks come quickly while new code is being mapped, and then ever more slowly.
 */
#define SHORTEST_TICK (10 * MILLISECOND)
#define LONGEST_TICK (160 * MILLISECOND)
/* The numbers of lost samples and throttles are updated at most this often. */
#define LOSS_INTERVAL (500 * MILLISECOND)

struct run {
	const struct settings *settings;
	pid_t attached; /* the process of -p, or 0 */
	struct child child; /* its pid is 0 if there is no command */
	int signal_fd;
	bool has_ended, has_child_ended;
	int status;
	struct command_watch watch;
	struct news news;
	long long pause, next_tick, next_losses;
};

/* papi is a subreaper, so its children include the command's orphans. */
static void reap_children(struct run *run)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, __WALL | WNOHANG)) > 0;) {
		if (pid != run->child.pid)
			continue;
		run->has_ended = run->has_child_ended = true;
		run->status = status;
	}
}

static void take_signals(struct run *run)
{
	struct signalfd_siginfo signals[8];
	ssize_t size = read(run->signal_fd, signals, sizeof(signals));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*signals); i++) {
		int signal = (int)signals[i].ssi_signo;

		/* A signal is the usual end of a recording with -p, and cuts nothing short. */
		if (asks_to_end(signal) && run->attached)
			run->has_ended = true;
		else if (asks_to_end(signal))
			write_signal(signal);
		if (run->child.pid && !run->has_child_ended)
			forward_signal(&run->child, signal, signals[i].ssi_code);
	}
	reap_children(run);
}

static void tick(struct run *run)
{
	long long now = PAPI_get_real_nsec();

	if (run->news.has_losses && now >= run->next_losses) {
		record_losses();
		run->news.has_losses = false;
		run->next_losses = now + LOSS_INTERVAL;
	}
	flush_recording();
	if (run->attached && !live_process_of(run->attached))
		run->has_ended = true;
	run->pause = run->news.has_new_code ? SHORTEST_TICK : MIN(2 * run->pause, LONGEST_TICK);
	run->news.has_new_code = false;
	run->next_tick = now + run->pause;
}

static void follow_target(struct run *run)
{
	struct pollfd waits[] = { { run->signal_fd, POLLIN, 0 }, { sampler_fd(), POLLIN, 0 } };
	bool is_drained = true;

	while (!run->has_ended) {
		long long left = run->next_tick - PAPI_get_real_nsec();

		if (poll(waits, ARRAY_SIZE(waits),
			 is_drained && left > 0 ? (int)(left / MILLISECOND) + 1 : 0) < 0)
			continue;
		is_drained = write_waiting_samples(run->settings, &run->news);
		if (waits[0].revents)
			take_signals(run);
		if (PAPI_get_real_nsec() >= run->next_tick)
			tick(run);
	}
}

static void note_survivors(struct run *run)
{
	char *note = describe_survivors(&run->watch);

	if (note)
		write_note("%s", note);
	free(note);
	end_command_watch(&run->watch);
}

/* Returns false if thread @tid has no command line, as after its exit. */
static bool write_arguments_of(pid_t tid)
{
	char *path = format_text("/proc/%d/cmdline", tid), *argument = NULL;
	FILE *stream = fopen(path, "re");
	bool has_any = false;
	size_t size = 0;

	for (; stream && getdelim(&argument, &size, '\0', stream) > 0; has_any = true)
		write_argument(argument);
	if (stream)
		fclose(stream);
	free(argument);
	free(path);
	return has_any;
}

static void prepare(const struct run *run)
{
	const struct settings *settings = run->settings;

	/* This comes after the fork, so that the command keeps its own limit. */
	allow_all_descriptors();
	/* libdw would download debug files, on every rank and on the job's time. */
	unsetenv("DEBUGINFOD_URLS");
	init_library();
	start_recording();
	write_contents(settings->unwinding, settings->samples_memory, run->attached);
	if (settings->unwinding)
		want_unwind_tables();
	if (settings->samples_memory)
		want_data_mappings();
	if (settings->with_kernel)
		prepare_kernel_names();
}

static void attach(struct run *run)
{
	struct id_list threads = threads_of(run->attached);
	int i = 0;

	while (i < threads.count && !write_arguments_of(threads.ids[i]))
		i++;
	start_clock();
	sample_process(run->settings, run->attached);
	/* The stream has only the mappings that are made from now on. */
	if (i < threads.count)
		process_of(&(PAPIX_record_t){ .pid = run->attached, .tid = threads.ids[i] });
	free(threads.ids);
}

/* Returns whether the command is a privileged program, whose counters the kernel removes at exec. */
static bool watch_command(struct run *run, char **argv)
{
	const char *obstacle = why_uncountable(argv[0]);

	while (*argv)
		write_argument(*argv++);
	sample_command(run->settings, run->child.pid);
	/* The records tell of privileged programs. Reference events would slow each new thread down. */
	start_command_watch(&run->watch, run->child.pid, false);
	if (obstacle)
		write_note("the command may give no samples: %s", obstacle);
	return obstacle;
}

/* An earlier recording is replaced only after the exec, so that a mistyped command leaves it alone. */
static void release(struct run *run)
{
	if (!run->attached)
		start_clock();
	if (run->child.pid) {
		release_child(&run->child);
		check_exec(&run->child);
	} else {
		release_messages();
	}
	publish_output();
	run->pause = SHORTEST_TICK;
	run->next_tick = PAPI_get_real_nsec() + run->pause;
}

/* The command of -p only sets a time, so it ends with the recording. */
static void end_timer(struct run *run)
{
	if (!run->child.pid || run->has_child_ended)
		return;
	kill(run->child.pid, SIGTERM);
	run->has_child_ended = true;
}

static bool finish(struct run *run, bool is_countable)
{
	end_timer(run);
	write_waiting_samples(run->settings, &run->news);
	stop_sampler(is_countable && !run->news.has_escape);
	if (!run->attached)
		note_survivors(run);
	/* An inherited set samples on after its stop, for as long as any of its threads lives. */
	for (long long end = PAPI_get_real_nsec() + LONGEST_TICK;
	     !write_waiting_samples(run->settings, &run->news) && PAPI_get_real_nsec() < end;)
		;
	/* A launcher may signal the command first, which can end before papi has its own signal. */
	if (!run->attached)
		take_signals(run);
	/* SIGKILL may be about to follow, so save the samples before looking up their names. */
	flush_recording();
	end_processes();
	write_function_names();
	return finish_recording(run->attached ? 0 : run->status);
}

int record(const struct settings *settings, const struct destination *destination, pid_t pid,
	   char **argv)
{
	struct run run = {
		.settings = settings,
		.attached = pid,
		.signal_fd = signalfd(-1, block_signals(), SFD_CLOEXEC | SFD_NONBLOCK),
	};
	bool is_countable = true, is_written;

	if (run.signal_fd < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
	if (*argv)
		hold_child(&run.child, argv);
	prepare(&run);
	if (pid)
		attach(&run);
	else
		is_countable = !watch_command(&run, argv);
	open_recording(destination);
	if (!flush_recording())
		return EXIT_FAILURE;

	release(&run);
	follow_target(&run);
	is_written = finish(&run, is_countable);
	if (is_written)
		print_outcome(destination);
	return pass_status_on(run.status) ?: !is_written;
}
