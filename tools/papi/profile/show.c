// SPDX-License-Identifier: BSD-3-Clause
/* "papi report": showing a profile as tables, JSON or an HTML page. */
#include <libgen.h>

#include "document.h"
#include "embedded_file.h"
#include "job.h"
#include "messages.h"
#include "page.h"
#include "profile.h"
#include "report/report.h"
#include "sections.h"
#include "terminal.h"

/* The default of --top. */
#define TERMINAL_ROWS 15
#define PAGE_ROWS 20

/* The build makes this from flame_graph.js. */
extern const struct embedded_file flame_graph_script[];

static char *describe_command(const json_t *profile)
{
	return format_cell(&(struct column){ "command", "", COLUMN_TEXT }, profile);
}

/* @event is one of a profile's events. */
static char *describe_samples(const json_t *event)
{
	char *sampling = describe_sampling(&(struct recorded_event){
		.name = (char *)text_in(event, "event"),
		.units = (char *)text_in(event, "units"),
		.period = integer_in(event, "period"),
		.rate = integer_in(event, "rate"),
		.precision = integer_in(event, "precision"),
	});
	char count[COUNT_TEXT_SIZE];
	char *text = format_text("%s samples of %s",
				 format_count(count, integer_in(event, "samples")), sampling);

	free(sampling);
	return text;
}

/* Says what the tables are of, or returns NULL if that is all that was recorded. */
static char *describe_selection(const json_t *profile)
{
	const char *filter = text_in(profile, "filter");
	char count[COUNT_TEXT_SIZE];

	if (!filter && count_rows(profile, "events") == 1)
		return NULL;
	return format_text("%s samples of %s%s%s",
			   format_count(count, integer_in(profile, "samples")),
			   text_in(profile, "event"), filter ? ", with " : "", filter ?: "");
}

/* Returns NULL for a recording without stacks. */
static char *describe_unwinding(const json_t *profile)
{
	const json_t *stacks = json_object_get(profile, "stacks");
	char count[COUNT_TEXT_SIZE];

	if (!stacks)
		return NULL;
	return format_text("from %s; %s (%.1f%%) cut short",
			   strcmp(text_in(stacks, "unwinding"), "dwarf") ? "frame pointers" :
									   "unwind tables",
			   format_count(count, integer_in(stacks, "cut")),
			   100 * number_in(stacks, "cut_share"));
}

static char *describe_run(const json_t *profile)
{
	double seconds = number_in(profile, "seconds");

	if (integer_in(profile, "attached") && !json_is_true(json_object_get(profile, "cut_short")))
		return format_text("%.2f s, attached to process %lld", seconds,
				   integer_in(profile, "attached"));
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

/* Frees @text. Prints nothing if that is NULL. */
static void print_fact(const char *label, char *text)
{
	if (!text)
		return;
	printf("%-9s ", label);
	print_text(stdout, text);
	putchar('\n');
	free(text);
}

static const char *warning_at(const json_t *profile, size_t position)
{
	return json_string_value(json_array_get(json_object_get(profile, "warnings"), position));
}

static void print_section(FILE *stream, const struct section *section, const json_t *rows,
			  const char *rest)
{
	fprintf(stream, "\n%s:\n", section->heading);
	print_table(stream, section->columns, rows);
	if (rest)
		fprintf(stream, "%s\n", rest);
}

static void print_tables(const json_t *profile, size_t top)
{
	const json_t *events = json_object_get(profile, "events");

	print_fact("Command:", describe_command(profile));
	print_fact("Ran for:", describe_run(profile));
	if (has_ranks(profile) || is_of_one_rank(profile))
		print_fact(has_ranks(profile) ? "Ranks:" : "Rank:", describe_ranks(profile));
	for (size_t i = 0; i < json_array_size(events); i++)
		print_fact("Recorded:", describe_samples(json_array_get(events, i)));
	print_fact("Shown:", describe_selection(profile));
	print_fact("Stacks:", describe_unwinding(profile));
	for (size_t i = 0; warning_at(profile, i); i++) {
		set_style(stdout, STYLE_DOUBTFUL);
		print_fact("Warning:", format_text("%s", warning_at(profile, i)));
		set_style(stdout, STYLE_PLAIN);
	}
	show_sections(stdout, profile, top, print_section);
}

static void write_tiles(FILE *page, const json_t *profile)
{
	static const struct column tiles[] = {
		{ "samples", "Samples", COLUMN_COUNT },
		{ "seconds", "Seconds", COLUMN_NUMBER },
		{ "functions", "Functions", COLUMN_COUNT },
		{ "ranks", "Ranks", COLUMN_COUNT },
		{ "processes", "Processes", COLUMN_COUNT },
		{ "threads", "Threads", COLUMN_COUNT },
		{ "lost", "Lost samples", COLUMN_COUNT },
		{ "cut_share", "Cut stacks", COLUMN_PERCENT },
		{ 0 },
	};
	json_t *figures = json_object();

	for (const struct column *tile = tiles; tile->key; tile++) {
		json_t *value =
			json_object_get(profile, tile->key) ?:
				json_object_get(json_object_get(profile, "stacks"), tile->key);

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

static void write_section(FILE *page, const struct section *section, const json_t *rows,
			  const char *rest)
{
	struct column columns[ARRAY_SIZE(section->columns)] = { 0 };
	int count = 0, nr_naming = section->nr_naming_columns;

	while (section->columns[count].key)
		count++;
	/* The page truncates long names, so they can come first there, the most specific in front. */
	for (int i = 0; i < count; i++)
		columns[i] = section->columns[i < nr_naming ? count - 1 - i : i - nr_naming];
	if (!strcmp(section->key, "paths"))
		memcpy(columns, section->columns + count - nr_naming, nr_naming * sizeof(*columns));
	page_section(page, section->heading, section->explanation);
	page_table(page, columns, rows, "share");
	if (rest)
		fprintf(page, "<p class=\"explanation\" style=\"margin:.6rem .6rem 0\">%s</p>\n",
			rest);
}

static void write_page(const char *path, const json_t *profile, const json_t *flame_graph,
		       size_t top)
{
	const json_t *first_word = json_array_get(json_object_get(profile, "command"), 0);
	char *program = format_text("%s", json_string_value(first_word) ?: "a command");
	char *title = format_text("Profile of %s", basename(program));
	char *command = describe_command(profile), *run = describe_run(profile);
	char *samples = describe_samples(profile);
	const char *filter = text_in(profile, "filter");
	char *subtitle = format_text("%s \u00b7 %s \u00b7 %s%s%s", command, run, samples,
				     filter ? " \u00b7 only " : "", filter ?: "");
	bool has_flame_graph = count_rows(flame_graph, "calls");
	FILE *page = open_page_with_script(path, title, subtitle,
					   has_flame_graph ? flame_graph_script->text : NULL);

	write_tiles(page, profile);
	for (size_t i = 0; warning_at(profile, i); i++)
		page_warning(page, warning_at(profile, i));
	if (has_flame_graph) {
		page_section(
			page, "Flame graph",
			"Each box is a function, as wide as its share with its callees, which are "
			"below it. Click one to zoom in. Colours tell programs and libraries apart, "
			"and inlined functions are in italics.");
		page_flame_graph(page, flame_graph);
	}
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
	show_sections(page, profile, top, write_section);
	close_page(page);
	free(subtitle);
	free(samples);
	free(run);
	free(command);
	free(title);
	free(program);
}

int report_recording(const struct report_options *options)
{
	json_t *flame_graph = NULL;
	json_t *profile =
		load_profile(&options->source, &options->profile, options->csv ? stdout : NULL,
			     options->html ? &flame_graph : NULL);
	int top = options->top;

	if (!profile)
		return EXIT_FAILURE;
	if (options->html)
		write_page(options->html, profile, flame_graph, top < 0 ? PAGE_ROWS : top);
	if (options->json) {
		shorten_tables(profile, top < 0 ? 0 : top);
		print_json(stdout, profile);
	} else if (options->csv || options->profile.folded || options->profile.pprof) {
		print_warnings(json_object_get(profile, "warnings"));
	} else if (!options->html) {
		print_tables(profile, top < 0 ? TERMINAL_ROWS : top);
	}
	json_decref(flame_graph);
	json_decref(profile);
	return EXIT_SUCCESS;
}
