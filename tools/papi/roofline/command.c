// SPDX-License-Identifier: BSD-3-Clause
/* "papi roofline": the command line, and the tables of the roofs. */
#include "command.h"
#include "document.h"
#include "page.h"
#include "paragraph.h"
#include "store.h"
#include "words.h"

#define OPTION_MEASURE LONG_ONLY(0)
#define OPTION_HTML LONG_ONLY(1)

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

static int run_roofline(const struct command *command, int argc, char **argv)
{
	int key, seconds = DEFAULT_MEASURING_SECONDS;
	bool must_measure = false, as_json = false;
	const char *html = NULL;
	json_t *roofs;
	char *doubts;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == OPTION_MEASURE)
			must_measure = true;
		else if (key == 't')
			seconds = number_argument(key, 1, MAX_SECONDS);
		else if (key == OPTION_HTML)
			html = optarg;
		else if (key == OPTION_JSON)
			as_json = true;
	}
	roofs = obtain_roofs(must_measure, seconds);
	if (html)
		write_page(roofs, html);
	if (as_json)
		print_json(stdout, roofs);
	else if (!html)
		print_roofs(roofs);
	doubts = tell_doubts(roofs);
	if (doubts)
		warn_text("warning: %s", doubts);
	free(doubts);
	json_decref(roofs);
	return EXIT_SUCCESS;
}

const struct command roofline_command = {
	.run = run_roofline,
	.tool = {
		.subcommand = "roofline",
		.summary = "Measure this node's peak FLOP/s and bandwidths.",
		.options = {
			{ OPTION_MEASURE, "measure", NULL, "measure again, even if roofs are stored" },
			{ 't', "time", "SECONDS", "measure for about this long; the default is 10" },
			{ OPTION_HTML, "html", "PAGE", "write the chart to a web page" },
			JSON_OPTION,
		},
		.details = "The roofs are those of the CPUs that the process may use. They need no counters,\n"
			   "and are kept for each type of node in ~/.cache/papi/roofs.\n\n"
			   "Examples:\n"
			   "  papi roofline\n"
			   "  srun --exclusive -N 1 -n 1 --cpu-bind=none papi roofline --measure\n"
			   "  papi roofline --html roofs.html\n",
	},
};
