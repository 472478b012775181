// SPDX-License-Identifier: BSD-3-Clause
/* "papi report": showing a profile as tables, JSON or an HTML page. */
#include <libgen.h>

#include "document.h"
#include "format.h"
#include "job.h"
#include "messages.h"
#include "page.h"
#include "profile.h"
#include "report/report.h"
#include "spread.h"
#include "terminal.h"

/* The default of --top. */
#define TERMINAL_ROWS 15
#define PAGE_ROWS 20

/* clang-format off */
#define SHARE_COLUMNS { "share", "Share", COLUMN_PERCENT }, { "samples", "Samples", COLUMN_COUNT }

#define FUNCTION_COLUMNS { "object", "Object", COLUMN_TEXT }, { "function", "Function", COLUMN_TEXT }
#define OWN_CODE "Samples in each function's own code and in what was inlined there, not in its callees."

/*
 * The columns that name a row have the longest texts. On a terminal they come last, where they do
 * not push other columns aside.
 */
static const struct section {
	const char *key, *heading, *explanation;
	enum { FOR_ANY, FOR_ONE_RECORDING, FOR_A_RUN } use;
	int nr_naming_columns;
	struct column columns[11];
} sections[] = {
	{ "functions", "Functions", OWN_CODE, FOR_ONE_RECORDING, 2, { SHARE_COLUMNS, FUNCTION_COLUMNS } },
	{ "functions", "Functions", OWN_CODE " Min, mean and max are the samples of one rank.", FOR_A_RUN, 2,
	  { SHARE_COLUMNS, SPREAD_COLUMNS(COLUMN_COUNT), FUNCTION_COLUMNS } },
	{ "lines", "Source lines", "Code without a name is listed by its address in the object.", FOR_ANY, 3,
	  { SHARE_COLUMNS, { "location", "Line", COLUMN_TEXT }, FUNCTION_COLUMNS } },
	{ "objects", "Programs and libraries", NULL, FOR_ANY, 1,
	  { SHARE_COLUMNS, { "path", "Object", COLUMN_TEXT } } },
	{ "processes", "Processes", "A process has a row for each program that it ran.", FOR_ONE_RECORDING, 2,
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "name", "Process", COLUMN_TEXT } } },
	{ "threads", "Threads", NULL, FOR_ONE_RECORDING, 3,
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "tid", "TID", COLUMN_NUMBER },
	    { "name", "Process", COLUMN_TEXT } } },
	{ "ranks", "Ranks", "The report of a rank's own file has its processes and threads.", FOR_A_RUN, 2,
	  { SHARE_COLUMNS, { "seconds", "Seconds", COLUMN_NUMBER }, { "rank", "Rank", COLUMN_NUMBER },
	    { "host", "Host", COLUMN_TEXT } } },
};
/* clang-format on */

static bool applies(const struct section *section, const json_t *profile)
{
	return section->use != (has_ranks(profile) ? FOR_ONE_RECORDING : FOR_A_RUN);
}

static size_t count_rows(const json_t *profile, const char *key)
{
	return json_array_size(json_object_get(profile, key));
}

/*
 * Whether a table is worth showing. An empty table is not, nor is one with a single object or
 * process, nor a table of threads that only repeats the processes.
 */
static bool is_informative(const json_t *profile, const struct section *section)
{
	const char *key = section->key;

	if (!applies(section, profile))
		return false;
	if (!strcmp(key, "threads"))
		return count_rows(profile, key) > count_rows(profile, "processes");
	if (!strcmp(key, "objects") || !strcmp(key, "processes"))
		return count_rows(profile, key) > 1;
	return count_rows(profile, key) > 0;
}

/*
 * Returns a new array of the first @top rows of table @key, or of all rows if @top is 0. @rest is
 * set to a line that sums up the omitted rows, which the caller frees, or to NULL if none are
 * omitted.
 */
static json_t *first_rows(const json_t *profile, const char *key, size_t top, char **rest)
{
	const json_t *all = json_object_get(profile, key);
	json_t *rows = json_array();
	char count[COUNT_TEXT_SIZE];
	double share = 0;
	size_t nr_left;

	for (size_t i = 0; i < json_array_size(all); i++) {
		if (!top || i < top)
			json_array_append(rows, json_array_get(all, i));
		else
			share += json_real_value(json_object_get(json_array_get(all, i), "share"));
	}
	nr_left = json_array_size(all) - json_array_size(rows);
	*rest = !nr_left ? NULL :
			   format_text("and %s more, with %.1f%%; --top 0 shows all",
				       format_count(count, (long long)nr_left), 100 * share);
	return rows;
}

static char *describe_command(const json_t *profile)
{
	return format_cell(&(struct column){ "command", "", COLUMN_TEXT }, profile);
}

static char *describe_samples(const json_t *profile)
{
	char *sampling = describe_sampling(text_in(profile, "event"), text_in(profile, "units"),
					   integer_in(profile, "period"),
					   (int)integer_in(profile, "precision"));
	char count[COUNT_TEXT_SIZE];
	char *text = format_text("%s samples of %s",
				 format_count(count, integer_in(profile, "samples")), sampling);

	free(sampling);
	return text;
}

static char *describe_run(const json_t *profile)
{
	double seconds = number_in(profile, "seconds");

	if (integer_in(profile, "signal"))
		return format_text("%.2f s, ended by signal %lld", seconds,
				   integer_in(profile, "signal"));
	if (json_is_null(json_object_get(profile, "exit_code")))
		return format_text("%.2f s, cut short", seconds);
	return format_text("%.2f s, exit status %lld", seconds, integer_in(profile, "exit_code"));
}

/* Is @profile that of one file from a parallel launch? */
static bool is_of_one_rank(const json_t *profile)
{
	return json_is_integer(json_object_get(profile, "rank")) &&
	       integer_in(profile, "size") != 1;
}

static char *describe_ranks(const json_t *profile)
{
	const json_t *spread = json_object_get(profile, "samples_by_rank");
	size_t nr_hosts = count_rows(profile, "hosts");
	char count[COUNT_TEXT_SIZE], min[COUNT_TEXT_SIZE], max[COUNT_TEXT_SIZE];

	if (!spread)
		return format_text(
			"%lld, on %s", integer_in(profile, "rank"),
			json_string_value(json_array_get(json_object_get(profile, "hosts"), 0)) ?:
				"an unnamed host");
	return format_text("%s on %zu host%s, with from %s samples (rank %lld) to %s (rank %lld)",
			   format_count(count, integer_in(spread, "ranks")), nr_hosts ?: 1,
			   nr_hosts > 1 ? "s" : "", format_count(min, integer_in(spread, "min")),
			   integer_in(spread, "min_rank"),
			   format_count(max, integer_in(spread, "max")),
			   integer_in(spread, "max_rank"));
}

/* Frees @text. */
static void print_fact(const char *label, char *text)
{
	printf("%-9s ", label);
	print_text(stdout, text);
	putchar('\n');
	free(text);
}

static const char *warning_at(const json_t *profile, size_t position)
{
	return json_string_value(json_array_get(json_object_get(profile, "warnings"), position));
}

static void print_tables(const json_t *profile, size_t top)
{
	print_fact("Command:", describe_command(profile));
	print_fact("Ran for:", describe_run(profile));
	if (has_ranks(profile) || is_of_one_rank(profile))
		print_fact(has_ranks(profile) ? "Ranks:" : "Rank:", describe_ranks(profile));
	print_fact("Recorded:", describe_samples(profile));
	for (size_t i = 0; warning_at(profile, i); i++) {
		set_style(stdout, STYLE_DOUBTFUL);
		print_fact("Warning:", format_text("%s", warning_at(profile, i)));
		set_style(stdout, STYLE_PLAIN);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		json_t *rows;
		char *rest;

		if (!is_informative(profile, &sections[i]))
			continue;
		rows = first_rows(profile, sections[i].key, top, &rest);
		putchar('\n');
		print_table(stdout, sections[i].columns, rows);
		if (rest)
			printf("%s\n", rest);
		free(rest);
		json_decref(rows);
	}
}

static void write_tiles(FILE *page, const json_t *profile)
{
	static const struct column tiles[] = {
		{ "samples", "Samples", COLUMN_COUNT },	    { "seconds", "Seconds", COLUMN_NUMBER },
		{ "functions", "Functions", COLUMN_COUNT }, { "ranks", "Ranks", COLUMN_COUNT },
		{ "processes", "Processes", COLUMN_COUNT }, { "threads", "Threads", COLUMN_COUNT },
		{ "lost", "Lost samples", COLUMN_COUNT },   { 0 },
	};
	json_t *figures = json_object();

	for (const struct column *tile = tiles; tile->key; tile++) {
		json_t *value = json_object_get(profile, tile->key);

		if (!value)
			continue;
		json_object_set_new(figures, tile->key,
				    json_is_array(value) ?
					    json_integer((json_int_t)json_array_size(value)) :
					    json_incref(value));
	}
	page_tiles(page, tiles, figures);
	json_decref(figures);
}

static void write_section(FILE *page, const json_t *profile, const struct section *section,
			  size_t top)
{
	char *rest;
	json_t *rows = first_rows(profile, section->key, top, &rest);
	struct column columns[ARRAY_SIZE(section->columns)] = { 0 };
	int count = 0, nr_naming = section->nr_naming_columns;

	while (section->columns[count].key)
		count++;
	/* The page truncates long names, so they can come first there, the most specific in front. */
	for (int i = 0; i < count; i++)
		columns[i] = section->columns[i < nr_naming ? count - 1 - i : i - nr_naming];
	page_section(page, section->heading, section->explanation);
	page_table(page, columns, rows, "share");
	if (rest)
		fprintf(page, "<p class=\"explanation\" style=\"margin:.6rem .6rem 0\">%s</p>\n",
			rest);
	free(rest);
	json_decref(rows);
}

static void write_page(const char *path, const json_t *profile, size_t top)
{
	const json_t *first_word = json_array_get(json_object_get(profile, "command"), 0);
	char *program = format_text("%s", json_string_value(first_word) ?: "a command");
	char *title = format_text("Profile of %s", basename(program));
	char *command = describe_command(profile), *run = describe_run(profile);
	char *samples = describe_samples(profile);
	char *subtitle = format_text("%s \u00b7 %s \u00b7 %s", command, run, samples);
	FILE *page = open_page(path, title, subtitle);

	write_tiles(page, profile);
	for (size_t i = 0; warning_at(profile, i); i++)
		page_warning(page, warning_at(profile, i));
	if (integer_in(profile, "samples")) {
		page_section(
			page, "Over time",
			has_ranks(profile) ?
				"The samples of all ranks, by function, since each rank's start." :
				"The samples of all threads, by function.");
		page_timeline(page, profile);
		if (count_rows(profile, "ranks") > 1)
			page_balance(page, profile);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (is_informative(profile, &sections[i]))
			write_section(page, profile, &sections[i], top);
	}
	close_page(page);
	free(subtitle);
	free(samples);
	free(run);
	free(command);
	free(title);
	free(program);
}

static void print_document(json_t *profile, size_t top)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		char *rest;

		if (!applies(&sections[i], profile))
			continue;
		json_object_set_new(profile, sections[i].key,
				    first_rows(profile, sections[i].key, top, &rest));
		free(rest);
	}
	print_json(stdout, profile);
}

int report_recording(const struct report_options *options)
{
	json_t *profile = load_profile(&options->source, options->csv ? stdout : NULL);
	int top = options->top;

	if (!profile)
		return EXIT_FAILURE;
	if (options->html)
		write_page(options->html, profile, top < 0 ? PAGE_ROWS : top);
	if (options->json)
		print_document(profile, top < 0 ? 0 : top);
	else if (options->csv)
		print_warnings(json_object_get(profile, "warnings"));
	else if (!options->html)
		print_tables(profile, top < 0 ? TERMINAL_ROWS : top);
	json_decref(profile);
	return EXIT_SUCCESS;
}
