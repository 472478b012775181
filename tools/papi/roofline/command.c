// SPDX-License-Identifier: BSD-3-Clause
/* "papi roofline": the command line, the tables of the roofs, and placing a command under them. */
#include "command.h"
#include "document.h"
#include "page.h"
#include "paragraph.h"
#include "process/child.h"
#include "results.h"
#include "stat/stat.h"
#include "store.h"
#include "words.h"

#define OPTION_MEASURE LONG_ONLY(0)
#define OPTION_HTML LONG_ONLY(1)
#define OPTION_RERUN LONG_ONLY(2)

/* Processes that wait for this one's measurement give up after three minutes. */
#define MAX_SECONDS 60

static const struct column peak_columns[] = {
	{ "precision", "Precision", COLUMN_TEXT },
	{ "instructions", "Instructions", COLUMN_TEXT },
	{ "one_core", "One core", COLUMN_NUMBER },
	{ "all_cores", "All cores", COLUMN_NUMBER },
	{ 0 },
};

static const struct column bandwidth_columns[] = {
	{ "level", "Level", COLUMN_TEXT },
	{ "access", "Access", COLUMN_TEXT },
	{ "one_core", "One core", COLUMN_NUMBER },
	{ "all_cores", "All cores", COLUMN_NUMBER },
	{ 0 },
};

static void print_roofs(const json_t *roofs)
{
	char *origin = tell_origin(roofs);

	print_paragraph(stdout, 0, origin);
	puts("\nPeaks, in GFLOP/s:");
	print_table(stdout, peak_columns, json_object_get(roofs, "peaks"));
	puts("\nBandwidths, in GB/s:");
	print_table(stdout, bandwidth_columns, json_object_get(roofs, "bandwidths"));
	if (text_in(roofs, "file"))
		printf("\nStored in %s\n", text_in(roofs, "file"));
	free(origin);
}

static void write_page(const json_t *roofs, const char *path)
{
	FILE *page = open_page(path, "Roofs", text_in(json_object_get(roofs, "node"), "model"));

	page_roofline(page, roofs, NULL, 0);
	page_section(page, "Peaks", "In GFLOP/s.");
	page_table(page, peak_columns, json_object_get(roofs, "peaks"), "all_cores");
	page_section(page, "Bandwidths", "In GB/s. The higher of a level's two is its roof.");
	page_table(page, bandwidth_columns, json_object_get(roofs, "bandwidths"), "all_cores");
	close_page(page);
}

struct roofline_options {
	bool must_measure, as_json, reruns;
	int seconds;
	const char *html;
	char **command; /* or NULL */
};

static void show_roofs(const struct roofline_options *options)
{
	json_t *roofs = obtain_roofs(options->must_measure, options->seconds);
	char *doubts = tell_doubts(roofs);

	if (options->html)
		write_page(roofs, options->html);
	if (options->as_json)
		print_json(stdout, roofs);
	else if (!options->html)
		print_roofs(roofs);
	if (doubts)
		warn_text("warning: %s", doubts);
	free(doubts);
	json_decref(roofs);
}

/* Returns NULL if the metric can be counted, and else why not, which is valid until the next call. */
static const char *why_no_metric(const char *name)
{
	static char reason[PAPI_HUGE_STR_LEN];
	PAPIX_meter_t *meter;
	int err;

	check(PAPIX_meter_create(&meter, 0), "cannot count");
	err = PAPIX_meter_add_metric(meter, name);
	snprintf(reason, sizeof(reason), "%s", PAPIX_last_error());
	PAPIX_meter_destroy(meter);
	return err ? reason : NULL;
}

/* Find out what would make the command's run useless, before the roofs take their time. */
static void check_placeable(char **command)
{
	const char *why;

	if (papi_launch_is_parallel(this_launch()))
		usage_error(
			"behind a launcher, run \"papi stat -m memory COMMAND\", and then \"papi report\"");
	check_command(command[0]);
	init_library();
	why = why_no_metric("fp_operations");
	if (why)
		exit_with_text(
			"cannot place a command under the roofs without counting its FLOPs; %s",
			why);
}

static void show_command(const struct roofline_options *options, const struct roofline *roofline)
{
	if (options->as_json) {
		json_t *document = describe_roofline(roofline);

		print_json(stdout, document);
		json_decref(document);
	} else {
		/* As with papi stat, standard output stays the command's own. */
		print_result_roofline(stderr, roofline);
	}
	if (options->html) {
		FILE *page = open_page(options->html, "Roofline", options->command[0]);

		page_result_roofline(page, roofline);
		close_page(page);
	}
}

static int place_command(const struct roofline_options *options)
{
	char all_metrics[] = "memory,dp_flops", without_precision[] = "memory";
	struct roofline roofline;
	json_t *roofs, *result;
	int status, wait_status;

	check_placeable(options->command);
	roofs = obtain_roofs(options->must_measure, options->seconds);
	status = count_command(options->command,
			       why_no_metric("dp_flops") ? without_precision : all_metrics,
			       options->reruns, &result, &wait_status);
	roofline = make_roofline(result, roofs, 0);
	if (roofline.nr_points)
		show_command(options, &roofline);
	else
		warnx("the command's FLOPs were not counted; if it was too short for multiplexing, try --rerun");
	status |= !roofline.nr_points;
	free_roofline(&roofline);
	json_decref(result);
	json_decref(roofs);
	fflush(stdout);
	return pass_status_on(wait_status) ?: status;
}

static int run_roofline(const struct command *command, int argc, char **argv)
{
	struct roofline_options options = { .seconds = DEFAULT_MEASURING_SECONDS };

	for (int key; (key = next_option(&command->tool, argc, argv));) {
		options.must_measure |= key == OPTION_MEASURE;
		options.as_json |= key == OPTION_JSON;
		options.reruns |= key == OPTION_RERUN;
		if (key == 't')
			options.seconds = number_argument(key, 1, MAX_SECONDS);
		else if (key == OPTION_HTML)
			options.html = optarg;
	}
	options.command = optind < argc ? argv + optind : NULL;
	if (options.command)
		return place_command(&options);
	if (options.reruns)
		usage_error("--rerun needs a command");
	show_roofs(&options);
	return EXIT_SUCCESS;
}

const struct command roofline_command = {
	.run = run_roofline,
	.tool = {
		.subcommand = "roofline",
		.summary = "Measure this node's peak FLOP/s and bandwidths, and a command's distance from them.",
		.operands = "[--] [COMMAND [ARGUMENT...]]",
		.runs_command = true,
		.options = {
			{ OPTION_MEASURE, "measure", NULL, "measure again, even if roofs are stored" },
			{ 't', "time", "SECONDS", "measure for about this long; the default is 10" },
			{ OPTION_RERUN, "rerun", NULL, "instead of multiplexing, run COMMAND several times" },
			{ OPTION_HTML, "html", "PAGE", "write the chart to a web page" },
			JSON_OPTION,
		},
		.details = "The roofs are those of the CPUs that the process may use. They need no counters,\n"
			   "and are kept for each type of node in ~/.cache/papi/roofs. A COMMAND does need\n"
			   "counters. For regions, set PAPI_METRICS=memory, and run \"papi report\".\n\n"
			   "Examples:\n"
			   "  papi roofline\n"
			   "  srun --exclusive -N 1 -n 1 --cpu-bind=none papi roofline --measure\n"
			   "  papi roofline --html solver.html -- ./solver input.dat\n",
	},
};
