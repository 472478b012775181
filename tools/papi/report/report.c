// SPDX-License-Identifier: BSD-3-Clause
/* papi report: parses the command line, and chooses the report for the kind of result. */
#include <limits.h>
#include <sys/stat.h>

#include "command.h"
#include "csv.h"
#include "profile/format.h"
#include "region_reader/run.h"
#include "report.h"
#include "result_kind.h"
#include "stat/load.h"
#include "table.h"

#define OPTION_HTML LONG_ONLY(0)

/* In "papi report --html papi.data" the input would be overwritten by the page. */
static void protect_result(const char *page)
{
	if (!access(page, F_OK) &&
	    (is_recording(page) || is_rank_file(page) || result_kind_of(page) == RESULT_STAT))
		errx(EXIT_FAILURE, "%s is %s; --html takes the name of the page to write", page,
		     name_result_kind(result_kind_of(page)));
}

/* Returns the newer of the results that papi record and papi stat leave by default, or NULL. */
static const char *default_result(void)
{
	struct stat recording, counts;

	if (stat(DEFAULT_STAT_DIRECTORY, &counts))
		return access(DEFAULT_RECORDING, F_OK) ? NULL : DEFAULT_RECORDING;
	if (stat(DEFAULT_RECORDING, &recording))
		return DEFAULT_STAT_DIRECTORY;
	return (COMPARE(counts.st_mtime, recording.st_mtime) ?:
			COMPARE(counts.st_mtim.tv_nsec, recording.st_mtim.tv_nsec)) > 0 ?
		       DEFAULT_STAT_DIRECTORY :
		       DEFAULT_RECORDING;
}

static int run_report(const struct command *command, int argc, char **argv)
{
	struct report_options options = { .top = -1 };
	int key;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == OPTION_JSON)
			options.json = true;
		else if (key == OPTION_CSV)
			options.csv = true;
		else if (key == OPTION_HTML)
			options.html = optarg;
		else if (key == 'n')
			options.top = number_argument(key, 0, INT_MAX);
	}
	if (options.json && options.csv)
		usage_error("--json and --csv exclude each other");
	options.path = argv[optind] ?: default_result();
	if (argc - optind > 1 || !options.path)
		usage_error("report takes one file or directory");
	if (options.html)
		protect_result(options.html);

	switch (result_kind_of(options.path)) {
	case RESULT_RECORDING:
		return report_recording(&options);
	case RESULT_STAT:
		return report_stat(&options);
	default:
		return report_regions(&options);
	}
}

const struct command report_command = {
	.run = run_report,
	.tool = {
		.subcommand = "report",
		.summary = "Show a profile, the regions of a program, or the counts of a job.",
		.operands = "[FILE | DIR]",
		.options = {
			{ 'n', "top", "N", "show the first N rows of each table; 0 shows all" },
			JSON_OPTION,
			CSV_OPTION,
			{ OPTION_HTML, "html", "PAGE", "write a page with charts instead of tables" },
		},
		.details = "FILE or DIR holds the output of \"papi record\", of \"papi stat\", or of\n"
			   "PAPI_hl_region_begin() and _end(). The default is the newer of\n"
			   DEFAULT_RECORDING " and " DEFAULT_STAT_DIRECTORY ".\n\n"
			   "Examples:\n"
			   "  papi report\n"
			   "  papi report --html profile.html misses.data\n"
			   "  papi report --json papi_hl_output\n",
	},
};
