// SPDX-License-Identifier: BSD-3-Clause
/* papi stat: parses the command line, makes the runs, and prints their mean. */
#include <limits.h>
#include <sys/wait.h>

#include "command.h"
#include "cpus.h"
#include "csv.h"
#include "document.h"
#include "load.h"
#include "print.h"
#include "process/child.h"
#include "process/signal_witness.h"
#include "process/task_status.h"
#include "rank_messages.h"
#include "repeated_input.h"
#include "result.h"
#include "stat.h"
#include "table.h"
#include "text.h"

#define MAX_RUNS 100000
#define MIN_INTERVAL_MS 10
/* Some launchers kill all ranks once one has died of a signal. Leave the others time to save. */
#define LINGER_SECONDS 1

#define OPTION_PER(breakdown) LONG_ONLY(breakdown)
#define OPTION_RERUN LONG_ONLY(PER_SOCKET + 1)

/* The argument of a -e or -m option, kept until the whole command line has been checked. */
struct list_option {
	int option;
	char *list;
};

static void add_processes(struct stat_session *session)
{
	for (char *list = optarg; list;) {
		pid_t id, process;

		optarg = strsep(&list, ",");
		id = number_argument('p', 1, INT_MAX);
		process = live_process_of(id);
		if (!process)
			errx(EXIT_FAILURE, "there is no process %d, or it has exited", id);
		id_list_add(&session->target.processes, process);
	}
}

static void check_breakdown(const struct stat_session *session)
{
	const struct stat_target *target = &session->target;

	if (target->breakdown == PER_THREAD && target->kind == TARGET_CPUS)
		usage_error("--per-thread is for a command or -p, not for -a or -C");
	if (target->breakdown == PER_THREAD && session->nr_runs > 1)
		usage_error("-r and --per-thread exclude each other: each run has other threads");
	if (target->breakdown > PER_THREAD && target->kind != TARGET_CPUS)
		usage_error("--per-cpu and --per-socket need -a or -C");
}

static void check_combination(const struct stat_session *session)
{
	if (session->target.kind == TARGET_CPUS && session->target.processes.count)
		usage_error("-p and %s exclude each other",
			    session->target.cpus.count ? "-C" : "-a");
	if (!session->command && session->target.kind == TARGET_COMMAND)
		usage_error("say what to count: a command, -p PID, -a or -C CPUS");
	if (session->nr_runs > 1 && !session->command)
		usage_error("-r needs a command to repeat");
	if (session->nr_runs > 1 && session->interval_ms)
		usage_error("-r and -I exclude each other");
	if (session->reruns && (!session->command || session->target.kind == TARGET_PROCESSES))
		usage_error("--rerun needs a command to repeat, and cannot count -p");
	if (session->reruns && (session->interval_ms || session->target.breakdown))
		usage_error("--rerun gives only totals, so leave out -I and the --per options");
	check_breakdown(session);
}

static void set_format(struct stat_output *output, int option)
{
	if (output->format == (option == OPTION_JSON ? FORMAT_CSV : FORMAT_JSON))
		usage_error("--json and --csv exclude each other");
	output->format = option == OPTION_JSON ? FORMAT_JSON : FORMAT_CSV;
}

static void set_breakdown(struct stat_target *target, enum breakdown breakdown)
{
	if (target->breakdown && target->breakdown != breakdown)
		usage_error("--per-thread, --per-cpu and --per-socket exclude each other");
	target->breakdown = breakdown;
}

/* Stores each -e and -m option in the zeroed array @lists, which has room for all arguments. */
static void parse_stat_options(const struct tool *tool, int argc, char **argv,
			       struct stat_session *session, struct list_option *lists)
{
	struct stat_target *target = &session->target;
	const char *output_option = NULL;

	for (int option; (option = next_option(tool, argc, argv));) {
		if (option == 'e' || option == 'm')
			*lists++ = (struct list_option){ option, optarg };
		else if (option == 'r')
			session->nr_runs = number_argument(option, 1, MAX_RUNS);
		else if (option == 'I')
			session->interval_ms = number_argument(option, MIN_INTERVAL_MS, INT_MAX);
		else if (option == 'p')
			add_processes(session);
		else if (option == 'a')
			target->kind = TARGET_CPUS;
		else if (option == 'C')
			parse_cpu_list(&target->cpus, optarg);
		else if (option == 'k')
			target->with_kernel = true;
		else if (option == OPTION_RERUN)
			session->reruns = true;
		else if (option == 'o')
			output_option = optarg;
		else if (option == OPTION_JSON || option == OPTION_CSV)
			set_format(&session->output, option);
		else
			set_breakdown(target, LONG_ONLY_NUMBER(option));
	}
	if (target->cpus.count)
		target->kind = TARGET_CPUS;
	if (target->processes.count && target->kind == TARGET_COMMAND)
		target->kind = TARGET_PROCESSES;
	session->command = optind < argc ? argv + optind : NULL;
	check_combination(session);
	session->output.destination =
		choose_destination(output_option, NULL, DEFAULT_STAT_DIRECTORY);
	session->output.has_intervals = session->interval_ms;
	check_stat_output(&session->output);
}

static void make_plan(struct stat_session *session, const struct list_option *lists)
{
	struct stat_plan *plan = &session->plan;

	begin_stat_plan(plan, (session->target.with_kernel ? PAPIX_METER_KERNEL : 0) |
				      (session->reruns ? PAPIX_METER_PASSES : 0));
	for (; lists->option; lists++)
		(lists->option == 'e' ? plan_stat_events : plan_stat_metrics)(plan, lists->list);
	/* For a command, the command_watch counts the reference events in a set of its own. */
	finish_stat_plan(plan, session->target.kind == TARGET_PROCESSES);
}

/* Refuse a command whose counters the kernel would remove, rather than find that out afterwards. */
static void check_countable(const struct stat_session *session)
{
	const char *why = session->target.kind == TARGET_COMMAND ?
				  why_uncountable(session->command[0]) :
				  NULL;

	if (why && plan_counts_threads(&session->plan))
		exit_with_text("cannot count \"%s\": %s", session->command[0], why);
	if (session->target.breakdown && !plan_counts_threads(&session->plan))
		exit_with_text(
			"none of these events is counted for each thread or CPU; leave out --per-thread, --per-cpu or --per-socket");
}

/* Returns false, and ends the series with a note, if the next run cannot have the same input. */
static bool repeat_input(struct stat_session *session)
{
	int fd, error = begin_repeated_input(&fd);
	char name[48] = "standard input";

	if (fd != STDIN_FILENO)
		snprintf(name, sizeof(name), "input on /dev/fd/%d", fd);
	if (error && !session->nr_ended_runs)
		exit_with_text("cannot give each run the same %s: %s", name, strerror(error));
	if (error)
		add_stat_note(
			&session->plan,
			format_text(
				"run %d is not made, because no copy of the %s could be kept for it: %s; take the input from a file, or set TMPDIR",
				session->nr_ended_runs + 1, name, strerror(error)));
	session->lost_counts |= error;
	return !error;
}

/* Returns false if the command is not to be run again. */
static bool prepare_run(struct stat_session *session)
{
	if (WIFSIGNALED(session->wait_status))
		return false;
	if (is_stat_interrupted(session)) {
		session->wait_status = W_EXITCODE(0, session->interrupt);
		return false;
	}
	return !repeats_command(session) || repeat_input(session);
}

/*
 * Run the command once for each pass. Returns the result, in which the events of passes that were
 * not made have no counts; or NULL if none was made.
 */
static json_t *make_passes(struct stat_session *session)
{
	int *statuses = allocate(session->plan.nr_passes, sizeof(*statuses));
	json_t *result = NULL;
	bool have_ended_alike = true;

	for (session->pass = 0; session->pass < session->plan.nr_passes && prepare_run(session);
	     session->pass++) {
		session->earlier_passes = result;
		result = run_stat_once(session);
		json_decref(session->earlier_passes);
		session->earlier_passes = NULL;
		end_repeated_input();
		statuses[session->pass] = session->last_wait_status ?: session->interrupt;
		have_ended_alike &= statuses[session->pass] == statuses[0] &&
				    !(session->pass && session->interrupt);
		/* Unless all passes fail in the same way, one that fails has probably done less work. */
		for (int i = 0; !have_ended_alike && i <= session->pass; i++) {
			if (statuses[i])
				mark_pass_partial(result, i + 1);
		}
	}
	free(statuses);
	return result;
}

/* A run that a signal cut short is left out, unless it is the first. */
static void make_runs(struct stat_session *session)
{
	for (int run = 1; run <= session->nr_runs; run++) {
		json_t *result = make_passes(session);
		bool has_all_passes = session->pass == session->plan.nr_passes;

		if (!result)
			break;
		if (run == 1 ||
		    (has_all_passes && !session->interrupt && !WIFSIGNALED(session->wait_status)))
			json_array_append(session->results, result);
		else
			add_stat_note(&session->plan,
				      format_text("run %d was cut short, and is left out", run));
		if (run < session->nr_runs)
			checkpoint_stat_runs(session, number_in(result, "seconds"));
		json_decref(result);
		if (!has_all_passes)
			break;
	}
}

/* Returns the document of all runs, or NULL if none was made. */
static json_t *measure(struct stat_session *session, const struct list_option *lists)
{
	json_t *document;

	/* Block signals before the library starts a thread, which could otherwise receive them. */
	block_signals();
	if (session->command) {
		check_command(session->command[0]);
		/* The witness is a child, and must not inherit the pipe that repeats the input. */
		start_signal_witness(session->command);
	}
	if (repeats_command(session))
		prepare_repeated_input();
	init_library();
	make_plan(session, lists);
	check_countable(session);
	session->results = json_array();
	make_runs(session);
	if (WIFSIGNALED(session->wait_status))
		add_stat_note(&session->plan,
			      format_text("ended by a signal: %s",
					  strsignal(WTERMSIG(session->wait_status))));
	else if (session->interrupt && session->command)
		add_stat_note(&session->plan, format_text("the command exited after a signal: %s",
							  strsignal(session->interrupt)));
	document = json_array_size(session->results) ? describe_stat_runs(session, true) : NULL;
	json_decref(session->results);
	free_stat_plan(&session->plan);
	return document;
}

int count_command(char **command, char *metrics, bool reruns, json_t **result, int *wait_status)
{
	/* Static, as in run_stat(). */
	static struct stat_session session;

	session = (struct stat_session){ .command = command, .nr_runs = 1, .reruns = reruns };
	session.output.destination = choose_destination(NULL, NULL, DEFAULT_STAT_DIRECTORY);
	*result = measure(&session, (struct list_option[]){ { 'm', metrics }, { 0 } });
	print_stat_notes(stderr, json_object_get(*result, "notes"), session.output.nr_notes_told);
	*wait_status = session.wait_status;
	return session.lost_counts;
}

static int run_stat(const struct command *command, int argc, char **argv)
{
	struct list_option *lists = allocate(argc + 1, sizeof(*lists));
	/* Static, because an exit handler of the output looks at it. */
	static struct stat_session session = { .nr_runs = 1 };
	bool is_parallel;
	json_t *document;

	parse_stat_options(&command->tool, argc, argv, &session, lists);
	is_parallel = papi_launch_is_parallel(this_launch());
	document = measure(&session, lists);
	if (document)
		finish_stat_output(&session.output, document);
	if (session.lost_counts && is_parallel &&
	    session.output.destination.kind == DESTINATION_RUN_DIRECTORY)
		warn_of_rank("some counts are missing; papi report says why");
	if (session.interrupt && is_parallel)
		sleep(LINGER_SECONDS);

	free(lists);
	free(session.target.processes.ids);
	free(session.target.cpus.ids);
	free(session.output.destination.path);
	return pass_status_on(session.wait_status) ?:
						     session.lost_counts || session.output.has_failed;
}

/* clang-format off */
const struct command stat_command = {
	.run = run_stat,
	.tool = {
		.subcommand = "stat",
		.summary = "Count the events of a command, of running processes or of all CPUs.",
		.operands = "[--] [COMMAND [ARGUMENT...]]",
		.runs_command = true,
		.options = {
			{ 'e', "events", "EVENTS", "count these comma-separated events; see papi list" },
			{ 'm', "metrics", "METRICS", "show these metrics or groups; see papi list --metrics" },
			{ 'r', "repeat", "N", "run N times, for means and standard deviations" },
			{ OPTION_RERUN, "rerun", NULL, "instead of multiplexing, run once for each set that fits" },
			{ 'I', "interval", "MS", "print the counts of every MS milliseconds" },
			{ 'p', "pid", "PIDS", "count these running processes, not the command" },
			{ 'a', "all-cpus", NULL, "count everything on all CPUs, not only the command" },
			{ 'C', "cpus", "CPUS", "as -a, on these CPUs, such as 0-3,8" },
			{ OPTION_PER(PER_THREAD), "per-thread", NULL, "show each thread too" },
			{ OPTION_PER(PER_CPU), "per-cpu", NULL, "with -a or -C, show each CPU too" },
			{ OPTION_PER(PER_SOCKET), "per-socket", NULL, "with -a or -C, show each socket too" },
			{ 'k', "kernel", NULL, "count in kernel mode as well as in user mode" },
			{ 'o', "output", "FILE", "write the results to FILE; - is standard output" },
			JSON_OPTION,
			CSV_OPTION,
		},
		.details =
			"The command is counted from its exec, with its threads and children. Results go\n"
			"to standard error, and the exit status is the command's. With -p or -a, counting\n"
			"lasts as long as the command, if there is one, or else until Ctrl-C.\n\n"
			"Behind mpirun or srun, each rank saves its counts in " DEFAULT_STAT_DIRECTORY ", or in\n"
			"the directory that -o names, and \"papi report\" merges them.\n"
			PLACEHOLDERS_HELP "\n"
			"Examples:\n"
			"  papi stat ./solver input.dat\n"
			"  papi stat -m topdown,memory --rerun ./solver input.dat\n"
			"  papi stat -m cache,tlb -r 5 ./solver input.dat\n"
			"  papi stat -e PAPI_TOT_INS,io:::wchar --json -o counts.json -- make -j8\n"
			"  srun papi stat ./solver; papi report " DEFAULT_STAT_DIRECTORY "\n"
			"  papi stat --per-thread ./solver\n"
			"  papi stat -p 1234 -I 1000\n"
			"  papi stat -a -m energy sleep 10\n",
	},
};
/* clang-format on */
