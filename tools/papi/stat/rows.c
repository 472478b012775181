// SPDX-License-Identifier: BSD-3-Clause
/* Printing the rows of papi stat --csv, and of papi report --csv for its results. */
#include <math.h>

#include "csv.h"
#include "document.h"
#include "rows.h"

#define NUMBER_SIZE 32

static const char *const more_columns[] = { "kind", "status", "cpu",	"socket",
					    "tid",  "time",   "stddev", "note" };

struct row_source {
	FILE *stream;
	const json_t *document, *part; /* @part is NULL for the rows of the whole */
	row_filter_fn *filter;
	void *data;
};

void print_stat_header(FILE *stream)
{
	print_csv_header(stream, more_columns, ARRAY_SIZE(more_columns));
}

static const char *format_member(char text[NUMBER_SIZE], const json_t *object, const char *key)
{
	if (!json_is_number(json_object_get(object, key)))
		return NULL;
	snprintf(text, NUMBER_SIZE, "%.12g", number_in(object, key));
	return text;
}

static long double value_of(const json_t *number)
{
	if (json_is_integer(number))
		return json_integer_value(number);
	return json_is_real(number) ? json_real_value(number) : NAN;
}

/* An interval is "running" too, but a whole one. */
static const char *status_of(const json_t *row, const json_t *document)
{
	if (json_object_get(row, "error"))
		return "error";
	if (json_is_true(json_object_get(row, "partial")))
		return "partial";
	if (json_is_false(json_object_get(row, "exact")))
		return "estimate";
	return json_is_true(json_object_get(document, "cut_short")) ? "cut short" : "exact";
}

static void print_row(const struct row_source *source, const char *kind, const json_t *row,
		      const json_t *value)
{
	const json_t *origin = json_object_get(source->document, "kpapi"), *part = source->part;
	char numbers[5][NUMBER_SIZE];
	const char *const more[] = {
		kind,
		value ? status_of(row, source->document) : NULL,
		format_member(numbers[0], part, "cpu"),
		format_member(numbers[1], part, "socket"),
		format_member(numbers[2], part, "tid"),
		format_member(numbers[3], source->document, "time"),
		format_member(numbers[4], row, "stddev"),
		text_in(row, "error"),
	};
	const struct csv_row cells = {
		.rank = integer_in(origin, "rank"),
		.thread = json_object_get(part, "thread") ? integer_in(part, "thread") : -1,
		.event = text_in(row, "name"),
		.value = value_of(value),
		.coverage = (double)value_of(json_object_get(row, "coverage")),
		.unit = text_in(row, "unit"),
		.host = text_in(origin, "host"),
	};

	print_csv_row(source->stream, &cells, more, ARRAY_SIZE(more));
}

static bool is_in_parts(const json_t *document, const char *table, const json_t *row)
{
	const json_t *part = json_array_get(json_object_get(document, "parts"), 0), *other;
	size_t i;

	json_array_foreach(json_object_get(part, table), i, other) {
		if (json_equal(json_object_get(other, "name"), json_object_get(row, "name")))
			return true;
	}
	return false;
}

static void print_wanted_row(const struct row_source *source, enum row_kind kind, const json_t *row,
			     const json_t *value)
{
	static const char *const names[] = {
		[ROW_EVENT] = "event", [ROW_METRIC] = "metric", [ROW_TIME] = "time"
	};

	if (value && (!source->filter || source->filter(source->data, row, kind)))
		print_row(source, names[kind], row, value);
}

static void print_table_rows(const struct row_source *source, enum row_kind kind)
{
	const char *table = kind == ROW_METRIC ? "metrics" : "events";
	const json_t *row;
	size_t i;

	json_array_foreach(json_object_get(source->part ?: source->document, table), i, row) {
		if (source->part || !is_in_parts(source->document, table, row))
			print_wanted_row(
				source, kind, row,
				json_object_get(row, kind == ROW_METRIC ? "value" : "count"));
	}
}

static void print_time_row(const struct row_source *source, const char *key, json_t *deviation)
{
	json_t *row = json_pack("{ss ss sO*}", "name", key, "unit", "s", "stddev", deviation);

	print_wanted_row(source, ROW_TIME, row, json_object_get(source->document, key));
	json_decref(row);
}

void print_stat_rows(FILE *stream, const json_t *document, row_filter_fn *filter, void *data)
{
	struct row_source source = { stream, document, NULL, filter, data };
	const json_t *parts = json_object_get(document, "parts");

	/* After the last part, json_array_get() gives NULL, which stands for the whole. */
	for (size_t i = 0; i <= json_array_size(parts); i++) {
		source.part = json_array_get(parts, i);
		print_table_rows(&source, ROW_EVENT);
		print_table_rows(&source, ROW_METRIC);
	}
	print_time_row(&source, "seconds", json_object_get(document, "seconds_stddev"));
	print_time_row(&source, "user_seconds", NULL);
	print_time_row(&source, "system_seconds", NULL);
}

void print_note_rows(FILE *stream, const json_t *document, size_t first)
{
	const struct row_source source = { .stream = stream, .document = document };
	const json_t *notes = json_object_get(document, "notes");

	for (size_t i = first; i < json_array_size(notes); i++) {
		json_t *row = json_pack("{sO}", "error", json_array_get(notes, i));

		print_row(&source, "note", row, NULL);
		json_decref(row);
	}
}
