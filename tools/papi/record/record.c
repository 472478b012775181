// SPDX-License-Identifier: BSD-3-Clause
/* "papi record": the command line. run.c does the recording. */
#include <limits.h>

#include "command.h"
#include "event_name.h"
#include "event_spelling.h"
#include "maps.h"
#include "process/task_status.h"
#include "registers.h"
#include "run.h"

#define OPTION_BUFFER LONG_ONLY(0)
#define OPTION_NO_PTRACE LONG_ONLY(1)
#define OPTION_FRAME_POINTERS LONG_ONLY(2)
#define OPTION_STACK_SIZE LONG_ONLY(3)
#define OPTION_MEMORY LONG_ONLY(4)
#define OPTION_NO_PRECISE LONG_ONLY(5)

#define MAX_BUFFER (1 << 20)
#define MAX_STACK_KIB 64

static void add_events(struct settings *settings, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			usage_error("-e needs the name of an event");
		if (settings->nr_events == MAX_EVENTS)
			usage_error("record samples at most %d events", MAX_EVENTS);
		for (int i = 0; i < settings->nr_events; i++) {
			if (is_same_event(name, settings->events[i]))
				usage_error("-e names %s twice", name);
		}
		settings->events[settings->nr_events++] = name;
	}
}

/* A later -c replaces an earlier one. */
static void set_periods(struct settings *settings, char *list)
{
	for (settings->nr_periods = 0; (optarg = strsep(&list, ","));) {
		if (settings->nr_periods == MAX_EVENTS)
			usage_error("-c takes at most %d periods", MAX_EVENTS);
		settings->periods[settings->nr_periods++] = number_argument('c', 1, INT_MAX);
	}
}

static void take_option(struct settings *settings, int key)
{
	if (key == 'e')
		add_events(settings, optarg);
	else if (key == 'c')
		set_periods(settings, optarg);
	else if (key == 'F')
		settings->rate = number_argument(key, 1, INT_MAX);
	else if (key == 'g')
		settings->unwinding = settings->unwinding ?: UNWINDING_DWARF;
	else if (key == OPTION_FRAME_POINTERS)
		settings->unwinding = UNWINDING_FRAME_POINTERS;
	else if (key == OPTION_STACK_SIZE)
		settings->stack_size = number_argument(key, 1, MAX_STACK_KIB);
	else if (key == 'k')
		settings->with_kernel = true;
	else if (key == OPTION_MEMORY)
		settings->samples_memory = true;
	else if (key == OPTION_NO_PRECISE)
		settings->avoids_precision = true;
	else if (key == OPTION_BUFFER)
		settings->buffer = number_argument(key, 1, MAX_BUFFER);
}

static void check_settings(const struct settings *settings)
{
	if (settings->rate && settings->nr_periods)
		usage_error("-c and -F exclude each other");
	if (settings->nr_periods > 1 && settings->nr_periods != settings->nr_events)
		usage_error(
			"-c needs one period, or one for each event of -e; write a number without commas");
	if (settings->stack_size && !settings->unwinding)
		usage_error("--stack-size needs -g");
	if (settings->samples_memory && settings->nr_events > 1)
		usage_error("--memory samples one event");
	if (settings->samples_memory && settings->avoids_precision)
		usage_error("--memory needs precise samples, so it excludes --no-precise");
	if (settings->unwinding && !CAN_UNWIND)
		errx(EXIT_FAILURE, "cannot record call stacks: that needs x86-64 or arm64");
}

/* perf's --call-graph takes a method, which here would be taken for the command. */
static void refuse_method(const char *option, const char *word)
{
	if (strcmp(option, "--call-graph") != 0 && strcmp(option, "-g") != 0)
		return;
	if (!strcmp(word, "fp") || !strcmp(word, "dwarf") || !strncmp(word, "dwarf,", 6))
		usage_error(
			"%s takes no method: it uses DWARF, with --stack-size, and --frame-pointers is the other; to run a program named %s, put -- before it",
			option, word);
}

/* Returns the process of thread @tid. */
static pid_t require_process(pid_t tid)
{
	pid_t pid = live_process_of(tid);

	if (!pid)
		errx(EXIT_FAILURE, "there is no process %d", tid);
	if (pid == getpid())
		errx(EXIT_FAILURE, "process %d is this papi itself", tid);
	return pid;
}

static int run_record(const struct command *command, int argc, char **argv)
{
	struct settings settings = { 0 };
	struct destination destination;
	const char *path = NULL;
	int key, status;
	pid_t pid = 0;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == 'o' && (!optarg[0] || !strcmp(optarg, "-")))
			usage_error("-o needs a file name other than \"-\"");
		else if (key == 'o')
			path = optarg;
		else if (key == 'p' && pid)
			usage_error("record takes one -p");
		else if (key == 'p')
			pid = number_argument(key, 1, INT_MAX);
		else
			take_option(&settings, key);
	}
	if (optind == argc && !pid)
		usage_error("record needs a command to run, or -p");
	if (optind < argc)
		refuse_method(argv[optind - 1], argv[optind]);
	check_settings(&settings);
	check_proc();
	pid = pid ? require_process(pid) : 0;
	destination = choose_destination(path, DEFAULT_RECORDING, DEFAULT_RECORDING);
	status = record(&settings, &destination, pid, argv + optind);
	free(destination.path);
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
			{ 'g', "call-graph", NULL, "record call stacks, by the programs' unwind tables" },
			{ OPTION_FRAME_POINTERS, "frame-pointers", NULL, "record them by frame pointers, which is cheaper" },
			{ OPTION_STACK_SIZE, "stack-size", "KIB", "copy so much of a stack, at most 64; the default is 32" },
			{ OPTION_MEMORY, "memory", NULL, "sample loads, with their data, source and latency" },
			{ 'e', "event", "EVENTS", "sample these events instead of cycles" },
			{ 'c', "period", "N", "take a sample every N events; a list has an N for each event" },
			{ 'F', "frequency", "N", "take about N samples in each second that a thread runs" },
			{ 'k', "kernel", NULL, "sample kernel mode as well as user mode" },
			{ 'p', "pid", "PID", "sample this running process, not the command" },
			{ 'o', "output", "FILE", "write to FILE instead of " DEFAULT_RECORDING },
			{ OPTION_BUFFER, "buffer", "N", "buffer up to N samples that are not yet written" },
			{ OPTION_NO_PRECISE, "no-precise", NULL, "do not use PEBS or IBS" },
			{ OPTION_NO_PTRACE, "no-ptrace", NULL, "no effect: papi record never traces the command" },
		},
		.details = PLACEHOLDERS_HELP
			   "Under mpirun or srun, FILE is a directory with a recording for each rank.\n"
			   "With -p, the recording ends with the process, with COMMAND, or at Ctrl-C.\n\n"
			   "Examples:\n"
			   "  papi record -g -- ./solver input.txt\n"
			   "  papi report\n"
			   "  srun papi record ./solver input.txt\n"
			   "  papi record -g -p 4711 sleep 10\n"
			   "  papi record -e PAPI_TOT_INS,PAPI_L1_DCM -o misses.data -- make -j8\n"
			   "  papi report --html misses.html misses.data\n",
	},
};
