// SPDX-License-Identifier: BSD-3-Clause
/*
 * cat_collect: counts events over the benchmarks of tools/cat, and writes a result file for each
 * event and benchmark. The options are those of upstream PAPI's program of the same name.
 */
#include <pthread.h>

#include "cat/event_list.h"
#include "cat/measure.h"
#include "cat/output.h"
#include "document.h"
#include "text.h"
#include "tool.h"

enum {
	/* The keys below OPTION_IN choose a benchmark: LONG_ONLY(i) stands for benchmarks[i]. */
	OPTION_IN = LONG_ONLY(NR_BENCHMARKS),
	OPTION_OUT,
	OPTION_CONF,
	OPTION_QUICK,
	OPTION_VERBOSE
};

static const struct tool tool = {
	.summary = "Count events over benchmark loops whose behaviour is known.",
	.single_dash = true,
	.options = {
		{ OPTION_OUT, "out", "DIR", "write a file for each event and benchmark into DIR" },
		{ OPTION_IN, "in", "FILE", "measure the events in FILE, one \"EVENT [N]\" a line" },
		{ 'k', "qualifiers", "N", "measure all CPU events, with each set of N unit masks" },
		{ OPTION_CONF, "conf", "FILE", "read cache sizes from FILE instead of .cat_cfg" },
		{ 'n', "iterations", "N", "keep the median of N measurements (default 3)" },
		{ OPTION_QUICK, "quick", NULL, "do not measure the latencies of -dcr and -dcw" },
		{ OPTION_VERBOSE, "verbose", NULL, "name each event that is measured or left out" },
		{ LONG_ONLY(0), "branch", NULL, "benchmark: branches" },
		{ LONG_ONLY(1), "dcr", NULL, "benchmark: data-cache reads" },
		{ LONG_ONLY(2), "dcw", NULL, "benchmark: data-cache writes" },
		{ LONG_ONLY(3), "ic", NULL, "benchmark: the instruction cache" },
		{ LONG_ONLY(4), "flops", NULL, "benchmark: dense linear algebra" },
		{ LONG_ONLY(5), "vec", NULL, "benchmark: vectors of each width and precision" },
		{ LONG_ONLY(6), "instr", NULL, "benchmark: kinds of instruction" },
	},
	.details = "In FILE, N asks for each combination of N of the event's unit masks.\n"
		   "\n"
		   "Example:\n"
		   "  echo 'BR_INST_RETIRED 1' >events\n"
		   "  cat_collect -in events -out results -branch -instr\n"
		   "  papi analyze results\n",
};

struct request {
	const char *input, *directory, *config_file;
	int qualifiers, repeats;
	bool quick, verbose, incomplete;
};

static void parse_options(struct request *request, bool *chosen, int argc, char **argv)
{
	int key;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == OPTION_IN)
			request->input = optarg;
		else if (key == OPTION_OUT)
			request->directory = optarg;
		else if (key == OPTION_CONF)
			request->config_file = optarg;
		else if (key == OPTION_QUICK)
			request->quick = true;
		else if (key == OPTION_VERBOSE)
			request->verbose = true;
		else if (key == 'k')
			request->qualifiers = number_argument(key, 0, MAX_QUALIFIERS);
		else if (key == 'n')
			request->repeats = number_argument(key, 1, MAX_REPEATS);
		else
			chosen[LONG_ONLY_NUMBER(key)] = true;
	}
	if (!request->directory)
		usage_error("-out must name a directory for the results");
	if (!request->input == (request->qualifiers < 0))
		usage_error("choose the events with either -in or -k");
	if (!any_chosen(chosen))
		usage_error(
			"choose at least one benchmark from -branch, -dcr, -dcw, -ic, -flops, -vec and -instr");
}

/*
 * Use several threads only if the user sets OMP_NUM_THREADS, because threads disturb one another in
 * the caches that they share.
 */
static int count_threads(void)
{
	int threads = 0;

	if (!getenv("OMP_NUM_THREADS"))
		return 1;
#ifndef _OPENMP
	warnx("warning: OMP_NUM_THREADS has no effect, because cat_collect was built without OpenMP");
#endif
#pragma omp parallel reduction(+ : threads)
	threads++;
	return threads;
}

/*
 * With a static schedule, each value of @thread goes to the same OpenMP thread in every call. So a
 * thread measures the loop that it built, whose data is in its own caches.
 */
static void in_threads(int threads, void (*job)(int thread, void *argument), void *argument)
{
#pragma omp parallel for schedule(static, 1) num_threads(threads)
	for (int thread = 0; thread < threads; thread++)
		job(thread, argument);
}

static unsigned long thread_id(void)
{
	return (unsigned long)pthread_self();
}

static void save(const struct subject *subject, void *context)
{
	struct request *request = context;

	if (subject->error) {
		warn_text("cannot count %s: %s", subject->event, subject->error);
		request->incomplete = true;
		return;
	}
	for (int i = 0; i < NR_BENCHMARKS; i++)
		if (subject->responses[i].benchmark)
			write_response(&subject->responses[i], request->directory);
	if (request->verbose)
		warn_text("measured %s", subject->event);
}

static void list_events(struct event_list *events, const struct request *request)
{
	events->verbose = request->verbose;
	if (request->input)
		add_events_of_file(events, request->input);
	else
		add_all_events(events, request->qualifiers);
	if (events->refused && !request->verbose)
		warnx("%zu combinations of unit masks cannot be counted; -verbose names them",
		      events->refused);
	if (!events->count)
		errx(EXIT_FAILURE, "there is no event to measure in %s",
		     request->input ?: "the cpu component");
}

static void measure_latencies(struct survey survey)
{
	for (int i = 0; i < NR_BENCHMARKS; i++)
		survey.chosen[i] &= sweeps_data(benchmarks[i]);
	if (any_chosen(survey.chosen))
		run_survey(&survey, (char *[]){ LATENCIES }, 1);
}

int main(int argc, char **argv)
{
	struct request request = { .qualifiers = -1 };
	struct event_list events = { 0 };
	struct config config;
	struct survey survey = { &config, .deliver = save, &request, in_threads };

	init_documents();
	parse_options(&request, survey.chosen, argc, argv);
	init_library();
	check(PAPI_thread_init(thread_id), "cannot count in threads");
	load_config(&config, request.config_file);
	config.threads = count_threads();
	config.repeats = request.repeats ?: config.repeats;
	request.incomplete = drop_impossible_benchmarks(&config, survey.chosen);
	if (!any_chosen(survey.chosen))
		return EXIT_FAILURE;
	list_events(&events, &request);
	prepare_directory(request.directory);

	if (!request.quick)
		measure_latencies(survey);
	run_survey(&survey, events.names, events.count);
	free_event_list(&events);
	return request.incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
}
