// SPDX-License-Identifier: BSD-3-Clause
/* "papi diff": the command line and the exit status. */
#include <limits.h>
#include <math.h>

#include "command.h"
#include "event_name.h"
#include "print.h"
#include "table.h"
#include "text.h"

#define OPTION_ONLY LONG_ONLY(0)
#define OPTION_ALLOW_ESTIMATES LONG_ONLY(1)

#define TERMINAL_ROWS 20
#define SEPARATOR "vs"

/* 1 and 2 stand for errors, as in the other commands. */
#define EXIT_EXCEEDED 3
#define EXIT_UNDECIDED 4

static double parse_threshold(const char *text)
{
	char *end;
	double percent = strtod(text, &end);
	bool has_number = end != text;

	end += strspn(end, " ");
	if (!has_number || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
		usage_error("-t needs a percentage such as 5 or 0.5%%, not '%s'", text);
	return percent / 100;
}

static void add_names(struct criteria *criteria, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			usage_error("-e needs the name of an event or a metric");
		criteria->names = grow_array(criteria->names, criteria->nr_names, sizeof(name));
		criteria->names[criteria->nr_names++] = name;
	}
}

/* The operands are "A B", or "A... vs B...". */
static void split_operands(char **operands, int count, char **paths[NR_SIDES],
			   int nr_paths[NR_SIDES])
{
	int separator = 0;

	while (separator < count && strcmp(operands[separator], SEPARATOR) != 0)
		separator++;
	if (separator == count && count != NR_SIDES)
		usage_error("diff takes two results, or two lists of results with \"" SEPARATOR
			    "\" between them");
	if (separator < count && (!separator || separator == count - 1))
		usage_error("diff needs a result on each side of \"" SEPARATOR "\"");
	nr_paths[0] = separator < count ? separator : 1;
	nr_paths[1] = separator < count ? count - separator - 1 : 1;
	paths[0] = operands;
	paths[1] = operands + count - nr_paths[1];
}

static int diff(char **operands, int count, const struct criteria *criteria, bool as_json)
{
	struct comparison comparison;
	char **paths[NR_SIDES];
	int nr_paths[NR_SIDES];
	enum verdict verdict;
	json_t *document;

	split_operands(operands, count, paths, nr_paths);
	compare_results(&comparison, paths, nr_paths);
	if (comparison.mismatch && !isnan(criteria->threshold))
		exit_with_text(
			"cannot apply a threshold: %s; without -t they are compared all the same",
			comparison.mismatch);
	document = judge_comparison(&comparison, criteria, &verdict);
	if (as_json) {
		print_json(stdout, document);
	} else {
		print_changes(document, comparison.kind);
		print_verdict(document, verdict);
	}
	json_decref(document);
	free_comparison(&comparison);
	if (verdict == VERDICT_UNDECIDED)
		return EXIT_UNDECIDED;
	return verdict == VERDICT_EXCEEDED ? EXIT_EXCEEDED : EXIT_SUCCESS;
}

static int run_diff(const struct command *command, int argc, char **argv)
{
	struct criteria criteria = { .threshold = NAN };
	int key, status, top = -1, nr_patterns = 0;
	bool as_json = false;

	while ((key = next_option(&command->tool, argc, argv))) {
		if (key == 't')
			criteria.threshold = parse_threshold(optarg);
		else if (key == 'e')
			add_names(&criteria, optarg);
		else if (key == 'n')
			top = number_argument(key, 0, INT_MAX);
		else if (key == OPTION_ONLY && nr_patterns++)
			usage_error("--only takes one pattern");
		else if (key == OPTION_ONLY)
			criteria.pattern = optarg;
		else if (key == OPTION_ALLOW_ESTIMATES)
			criteria.allows_estimates = true;
		else if (key == OPTION_JSON)
			as_json = true;
	}
	criteria.top = top >= 0 ? top : as_json ? 0 : TERMINAL_ROWS;
	status = diff(argv + optind, argc - optind, &criteria, as_json);
	free(criteria.names);
	return status;
}

const struct command diff_command = {
	.run = run_diff,
	.tool = {
		.subcommand = "diff",
		.summary = "Compare two results of stat, record or regions.",
		.operands = "FILE... [vs] FILE...",
		.options = {
			{ 't', "threshold", "PERCENT", "exit with 3 if a time or count grows by more" },
			{ 'e', "event", "EVENTS", "compare only these events, metrics, \"seconds\" or \"calls\"" },
			{ OPTION_ONLY, "only", "GLOB", "compare only these regions or functions" },
			{ OPTION_ALLOW_ESTIMATES, "allow-estimates", NULL, "let estimates pass the threshold" },
			{ 'n', "top", "N", "show the N largest changes; 0 shows all" },
			JSON_OPTION,
		},
		.details = "Each FILE is a file or a directory that \"papi report\" reads, or its --json output.\n"
			   "The first is A, the baseline. Put \"vs\" between the repeats of A and those of B.\n"
			   "With -t, the exit status is 4 if estimates or incomplete results leave a doubt.\n\n"
			   "Examples:\n"
			   "  papi diff papi.data.old papi.data\n"
			   "  papi diff -t 2 -e PAPI_TOT_INS main.json branch.json\n"
			   "  papi diff before/*/papi_hl_output vs after/*/papi_hl_output\n",
	},
};
