// SPDX-License-Identifier: BSD-3-Clause
/*
 * "papi record": the command line, and the event loop that runs until the command exits. The loop
 * forwards signals, handles ptrace stops (tracer.c), and at regular ticks resolves the pending
 * samples (process.c) and flushes the recording (writer.c).
 */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "process/child.h"
#include "command.h"
#include "process/command_watch.h"
#include "event_name.h"
#include "object.h"
#include "output.h"
#include "process.h"
#include "profile/format.h"
#include "sampler.h"
#include "tracer.h"
#include "writer.h"

#define OPTION_BUFFER LONG_ONLY(0)
#define OPTION_NO_PTRACE LONG_ONLY(1)
#define MAX_BUFFER (1 << 20)

#define MILLISECOND 1000000LL
/*
 * The time between ticks. Without ptrace, only the ticks read the mappings, so they must come more
 * often.
 */
#define TRACED_TICK (10 * MILLISECOND)
#define UNTRACED_TICK (2 * MILLISECOND)
/* The time between ticks grows to this multiple of a tick's CPU time, up to LONGEST_TICK. */
#define TICK_PER_COST 20
#define LONGEST_TICK (500 * MILLISECOND)
/* How often the numbers of lost samples and throttles are checked. */
#define LOSS_INTERVAL (500 * MILLISECOND)
/* Limits the ptrace stops handled in a row, so that they cannot starve ticks and signals. */
#define MAX_STOPS_AT_ONCE 256

struct record_options {
	struct sampler_options sampler;
	struct destination destination;
	bool no_ptrace;
	char **argv;
};

struct run {
	struct child child;
	bool is_traced, has_started, has_ended;
	int status;
	struct rusage usage; /* the command's, once it has ended */
	struct command_watch watch;
	long long next_tick, next_losses;
};

/*
 * Call once the command has exec'd. Only then is an earlier recording replaced, so that a mistyped
 * command leaves that recording in place.
 */
static void note_start(struct run *run)
{
	check_exec(&run->child);
	publish_output();
	run->has_started = true;
}

/* Handle the ptrace stops and exits that wait4() has ready. Returns true if there may be more. */
static bool take_stops(struct run *run)
{
	for (int i = 0; i < MAX_STOPS_AT_ONCE && !run->has_ended; i++) {
		struct rusage usage;
		int status;
		pid_t tid = wait4(-1, &status, __WALL | WNOHANG, &usage);

		if (tid <= 0)
			return false;
		if (!run->has_started && is_exec_stop(status))
			note_start(run);
		if (run->is_traced)
			follow_thread(tid, status);
		if (tid == run->child.pid && !WIFSTOPPED(status)) {
			run->has_ended = true;
			run->status = status;
			run->usage = usage;
		}
	}
	return true;
}

static void forward_signals(const struct run *run, int fd)
{
	struct signalfd_siginfo signals[8];
	ssize_t size = read(fd, signals, sizeof(signals));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*signals); i++) {
		int signal = (int)signals[i].ssi_signo;

		if (asks_to_end(signal))
			write_signal(signal);
		if (!run->has_ended)
			forward_signal(&run->child, signal, signals[i].ssi_code);
	}
}

static void tick(struct run *run)
{
	long long pause = run->is_traced ? TRACED_TICK : UNTRACED_TICK;
	long long before = PAPI_get_virt_nsec(), cost;

	resolve_all_samples();
	if (PAPI_get_real_nsec() >= run->next_losses) {
		record_losses();
		run->next_losses = PAPI_get_real_nsec() + LOSS_INTERVAL;
	}
	flush_recording();

	cost = PAPI_get_virt_nsec() - before;
	if (pause < TICK_PER_COST * cost)
		pause = TICK_PER_COST * cost < LONGEST_TICK ? TICK_PER_COST * cost : LONGEST_TICK;
	run->next_tick = PAPI_get_real_nsec() + pause;
}

static void follow_command(struct run *run, int signal_fd, int sample_fd)
{
	struct pollfd waits[] = { { signal_fd, POLLIN, 0 }, { sample_fd, POLLIN, 0 } };
	bool has_stops = false;

	while (!run->has_ended) {
		long long left = run->next_tick - PAPI_get_real_nsec();

		if (left <= 0) {
			tick(run);
			continue;
		}
		if (poll(waits, ARRAY_SIZE(waits), has_stops ? 0 : (int)(left / MILLISECOND) + 1) <
		    0)
			continue;
		if (waits[0].revents)
			forward_signals(run, signal_fd);
		if (waits[1].revents)
			collect_samples();
		/* The right to sample has been revoked. Stop polling, or the loop would spin. */
		if (waits[1].revents & (POLLHUP | POLLERR))
			waits[1].fd = -1;
		if (has_stops || waits[0].revents)
			has_stops = take_stops(run);
	}
}

/*
 * Warn about work that the counters missed, and about processes that outlive the command. Returns
 * true if work was missed, which makes the event's total too low.
 */
static bool note_missing_work(const struct run *run)
{
	struct uncounted_work work = find_uncounted_in_command(&run->watch, &run->usage);
	char *notes[] = { work.found ? describe_uncounted_work(work) : NULL,
			  describe_survivors(&run->watch) };

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
		if (notes[i])
			write_note("%s", notes[i]);
		free(notes[i]);
	}
	return work.found;
}

/*
 * The perf back end needs a descriptor for each CPU, which on the largest nodes is more than the
 * usual soft limit. Call this after the fork, so that the command keeps its own limit.
 */
static void allow_more_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int record(const struct record_options *options)
{
	int signal_fd = signalfd(-1, block_signals(), SFD_CLOEXEC | SFD_NONBLOCK), sample_fd;
	struct run run = { 0 };
	const char *obstacle;
	bool is_written;

	if (signal_fd < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
	check_proc();
	hold_child(&run.child, options->argv);
	allow_more_descriptors();
	init_library();
	start_recording(options->argv);
	sample_fd = start_sampler(&options->sampler, run.child.pid);
	start_command_watch(&run.watch, run.child.pid, true);
	run.is_traced = !options->no_ptrace && start_tracing(run.child.pid);
	if (!run.is_traced && !options->no_ptrace)
		write_note("ptrace is not allowed (%s), so the samples of very short processes may "
			   "have no names",
			   strerror(errno));
	obstacle = why_uncountable(options->argv[0]);
	if (obstacle)
		write_note("the command may give no samples: %s", obstacle);
	open_recording(&options->destination);
	if (!flush_recording())
		return EXIT_FAILURE;

	start_clock();
	release_child(&run.child);
	if (!run.is_traced)
		note_start(&run);
	follow_command(&run, signal_fd, sample_fd);
	if (!run.has_started) {
		check_exec(&run.child);
		errx(EXIT_FAILURE, "\"%s\" was killed before it could start", run.child.name);
	}

	/*
	 * @obstacle says that the command is a privileged program, whose counters the kernel
	 * removes at exec. It does not apply to a traced command, because an unprivileged tracer
	 * keeps the command from gaining privileges.
	 */
	stop_sampler(!note_missing_work(&run) && !(obstacle && !run.is_traced));
	end_command_watch(&run.watch);
	resolve_all_samples();
	/* A launcher may signal the command first, which can end before papi has its own signal. */
	forward_signals(&run, signal_fd);
	/* SIGKILL may be about to follow, so save the samples before looking up their names. */
	flush_recording();
	write_function_names();
	is_written = finish_recording(run.status);
	if (is_written)
		print_outcome(&options->destination);
	return pass_status_on(run.status) ?: !is_written;
}

static void choose_event(struct sampler_options *options, char *list)
{
	const char *name = PAPIX_next_event_name(&list);

	if (!name || list || options->event)
		usage_error("record samples one event at a time");
	options->event = name;
}

static int run_record(const struct command *command, int argc, char **argv)
{
	struct record_options options = { 0 };
	const char *path = NULL;
	int key, status;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == 'e')
			choose_event(&options.sampler, optarg);
		else if (key == 'c')
			options.sampler.period = number_argument(key, 1, INT_MAX);
		else if (key == 'o' && (!optarg[0] || !strcmp(optarg, "-")))
			usage_error("-o needs a file name other than \"-\"");
		else if (key == 'o')
			path = optarg;
		else if (key == OPTION_BUFFER)
			options.sampler.buffer = number_argument(key, 1, MAX_BUFFER);
		else if (key == OPTION_NO_PTRACE)
			options.no_ptrace = true;
	}
	if (optind == argc)
		usage_error("record needs a command to run");
	options.argv = argv + optind;
	options.destination = choose_destination(path, DEFAULT_RECORDING, DEFAULT_RECORDING);
	status = record(&options);
	free(options.destination.path);
	return status;
}

const struct command record_command = {
	.run = run_record,
	.tool = {
		.subcommand = "record",
		.summary = "Sample a command, with its threads and children, into a file.",
		.operands = "[--] COMMAND [ARGUMENTS]",
		.runs_command = true,
		.options = {
			{ 'e', "event", "EVENT", "sample EVENT instead of cycles" },
			{ 'c', "period", "N", "take a sample every N events" },
			{ 'o', "output", "FILE", "write to FILE instead of " DEFAULT_RECORDING },
			{ OPTION_BUFFER, "buffer", "N", "buffer up to N samples that are not yet written" },
			{ OPTION_NO_PTRACE, "no-ptrace", NULL, "do not trace; for debuggers and setuid commands" },
		},
		.details = PLACEHOLDERS_HELP
			   "Under mpirun or srun, FILE is a directory with a recording for each rank.\n\n"
			   "Examples:\n"
			   "  papi record -- ./solver input.txt\n"
			   "  papi report\n"
			   "  srun papi record ./solver input.txt\n"
			   "  papi record -e PAPI_L1_DCM -c 10007 -o misses.data -- make -j8\n"
			   "  papi report --html misses.html misses.data\n",
	},
};
