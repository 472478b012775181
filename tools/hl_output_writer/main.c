// SPDX-License-Identifier: BSD-3-Clause
/* papi_hl_output_writer: a replacement for upstream's script, with the same command line. */
#include <signal.h>

#include "document.h"
#include "replace.h"
#include "tool.h"
#include "writer.h"

enum {
	OPTION_SOURCE = LONG_ONLY(0),
	OPTION_SOURCE_DIR,
	OPTION_SOURCE_FILE,
	OPTION_FORMAT,
	OPTION_TYPE,
	OPTION_NOTATION
};

static const struct tool tool = {
	.summary = "Sum up the reports of PAPI_hl_* regions as JSON, in upstream's layout.",
	.details = "The result is printed, and written to papi_sum.json or, for detail, papi.json.\n"
		   "\"papi report DIR\" shows the same files as a tree.\n",
	.options = {
		{ OPTION_SOURCE_DIR, "source_dir", "DIR", "the reports (default " DEFAULT_DIRECTORY ")" },
		{ OPTION_SOURCE, "source", "DIR", "the same as --source_dir" },
		{ OPTION_SOURCE_FILE, "source_file", "FILE", "a single report" },
		{ OPTION_FORMAT, "format", "json", "the only format" },
		{ OPTION_TYPE, "type", "TYPE", "summary (default) or detail" },
		{ OPTION_NOTATION, "notation", "KIND", "derived (default) or raw" },
	},
};

static bool is(const char *word)
{
	return !strcmp(optarg, word);
}

/* With --source_file, upstream uses the file's path without its suffix as the rank's key. */
static json_t *rank_name(const char *path)
{
	const char *suffix = strrchr(basename(path), '.');
	char *key =
		format_text("%.*s", (int)(suffix ? (size_t)(suffix - path) : strlen(path)), path);
	json_t *name = json_text(key);

	free(key);
	return name;
}

int main(int argc, char **argv)
{
	const char *directory = NULL, *file = NULL;
	bool detail = false, derived = true;
	FILE *out;
	json_t *name, *problems;
	struct run run;
	int key;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == OPTION_SOURCE || key == OPTION_SOURCE_DIR)
			directory = optarg;
		else if (key == OPTION_SOURCE_FILE)
			file = optarg;
		else if (key == OPTION_FORMAT && !is("json"))
			usage_error("--format must be json, not '%s'", optarg);
		else if (key == OPTION_TYPE && !is("detail") && !is("summary") && !is("accumulate"))
			usage_error("--type must be summary or detail, not '%s'", optarg);
		else if (key == OPTION_TYPE)
			detail = is("detail");
		else if (key == OPTION_NOTATION && !is("derived") && !is("raw"))
			usage_error("--notation must be derived or raw, not '%s'", optarg);
		else if (key == OPTION_NOTATION)
			derived = is("derived");
	}
	if (directory && file)
		usage_error("give --source_dir or --source_file, not both");

	/* Finish the file even if the reader of standard output exits early, as "head" does. */
	signal(SIGPIPE, SIG_IGN);
	init_documents();
	open_run(&run, file ?: directory ?: DEFAULT_DIRECTORY);
	name = file && run.job.is_one_file ? rank_name(file) : NULL;
	out = start_replacing(detail ? "papi.json" : "papi_sum.json");
	if (detail)
		write_detail(out, &run, derived, json_string_value(name));
	else
		write_summary(out, &run, derived);
	putchar('\n');
	finish_replacing(out);

	problems = describe_problems(&run);
	print_warnings(problems);
	json_decref(problems);
	json_decref(name);
	close_run(&run);
	return EXIT_SUCCESS;
}
