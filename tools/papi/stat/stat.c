// SPDX-License-Identifier: BSD-3-Clause
/* papi stat: parses the command line, makes the runs, and prints their mean. */
#include <limits.h>
#include <sys/wait.h>

#include "process/child.h"
#include "command.h"
#include "result.h"
#include "stat.h"
#include "table.h"
#include "process/task_status.h"
#include "text.h"

#define MAX_RUNS 100000
#define MIN_INTERVAL_MS 10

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

static void check_combination(const struct stat_session *session)
{
	if (session->target.kind == TARGET_CPUS && session->target.processes.count)
		usage_error("-p and -a exclude each other");
	if (!session->command && session->target.kind == TARGET_COMMAND)
		usage_error("say what to count: a command, -p PID or -a");
	if (session->nr_runs > 1 && !session->command)
		usage_error("-r needs a command to repeat");
	if (session->nr_runs > 1 && session->interval_ms)
		usage_error("-r and -I exclude each other");
}

/* Stores each -e and -m option in the zeroed array @lists, which has room for all arguments. */
static void parse_stat_options(const struct tool *tool, int argc, char **argv,
			       struct stat_session *session, struct list_option *lists)
{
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
			session->target.kind = TARGET_CPUS;
		else if (option == 'k')
			session->target.with_kernel = true;
		else if (option == 'o')
			session->output_path = optarg;
		else
			session->as_json = true;
	}
	if (session->target.processes.count && session->target.kind == TARGET_COMMAND)
		session->target.kind = TARGET_PROCESSES;
	session->command = optind < argc ? argv + optind : NULL;
	check_combination(session);
}

static void make_plan(struct stat_plan *plan, const struct list_option *lists)
{
	plan->notes = json_array();
	for (; lists->option; lists++)
		(lists->option == 'e' ? plan_stat_events : plan_stat_metrics)(plan, lists->list);
	if (!plan->nr_events)
		plan_stat_defaults(plan);
	if (!plan->nr_metrics)
		plan_implied_metrics(plan);
}

/* Refuse a command whose counters the kernel would remove, rather than find that out afterwards. */
static void check_countable(const struct stat_session *session)
{
	const char *why = session->target.kind == TARGET_COMMAND ?
				  why_uncountable(session->command[0]) :
				  NULL;

	if (why && plan_counts_threads(&session->plan))
		exit_with_text("cannot count \"%s\": %s", session->command[0], why);
}

/*
 * Returns the results of the runs. A run that a signal cut short is left out, unless it is the
 * first.
 */
static json_t *collect_runs(struct stat_session *session)
{
	json_t *results = json_array();

	for (int run = 1; run <= session->nr_runs && !WIFSIGNALED(session->wait_status); run++) {
		json_t *result;

		if (is_stat_interrupted(session)) {
			session->wait_status = W_EXITCODE(0, session->interrupt);
			break;
		}
		result = run_stat_once(session);
		if (run == 1 || !(session->interrupt || WIFSIGNALED(session->wait_status)))
			json_array_append(results, result);
		else
			json_array_append_new(
				session->plan.notes,
				json_sprintf("run %d was cut short, and is left out", run));
		json_decref(result);
	}
	return results;
}

static void measure(struct stat_session *session)
{
	json_t *results = collect_runs(session);
	size_t nr_runs = json_array_size(results);

	if (WIFSIGNALED(session->wait_status))
		json_array_append_new(session->plan.notes,
				      json_sprintf("ended by a signal: %s",
						   strsignal(WTERMSIG(session->wait_status))));
	if (nr_runs) {
		json_t *average = average_stat_results(results);

		if (!session->interval_ms)
			json_object_set_new(average, "runs", json_integer((json_int_t)nr_runs));
		write_stat_result(session, average);
	}
	json_decref(results);
}

static int run_stat(const struct command *command, int argc, char **argv)
{
	struct list_option *lists = allocate(argc + 1, sizeof(*lists));
	struct stat_session session = { .nr_runs = 1 };
	int status;

	parse_stat_options(&command->tool, argc, argv, &session, lists);
	if (session.command)
		check_command(session.command[0]);
	/* Block signals before the library starts a thread, which could otherwise receive them. */
	block_signals();
	init_library();
	make_plan(&session.plan, lists);
	check_countable(&session);
	measure(&session);

	free_stat_plan(&session.plan);
	free(session.target.processes.ids);
	free(lists);
	status = pass_status_on(session.wait_status);
	return status ?: session.lost_counts || session.write_failed;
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
			{ 'I', "interval", "MS", "print the counts of every MS milliseconds" },
			{ 'p', "pid", "PIDS", "count these running processes, not the command" },
			{ 'a', "all-cpus", NULL, "count everything on all CPUs, not only the command" },
			{ 'k', "kernel", NULL, "count in kernel mode as well as in user mode" },
			{ 'o', "output", "FILE", "write the results to FILE; - is standard output" },
			JSON_OPTION,
		},
		.details =
			"The command is counted from its exec, with its threads and children. Results go\n"
			"to standard error, and the exit status is the command's. With -p or -a, counting\n"
			"lasts as long as the command, if there is one, or else until Ctrl-C.\n\n"
			"Examples:\n"
			"  papi stat ./solver input.dat\n"
			"  papi stat -m cache,tlb -r 5 ./solver input.dat\n"
			"  papi stat -e PAPI_TOT_INS,io:::wchar --json -o counts.json -- make -j8\n"
			"  papi stat -p 1234 -I 1000\n"
			"  papi stat -a -m energy sleep 10\n",
	},
};
/* clang-format on */
