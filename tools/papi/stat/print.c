// SPDX-License-Identifier: BSD-3-Clause
/* Printing the results of papi stat as tables. */
#include <errno.h>
#include <math.h>

#include "document.h"
#include "print.h"
#include "table.h"
#include "terminal.h"

#define MAX_COLUMNS 8

static const char *string_at(const json_t *object, const char *key)
{
	return text_in(object, key) ?: "";
}

static json_t *remarks_on(const json_t *row)
{
	json_t *remarks = json_array();

	if (json_object_get(row, "error"))
		json_array_append_new(remarks,
				      json_sprintf("(not counted: %s)", string_at(row, "error")));
	else if (json_is_true(json_object_get(row, "partial")))
		json_array_append_new(remarks, json_string("(partial)"));
	else if (json_is_false(json_object_get(row, "exact")))
		json_array_append_new(remarks, json_string("(estimate)"));
	if (json_is_true(json_object_get(row, "level")))
		json_array_append_new(remarks, json_string("(level at the end)"));
	if (!strcmp(string_at(row, "scope"), "node"))
		json_array_append_new(remarks, json_string("(whole node)"));
	if (*string_at(row, "description"))
		json_array_append(remarks, json_object_get(row, "description"));
	return remarks;
}

/* Add the table's derived cells to @row: remarks, spread and time. @key names the row's value. */
static void condense_row(json_t *row, const char *key, const json_t *document)
{
	double deviation = number_in(row, "stddev"), value = number_in(row, key);

	json_object_set_new(row, "remarks", remarks_on(row));
	if (json_is_number(json_object_get(row, "stddev")))
		json_object_set_new(
			row, "spread",
			json_sprintf("%.2f%%", deviation ? 100 * deviation / fabs(value) : 0));
	json_object_set_new(row, "time", json_sprintf("%.3f", number_in(document, "time")));
	/* Counts are rounded to whole numbers, which would spoil a small value such as 0.25 W. */
	if (json_is_real(json_object_get(row, "count")) && fabs(value) < 1000)
		json_object_set_new(row, "count", json_sprintf("%.4g", value));
}

static bool is_shown(const struct column *column, const json_t *document)
{
	if (!strcmp(column->key, "time"))
		return json_object_get(document, "time");
	return strcmp(column->key, "spread") != 0 || number_in(document, "runs") > 1;
}

static void print_rows(FILE *stream, const json_t *document, const char *table, const char *key,
		       const struct column *all_columns)
{
	json_t *rows = json_deep_copy(json_object_get(document, table));
	struct column columns[MAX_COLUMNS] = { 0 }, *end = columns;

	for (; all_columns->key; all_columns++) {
		if (is_shown(all_columns, document))
			*end++ = *all_columns;
	}
	for (size_t i = 0; i < json_array_size(rows); i++)
		condense_row(json_array_get(rows, i), key, document);
	if (json_array_size(rows)) {
		print_table(stream, columns, rows);
		fputc('\n', stream);
	}
	json_decref(rows);
}

void print_stat_interval(FILE *stream, const json_t *document)
{
	static const struct column events[MAX_COLUMNS] = {
		{ "time", "TIME", COLUMN_NUMBER },     { "name", "EVENT", COLUMN_TEXT },
		{ "count", "COUNT", COLUMN_COUNT },    { "unit", "", COLUMN_TEXT },
		{ "spread", "STDDEV", COLUMN_NUMBER }, { "coverage", "COVERAGE", COLUMN_PERCENT },
		{ "remarks", "", COLUMN_TEXT },
	};
	static const struct column metrics[MAX_COLUMNS] = {
		{ "time", "TIME", COLUMN_NUMBER },     { "name", "METRIC", COLUMN_TEXT },
		{ "value", "VALUE", COLUMN_NUMBER },   { "unit", "", COLUMN_TEXT },
		{ "spread", "STDDEV", COLUMN_NUMBER }, { "remarks", "", COLUMN_TEXT },
	};

	print_rows(stream, document, "events", "count", events);
	print_rows(stream, document, "metrics", "value", metrics);
}

static void print_target(FILE *stream, const json_t *document)
{
	const json_t *pids = json_object_get(document, "pids"), *item;
	size_t i;

	if (!strcmp(string_at(document, "target"), "cpus")) {
		fputs("all CPUs", stream);
	} else if (pids) {
		fputs(json_array_size(pids) > 1 ? "processes" : "process", stream);
		json_array_foreach(pids, i, item)
			fprintf(stream, " %lld", json_integer_value(item));
	} else {
		json_array_foreach(json_object_get(document, "command"), i, item) {
			fputc(i ? ' ' : '\'', stream);
			print_text(stream, json_string_value(item));
		}
		fputc('\'', stream);
	}
}

void print_stat_summary(FILE *stream, const json_t *document)
{
	double runs = number_in(document, "runs"), seconds = number_in(document, "seconds");

	fputs("\nCounts of ", stream);
	print_target(stream, document);
	fprintf(stream, ", in user%s mode",
		json_is_true(json_object_get(document, "kernel")) ? " and kernel" : "");
	if (runs > 1)
		fprintf(stream, ", as the mean of %.0f runs", runs);
	fputs(":\n\n", stream);
	print_stat_interval(stream, document);

	fprintf(stream, "%.6f s elapsed", seconds);
	if (runs > 1)
		fprintf(stream, " (stddev %.2f%%)",
			100 * number_in(document, "seconds_stddev") / seconds);
	if (json_object_get(document, "user_seconds"))
		fprintf(stream, ", %.3f s user, %.3f s system", number_in(document, "user_seconds"),
			number_in(document, "system_seconds"));
	fputc('\n', stream);
}

void print_stat_notes(FILE *stream, const json_t *notes, size_t first)
{
	for (size_t i = first; i < json_array_size(notes); i++) {
		set_style(stream, STYLE_DOUBTFUL);
		fprintf(stream, "%s: ", program_invocation_short_name);
		print_text(stream, json_string_value(json_array_get(notes, i)));
		set_style(stream, STYLE_PLAIN);
		fputc('\n', stream);
	}
}
