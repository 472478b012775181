// SPDX-License-Identifier: BSD-3-Clause
/* papi report: parses the command line, and chooses the report for the kind of result. */
#include <limits.h>

#include "command.h"
#include "csv.h"
#include "find_result.h"
#include "profile/format.h"
#include "region_reader/run.h"
#include "report.h"
#include "stat/load.h"
#include "table.h"

#define OPTION_HTML LONG_ONLY(0)

/* In "papi report --html papi.data" the input would be overwritten by the page. */
static void protect_result(const char *page, const char *option)
{
	enum result_kind kind = kind_of_content(page);

	if (kind == RESULT_UNKNOWN && is_rank_file(page) && !access(page, F_OK))
		kind = RESULT_REGIONS;
	if (kind != RESULT_UNKNOWN)
		errx(EXIT_FAILURE, "%s is %s; %s takes the name of the file to write", page,
		     name_result_kind(kind), option);
}

static int run_report(const struct command *command, int argc, char **argv)
{
	struct report_options options = { .top = -1 };
	struct result result;
	int key, status;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == OPTION_JSON)
			options.json = true;
		else if (key == OPTION_CSV)
			options.csv = true;
		else if (key == OPTION_HTML)
			options.html = optarg;
		else if (key == 'n')
			options.top = number_argument(key, 0, INT_MAX);
		else
			take_profile_option(&options.profile, key);
	}
	if (options.json && options.csv)
		usage_error("--json and --csv exclude each other");
	if (options.profile.folded && (options.json || options.csv))
		usage_error("--folded excludes --json and --csv");
	if (options.html)
		protect_result(options.html, "--html");
	if (options.profile.pprof)
		protect_result(options.profile.pprof, "--pprof");

	result = find_result(argv + optind, argc - optind);
	options.source = result.source;
	if (result.kind != RESULT_RECORDING && options.profile.is_used)
		exit_with_text("%s is %s; the options for profiles need a recording of papi record",
			       result.source.path, name_result_kind(result.kind));
	if (result.kind == RESULT_RECORDING)
		status = report_recording(&options);
	else
		status = (result.kind == RESULT_STAT ? report_stat : report_regions)(&options);
	free_result(&result);
	return status;
}

const struct command report_command = {
	.run = run_report,
	.tool = {
		.subcommand = "report",
		.summary = "Show a profile, the regions of a program, or the counts of a job.",
		.operands = "[FILE... | DIR]",
		.options = {
			{ 'n', "top", "N", "show the first N rows of each table; 0 shows all" },
			JSON_OPTION,
			CSV_OPTION,
			{ OPTION_HTML, "html", "PAGE", "write a page with charts instead of tables" },
			PROFILE_OPTIONS,
		},
		.details = "FILE or DIR holds the output of \"papi record\", of \"papi stat\", or of\n"
			   "PAPI_hl_region_begin() and _end(). The default is the newest of\n"
			   DEFAULT_RECORDING ", " DEFAULT_STAT_DIRECTORY " and " DEFAULT_DIRECTORY ".\n"
			   "Several files are merged as the ranks of one run.\n\n"
			   "Examples:\n"
			   "  papi report\n"
			   "  papi report --html profile.html misses.data\n"
			   "  papi report --function exp --rank 3 --time 10-\n"
			   "  papi report --json papi_hl_output\n",
	},
};
