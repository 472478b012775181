// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the tables and columns that a profile has something to say in. */
#include "document.h"
#include "rows.h"
#include "sections.h"
#include "spread.h"

/* A table of inlined functions is shown if one of them has this share. */
#define NOTABLE_SHARE 0.01

/* clang-format off */
#define SAMPLES_COLUMN { "samples", "Samples", COLUMN_COUNT }
#define SHARE_COLUMNS { "share", "Share", COLUMN_PERCENT }, SAMPLES_COLUMN
#define TOTAL_COLUMNS { "share", "Total", COLUMN_PERCENT }, SAMPLES_COLUMN
#define FUNCTION_COLUMNS { "object", "Object", COLUMN_TEXT }, { "function", "Function", COLUMN_TEXT }
#define INLINED_COLUMN { "inlined_into", "Inlined into", COLUMN_TEXT }
#define LINE_COLUMN { "location", "Line", COLUMN_TEXT }
#define LOAD_COLUMNS \
	{ "share", "Cycles", COLUMN_PERCENT }, { "samples", "Loads", COLUMN_COUNT }, \
	{ "latency", "Latency", COLUMN_COUNT }, { "l1", "L1", COLUMN_PERCENT }, \
	{ "lfb", "LFB", COLUMN_PERCENT }, { "l2", "L2", COLUMN_PERCENT }, { "l3", "L3", COLUMN_PERCENT }, \
	{ "ram", "RAM", COLUMN_PERCENT }, { "remote", "Remote", COLUMN_PERCENT }, \
	{ "other", "Other", COLUMN_PERCENT }

static const struct section neighbour_sections[] = {
	{ "matches", "The function", "Its samples, with those of its callees.", 3,
	  { TOTAL_COLUMNS, { "self", "Self", COLUMN_PERCENT }, INLINED_COLUMN, FUNCTION_COLUMNS } },
	{ "callers", "Its callers", "The part of those samples that each caller accounts for.", 3,
	  { SHARE_COLUMNS, INLINED_COLUMN, FUNCTION_COLUMNS } },
	{ "callees", "Its callees", "The part of those samples that is in each callee, or further down.", 3,
	  { SHARE_COLUMNS, INLINED_COLUMN, FUNCTION_COLUMNS } },
};

static const struct section load_sections[] = {
	{ "loads_by_data", "Loads by data object",
	  "The share of all loads' cycles, the sampled loads, their mean latency in cycles, and where they were served.", 4,
	  { LOAD_COLUMNS, { "size", "Bytes", COLUMN_COUNT }, { "kind", "Kind", COLUMN_TEXT },
	    { "object", "Object", COLUMN_TEXT }, { "data", "Data", COLUMN_TEXT } } },
	{ "loads_by_function", "Loads by function", NULL, 2, { LOAD_COLUMNS, FUNCTION_COLUMNS } },
	{ "loads_by_line", "Loads by source line", NULL, 3, { LOAD_COLUMNS, LINE_COLUMN, FUNCTION_COLUMNS } },
};

static const struct section function_section = {
	"functions", "Functions",
	"A share is that of a function's own code and of what was inlined there, without its callees. "
	"A total includes the callees. Min, mean and max, if shown, are the samples of one rank.", 2,
	{ SHARE_COLUMNS, { "total", "Total", COLUMN_PERCENT }, SPREAD_COLUMNS(COLUMN_COUNT), FUNCTION_COLUMNS }
};

static const struct section stack_sections[] = {
	{ "paths", "Functions by their callers", "The nearest caller comes first.", 2,
	  { SHARE_COLUMNS, { "function", "Function", COLUMN_TEXT }, { "called_from", "Called from", COLUMN_TEXT } } },
	{ "totals", "Functions with their callees", NULL, 3,
	  { TOTAL_COLUMNS, { "self", "Self", COLUMN_PERCENT }, INLINED_COLUMN, FUNCTION_COLUMNS } },
};

static const struct section code_sections[] = {
	{ "inlined", "Inlined functions", "These samples are also those of the function that has the code.", 3,
	  { SHARE_COLUMNS, INLINED_COLUMN, FUNCTION_COLUMNS } },
	{ "lines", "Source lines", "Code without a name is listed by its address in the object.", 3,
	  { SHARE_COLUMNS, LINE_COLUMN, FUNCTION_COLUMNS } },
};

static const struct section run_sections[] = {
	{ "objects", "Programs and libraries", NULL, 1, { SHARE_COLUMNS, { "path", "Object", COLUMN_TEXT } } },
	{ "processes", "Processes", "A process has a row for each program that it ran.", 2,
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "name", "Process", COLUMN_TEXT } } },
	{ "threads", "Threads", NULL, 3,
	  { SHARE_COLUMNS, { "pid", "PID", COLUMN_NUMBER }, { "tid", "TID", COLUMN_NUMBER },
	    { "name", "Process", COLUMN_TEXT } } },
	{ "ranks", "Ranks", "The report of a rank's own file has its processes and threads.", 2,
	  { SHARE_COLUMNS, { "seconds", "Seconds", COLUMN_NUMBER }, { "rank", "Rank", COLUMN_NUMBER },
	    { "host", "Host", COLUMN_TEXT } } },
};
/* clang-format on */

struct showing {
	FILE *stream;
	const json_t *profile;
	size_t top;
	show_section_fn *show;
};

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
	if (!strcmp(key, "inlined"))
		return number_in(json_array_get(json_object_get(profile, key), 0), "share") >=
		       NOTABLE_SHARE;
	return count_rows(profile, key) > 0;
}

/* A column is left out if no row has its key, or if it is a rare source that served no load. */
static bool is_column_used(const struct column *column, const json_t *rows)
{
	const char *key = column->key;
	bool is_rare = !strcmp(key, "lfb") || !strcmp(key, "remote") || !strcmp(key, "other");

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *value = json_object_get(json_array_get(rows, i), key);

		if (value && (!is_rare || json_number_value(value) > 0))
			return true;
	}
	return false;
}

static struct section with_used_columns(const struct section *section, const json_t *rows)
{
	struct section used = {
		section->key, section->heading, section->explanation, 0, { { 0 } }
	};
	int count = 0, nr_used = 0;

	while (section->columns[count].key)
		count++;
	for (int i = 0; i < count; i++) {
		if (!is_column_used(&section->columns[i], rows))
			continue;
		used.columns[nr_used++] = section->columns[i];
		used.nr_naming_columns += i >= count - section->nr_naming_columns;
	}
	return used;
}

/* The shares of these tables overlap, so their sum means nothing. */
static bool has_overlapping_rows(const char *key)
{
	return !strcmp(key, "totals") || !strcmp(key, "inlined") || !strcmp(key, "matches");
}

static void show_rows(const struct showing *showing, const struct section *section,
		      const json_t *all)
{
	char count[COUNT_TEXT_SIZE], *rest = NULL;
	json_t *rows = json_array();
	struct section used;
	double share = 0;

	for (size_t i = 0; i < json_array_size(all); i++) {
		if (!showing->top || i < showing->top)
			json_array_append(rows, json_array_get(all, i));
		else
			share += number_in(json_array_get(all, i), "share");
	}
	format_count(count, (long long)(json_array_size(all) - json_array_size(rows)));
	if (json_array_size(rows) < json_array_size(all))
		rest = has_overlapping_rows(section->key) ?
			       format_text("and %s more; --top 0 shows all", count) :
			       format_text("and %s more, with %.1f%%; --top 0 shows all", count,
					   100 * share);
	used = with_used_columns(section, rows);
	showing->show(showing->stream, &used, rows, rest);
	free(rest);
	json_decref(rows);
}

static void show_each(const struct showing *showing, const struct section *sections, size_t count)
{
	for (const struct section *section = sections; section < sections + count; section++) {
		if (is_informative(showing->profile, section->key))
			show_rows(showing, section,
				  json_object_get(showing->profile, section->key));
	}
}

/* Returns "~" and @value, the mark of an estimate, or null for a value that is not known. */
static json_t *estimate_cell(json_t *value, enum column_kind kind)
{
	json_t *row = json_pack("{sO}", "value", value);
	char *text = format_cell(&(struct column){ "value", "", kind }, row);
	json_t *cell = json_is_number(value) ? json_sprintf("~%s", text) : json_null();

	free(text);
	json_decref(row);
	return cell;
}

/* The ratio of the event at position i is in the column "r<i>", and its estimate in "e<i>". */
static const char *const ratio_keys[MAX_EVENTS] = {
	"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"
};
static const char *const event_keys[MAX_EVENTS] = {
	"e0", "e1", "e2", "e3", "e4", "e5", "e6", "e7"
};

static json_t *ratio_row(const json_t *function)
{
	json_t *row = json_copy((json_t *)function), *event;
	size_t i;

	json_array_foreach(json_object_get(function, "by_event"), i, event) {
		json_object_set_new(
			row, event_keys[i],
			estimate_cell(json_object_get(event, "estimate"), COLUMN_COUNT));
		json_object_set_new(row, ratio_keys[i],
				    estimate_cell(json_object_get(event, "ratio"), COLUMN_NUMBER));
	}
	return row;
}

static void show_ratios(const struct showing *showing)
{
	const json_t *profile = showing->profile, *events = json_object_get(profile, "events"),
		     *item;
	const char *shown = text_in(profile, "event");
	struct section section = {
		"ratios",
		"Events by function",
		"Estimates from the samples in each function's own code. A ratio needs 10 samples in its denominator.",
		2,
		{ { 0 } }
	};
	json_t *rows = json_array(), *headings = json_array();
	struct column *column = section.columns;
	size_t i;

	json_array_foreach(events, i, item)
		*column++ = (struct column){ event_keys[i], text_in(item, "event"), COLUMN_COUNT };
	json_array_foreach(events, i, item) {
		json_t *heading;

		if (!strcmp(text_in(item, "event"), shown))
			continue;
		heading = json_sprintf("%s/%s", text_in(item, "event"), shown);
		json_array_append_new(headings, heading);
		*column++ =
			(struct column){ ratio_keys[i], json_string_value(heading), COLUMN_NUMBER };
	}
	*column++ = (struct column){ "object", "Object", COLUMN_TEXT };
	*column = (struct column){ "function", "Function", COLUMN_TEXT };
	json_array_foreach(json_object_get(profile, "functions"), i, item)
		json_array_append_new(rows, ratio_row(item));
	if (json_array_size(rows))
		show_rows(showing, &section, rows);
	json_decref(rows);
	json_decref(headings);
}

void show_sections(FILE *stream, const json_t *profile, size_t top, show_section_fn *show)
{
	const struct showing showing = { stream, profile, top, show };
	bool has_loads = integer_in(profile, "loads");

	if (json_object_get(profile, "matches")) {
		show_each(&showing, neighbour_sections, ARRAY_SIZE(neighbour_sections));
		return;
	}
	if (has_loads)
		show_each(&showing, load_sections, ARRAY_SIZE(load_sections));
	else
		show_each(&showing, &function_section, 1);
	if (json_object_get(profile, "by_event"))
		show_ratios(&showing);
	show_each(&showing, stack_sections, ARRAY_SIZE(stack_sections));
	if (!has_loads)
		show_each(&showing, code_sections, ARRAY_SIZE(code_sections));
	show_each(&showing, run_sections, ARRAY_SIZE(run_sections));
}

/* A table is an array whose rows have a share. */
void shorten_tables(json_t *profile, size_t top)
{
	const char *key;
	json_t *rows;

	json_object_foreach(profile, key, rows) {
		if (!top || !json_object_get(json_array_get(rows, 0), "share"))
			continue;
		while (json_array_size(rows) > top)
			json_array_remove(rows, json_array_size(rows) - 1);
	}
}
