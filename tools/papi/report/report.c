// SPDX-License-Identifier: BSD-3-Clause
/* papi report: parses the command line, and chooses the profile report or the region report. */
#include <limits.h>
#include <sys/stat.h>

#include "command.h"
#include "region_reader/run.h"
#include "profile/format.h"
#include "report.h"
#include "table.h"

#define OPTION_HTML LONG_ONLY(0)

static int run_report(const struct command *command, int argc, char **argv)
{
	struct report_options options = { .top = -1 };
	struct stat status;
	int key;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == OPTION_JSON)
			options.json = true;
		else if (key == OPTION_HTML)
			options.html = optarg;
		else if (key == 'n')
			options.top = number_argument(key, 0, INT_MAX);
	}
	if (argc - optind > 1 || (optind == argc && access(DEFAULT_RECORDING, F_OK)))
		usage_error("report takes one file or directory");
	options.path = argv[optind] ?: DEFAULT_RECORDING;
	/* In "papi report --html papi.data" the input would be overwritten by the page. */
	if (options.html && is_recording(options.html))
		errx(EXIT_FAILURE, "%s is a recording; --html takes the name of the page to write",
		     options.html);
	if (options.html && is_rank_file(options.html) && !access(options.html, F_OK))
		errx(EXIT_FAILURE,
		     "%s is a report of regions; --html takes the name of the page to write",
		     options.html);

	if (stat(options.path, &status))
		err(EXIT_FAILURE, "cannot read %s", options.path);
	if (S_ISDIR(status.st_mode) || (is_rank_file(options.path) && !is_recording(options.path)))
		return report_regions(&options);
	return report_recording(&options);
}

const struct command report_command = {
	.run = run_report,
	.tool = {
		.subcommand = "report",
		.summary = "Show a recording's profile, or the regions of a program.",
		.operands = "[FILE | DIR]",
		.options = {
			{ 'n', "top", "N", "show the first N rows of each table; 0 shows all" },
			JSON_OPTION,
			{ OPTION_HTML, "html", "PAGE", "write a page with charts instead of tables" },
		},
		.details = "FILE is a recording of \"papi record\"; the default is " DEFAULT_RECORDING ".\n"
			   "DIR holds the output of PAPI_hl_region_begin() and _end().\n\n"
			   "Examples:\n"
			   "  papi report\n"
			   "  papi report --html profile.html misses.data\n"
			   "  papi report --json papi_hl_output\n",
	},
};
