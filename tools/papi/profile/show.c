// SPDX-License-Identifier: BSD-3-Clause
/* "papi report FILE": showing the profile of a recording as tables, JSON or an HTML page. */
#include <libgen.h>
#include <sys/stat.h>

#include "format.h"
#include "page.h"
#include "profile.h"
#include "report/report.h"
#include "terminal.h"
#include "messages.h"

/* The default of --top. */
#define TERMINAL_ROWS 15
#define PAGE_ROWS 20

/* clang-format off */
#define SHARE_COLUMNS { "share", "Share", COLUMN_PERCENT }, { "samples", "Samples", COLUMN_COUNT }

/* The columns with the longest texts come last, where they do not push other columns aside. */
static const struct section {
	const char *key, *heading, *explanation;
	struct column columns[6];
} sections[] = {
	{ "functions", "Functions",
	  "Samples in each function's own code and in what was inlined there, not in its callees.",
	  { SHARE_COLUMNS, { "object", "Object", COLUMN_TEXT },
	    { "function", "Function", COLUMN_TEXT } } },
	{ "lines", "Source lines", "Code without a name is listed by its address in the object.",
	  { SHARE_COLUMNS, { "location", "Line", COLUMN_TEXT }, { "object", "Object", COLUMN_TEXT },
	    { "function", "Function", COLUMN_TEXT } } },
	{ "objects", "Programs and libraries", NULL,
	  { SHARE_COLUMNS, { "path", "Object", COLUMN_TEXT } } },
	{ "processes", "Processes", "A process has a row for each program that it ran.",
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "name", "Process", COLUMN_TEXT } } },
	{ "threads", "Threads", NULL,
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "tid", "TID", COLUMN_NUMBER },
	    { "name", "Process", COLUMN_TEXT } } },
};
/* clang-format on */

static size_t count_rows(const json_t *profile, const char *key)
{
	return json_array_size(json_object_get(profile, key));
}

/*
 * Whether a table is worth showing. An empty table is not, nor is one with a single object or
 * process, nor a table of threads that only repeats the processes.
 */
static bool is_informative(const json_t *profile, const char *key)
{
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

static char *describe_samples(const struct recording *recording)
{
	char *sampling = describe_sampling(recording->event, recording->units, recording->period,
					   (int)recording->precision);
	char count[COUNT_TEXT_SIZE];
	char *text = format_text("%s samples of %s",
				 format_count(count, (long long)recording->nr_samples), sampling);

	free(sampling);
	return text;
}

static char *describe_run(const struct recording *recording)
{
	double seconds = (double)recording->nanoseconds / 1e9;

	if (!recording->complete)
		return format_text("%.2f s, cut short", seconds);
	if (recording->signal)
		return format_text("%.2f s, ended by signal %lld", seconds, recording->signal);
	return format_text("%.2f s, exit status %lld", seconds, recording->exit_code);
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

static void print_tables(const json_t *profile, const struct recording *recording, size_t top)
{
	print_fact("Command:", describe_command(profile));
	print_fact("Ran for:", describe_run(recording));
	print_fact("Recorded:", describe_samples(recording));
	for (size_t i = 0; warning_at(profile, i); i++) {
		set_style(stdout, STYLE_DOUBTFUL);
		print_fact("Warning:", format_text("%s", warning_at(profile, i)));
		set_style(stdout, STYLE_PLAIN);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		json_t *rows;
		char *rest;

		if (!is_informative(profile, sections[i].key))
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
		{ "samples", "Samples", COLUMN_COUNT },
		{ "seconds", "Seconds", COLUMN_NUMBER },
		{ "functions", "Functions", COLUMN_COUNT },
		{ "processes", "Processes", COLUMN_COUNT },
		{ "threads", "Threads", COLUMN_COUNT },
		{ "lost", "Lost samples", COLUMN_COUNT },
		{ 0 },
	};
	json_t *figures = json_object();

	for (const struct column *tile = tiles; tile->key; tile++) {
		json_t *value = json_object_get(profile, tile->key);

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

	/* Reverse the columns. The page truncates long names, so they can come first there. */
	for (size_t i = 0, count = 0; i < ARRAY_SIZE(columns); i++) {
		const struct column *column = &section->columns[ARRAY_SIZE(columns) - 1 - i];

		if (column->key)
			columns[count++] = *column;
	}
	page_section(page, section->heading, section->explanation);
	page_table(page, columns, rows, "share");
	if (rest)
		fprintf(page, "<p class=\"explanation\" style=\"margin:.6rem .6rem 0\">%s</p>\n",
			rest);
	free(rest);
	json_decref(rows);
}

static void write_page(const char *path, const json_t *profile, const struct recording *recording,
		       size_t top)
{
	const struct texts *arguments = &recording->arguments;
	char *program = format_text("%s", arguments->count ? arguments->items[0] : "a command");
	char *title = format_text("Profile of %s", basename(program));
	char *command = describe_command(profile), *run = describe_run(recording);
	char *samples = describe_samples(recording);
	char *subtitle = format_text("%s \u00b7 %s \u00b7 %s", command, run, samples);
	FILE *page = open_page(path, title, subtitle);

	write_tiles(page, profile);
	for (size_t i = 0; warning_at(profile, i); i++)
		page_warning(page, warning_at(profile, i));
	if (recording->nr_samples) {
		page_section(page, "Over time", "The samples of all threads, by function.");
		page_timeline(page, profile);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (is_informative(profile, sections[i].key))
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

		json_object_set_new(profile, sections[i].key,
				    first_rows(profile, sections[i].key, top, &rest));
		free(rest);
	}
	print_json(stdout, profile);
}

static void show(const struct report_options *options, struct recording *recording)
{
	json_t *profile = summarize_recording(recording);
	char *path = format_text("%s", options->path);
	int top = options->top;

	add_tables(profile, recording, dirname(path));
	if (options->html)
		write_page(options->html, profile, recording, top < 0 ? PAGE_ROWS : top);
	if (options->json)
		print_document(profile, top < 0 ? 0 : top);
	else if (!options->html)
		print_tables(profile, recording, top < 0 ? TERMINAL_ROWS : top);
	free(path);
	json_decref(profile);
}

bool is_recording(const char *path)
{
	char start[sizeof(RECORDING_MAGIC)];
	struct stat status;
	FILE *stream = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool is_one;

	if (!stream)
		return false;
	is_one = fgets(start, sizeof(start), stream) && !strcmp(start, RECORDING_MAGIC);
	fclose(stream);
	return is_one;
}

int report_recording(const struct report_options *options)
{
	FILE *stream = fopen(options->path, "re");
	struct recording recording;
	bool is_valid;

	if (!stream)
		err(EXIT_FAILURE, "cannot read %s", options->path);
	is_valid = read_recording(stream, &recording);
	fclose(stream);
	if (is_valid)
		show(options, &recording);
	else
		warnx("cannot read %s: %s", options->path, recording.error);
	free_recording(&recording);
	return is_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
