// SPDX-License-Identifier: BSD-3-Clause
/* papi stat: its command line, and its runs. */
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

/* The lists of -e and -m wait until the whole command line is known to be good. */
struct wish {
	int option;
	char *list;
};

static void add_processes(struct stat_job *job)
{
	for (char *list = optarg; list;) {
		pid_t id, process;

		optarg = strsep(&list, ",");
		id = number_argument('p', 1, INT_MAX);
		process = live_process_of(id);
		if (!process)
			errx(EXIT_FAILURE, "there is no process %d, or it has exited", id);
		id_list_add(&job->target.processes, process);
	}
}

static void check_combination(const struct stat_job *job)
{
	if (job->target.kind == TARGET_CPUS && job->target.processes.count)
		usage_error("-p and -a exclude each other");
	if (!job->command && job->target.kind == TARGET_COMMAND)
		usage_error("say what to count: a command, -p PID or -a");
	if (job->nr_runs > 1 && !job->command)
		usage_error("-r needs a command to repeat");
	if (job->nr_runs > 1 && job->interval_ms)
		usage_error("-r and -I exclude each other");
}

/* @wishes gets a list that ends with an empty one. */
static void parse_stat_options(const struct tool *tool, int argc, char **argv, struct stat_job *job,
			       struct wish *wishes)
{
	for (int option; (option = next_option(tool, argc, argv));) {
		if (option == 'e' || option == 'm')
			*wishes++ = (struct wish){ option, optarg };
		else if (option == 'r')
			job->nr_runs = number_argument(option, 1, MAX_RUNS);
		else if (option == 'I')
			job->interval_ms = number_argument(option, MIN_INTERVAL_MS, INT_MAX);
		else if (option == 'p')
			add_processes(job);
		else if (option == 'a')
			job->target.kind = TARGET_CPUS;
		else if (option == 'k')
			job->target.with_kernel = true;
		else if (option == 'o')
			job->output_path = optarg;
		else
			job->as_json = true;
	}
	if (job->target.processes.count && job->target.kind == TARGET_COMMAND)
		job->target.kind = TARGET_PROCESSES;
	job->command = optind < argc ? argv + optind : NULL;
	check_combination(job);
}

static void make_plan(struct stat_plan *plan, const struct wish *wishes)
{
	plan->notes = json_array();
	for (; wishes->option; wishes++)
		(wishes->option == 'e' ? plan_stat_events : plan_stat_metrics)(plan, wishes->list);
	if (!plan->nr_events)
		plan_stat_defaults(plan);
	if (!plan->nr_metrics)
		plan_implied_metrics(plan);
}

/* Refuse before the run what would otherwise be found to be uncounted after it. */
static void check_countable(const struct stat_job *job)
{
	const char *why =
		job->target.kind == TARGET_COMMAND ? why_uncountable(job->command[0]) : NULL;

	if (why && plan_counts_threads(&job->plan))
		exit_with_text("cannot count \"%s\": %s", job->command[0], why);
}

/* Returns the results of the runs that were not cut short, or else of the first. */
static json_t *collect_runs(struct stat_job *job)
{
	json_t *results = json_array();

	for (int run = 1; run <= job->nr_runs && !WIFSIGNALED(job->wait_status); run++) {
		json_t *result;

		if (is_stat_interrupted(job)) {
			job->wait_status = W_EXITCODE(0, job->interrupt);
			break;
		}
		result = run_stat_once(job);
		if (run == 1 || !(job->interrupt || WIFSIGNALED(job->wait_status)))
			json_array_append(results, result);
		else
			json_array_append_new(
				job->plan.notes,
				json_sprintf("run %d was cut short, and is left out", run));
		json_decref(result);
	}
	return results;
}

static void measure(struct stat_job *job)
{
	json_t *results = collect_runs(job);
	size_t nr_runs = json_array_size(results);

	if (WIFSIGNALED(job->wait_status))
		json_array_append_new(job->plan.notes,
				      json_sprintf("ended by a signal: %s",
						   strsignal(WTERMSIG(job->wait_status))));
	if (nr_runs) {
		json_t *average = average_stat_results(results);

		if (!job->interval_ms)
			json_object_set_new(average, "runs", json_integer((json_int_t)nr_runs));
		write_stat_result(job, average);
	}
	json_decref(results);
}

static int run_stat(const struct command *command, int argc, char **argv)
{
	struct wish *wishes = allocate(argc + 1, sizeof(*wishes));
	struct stat_job job = { .nr_runs = 1 };
	int status;

	parse_stat_options(&command->tool, argc, argv, &job, wishes);
	if (job.command)
		check_command(job.command[0]);
	/* Before the library starts any thread, which would get the signals. */
	block_signals();
	init_library();
	make_plan(&job.plan, wishes);
	check_countable(&job);
	measure(&job);

	free_stat_plan(&job.plan);
	free(job.target.processes.ids);
	free(wishes);
	status = pass_status_on(job.wait_status);
	return status ?: job.lost_counts || job.write_failed;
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
			{ 'e', "events", "EVENTS", "count these, with commas between; see papi list" },
			{ 'm', "metrics", "METRICS", "these metrics or groups; see papi list --metrics" },
			{ 'r', "repeat", "N", "run N times, for means and standard deviations" },
			{ 'I', "interval", "MS", "print the counts of every MS milliseconds" },
			{ 'p', "pid", "PIDS", "count these running processes instead" },
			{ 'a', "all-cpus", NULL, "count everything on all CPUs instead" },
			{ 'k', "kernel", NULL, "count in kernel mode as well as in user mode" },
			{ 'o', "output", "FILE", "write there, or with - to standard output" },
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
