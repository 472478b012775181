// SPDX-License-Identifier: BSD-3-Clause
/* Printing JSON results, as an aligned text table or as JSON. */
#include <math.h>

#include "document.h"
#include "table.h"
#include "terminal.h"

#define JSON_VERSION 1
#define JSON_DIGITS JSON_REAL_PRECISION(12)
/* A wider cell does not widen its column; it only shifts the rest of its own row. */
#define MAX_COLUMN_WIDTH 64

char *format_count(char text[COUNT_TEXT_SIZE], long long count)
{
	char digits[24], *end = text;
	int length = sprintf(digits, "%lld", count);

	for (int i = 0; i < length; i++) {
		if (i > (count < 0) && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	*end = '\0';
	return text;
}

static char *format_scalar(const json_t *value, enum column_kind kind)
{
	double number = json_number_value(value);
	char count[COUNT_TEXT_SIZE];

	if (json_is_string(value))
		return format_text("%s", json_string_value(value));
	if (json_is_boolean(value))
		return format_text("%s", json_is_true(value) ? "yes" : "no");
	if (!json_is_number(value))
		return format_text("-");
	if (kind == COLUMN_PERCENT)
		return format_text("%.1f%%", 100 * number);
	if (json_is_integer(value) && kind == COLUMN_COUNT)
		return format_text("%s", format_count(count, json_integer_value(value)));
	if (json_is_integer(value))
		return format_text("%lld", json_integer_value(value));
	if (kind == COLUMN_COUNT && fabs(number) < 1e18)
		return format_text("%s", format_count(count, llround(number)));
	if (number != 0 && (fabs(number) < 0.1 || fabs(number) >= 1e18))
		return format_text("%.3g", number);
	return format_text("%.2f", number);
}

char *format_cell(const struct column *column, const json_t *row)
{
	const json_t *value = json_object_get(row, column->key);
	char *text;

	if (!row)
		return format_text("%s", column->heading);
	if (!json_is_array(value))
		return format_scalar(value, column->kind);
	text = format_text("%s", "");
	for (size_t i = 0; i < json_array_size(value); i++) {
		char *item = format_scalar(json_array_get(value, i), column->kind);
		char *longer = format_text("%s%s%s", text, i ? " " : "", item);

		free(item);
		free(text);
		text = longer;
	}
	return text;
}

int measure_column(const struct column *column, const json_t *rows, int limit)
{
	int widest = text_width(column->heading);

	for (size_t i = 0; i < json_array_size(rows); i++) {
		char *text = format_cell(column, json_array_get(rows, i));
		int width = text_width(text);

		if (width > widest && width <= limit)
			widest = width;
		free(text);
	}
	return widest;
}

static void print_row(FILE *stream, const struct column *columns, const int *widths,
		      const json_t *row)
{
	int blanks = 0;

	for (int i = 0; columns[i].key; i++) {
		char *text = format_cell(&columns[i], row);
		int width = text_width(text), spare = width < widths[i] ? widths[i] - width : 0;

		if (columns[i].kind != COLUMN_TEXT) {
			blanks += spare;
			spare = 0;
		}
		/* Padding is printed only when text follows, so that no line ends in blanks. */
		if (*text) {
			fprintf(stream, "%*s", blanks, "");
			blanks = 0;
		}
		print_text(stream, text);
		blanks += spare + 2;
		free(text);
	}
	fputc('\n', stream);
}

void print_table(FILE *stream, const struct column *columns, const json_t *rows)
{
	int nr_columns = 0, *widths;

	while (columns[nr_columns].key)
		nr_columns++;
	widths = allocate(nr_columns, sizeof(*widths));
	for (int i = 0; i < nr_columns; i++)
		widths[i] = measure_column(&columns[i], rows, MAX_COLUMN_WIDTH);

	set_style(stream, STYLE_BOLD);
	print_row(stream, columns, widths, NULL);
	set_style(stream, STYLE_PLAIN);
	for (size_t i = 0; i < json_array_size(rows); i++)
		print_row(stream, columns, widths, json_array_get(rows, i));
	free(widths);
}

static void print_versioned(FILE *stream, json_t *document, size_t layout)
{
	json_t *versioned = json_pack("{si}", "version", JSON_VERSION);

	json_object_update(versioned, document);
	dump_json(stream, versioned, layout | JSON_DIGITS);
	fputc('\n', stream);
	json_decref(versioned);
}

void print_json(FILE *stream, json_t *document)
{
	print_versioned(stream, document, JSON_INDENT(2));
}

void print_json_line(FILE *stream, json_t *document)
{
	print_versioned(stream, document, 0);
}

struct json_list begin_json_list(FILE *stream, json_t *document, const char *key)
{
	const char *name;
	json_t *value;

	fprintf(stream, "{\n  \"version\": %d,\n", JSON_VERSION);
	json_object_foreach(document, name, value) {
		fprintf(stream, "  \"%s\": ", name);
		dump_json(stream, value, JSON_ENCODE_ANY | JSON_DIGITS);
		fputs(",\n", stream);
	}
	fprintf(stream, "  \"%s\": [", key);
	return (struct json_list){ .stream = stream };
}

void print_json_item(struct json_list *list, const json_t *item)
{
	char *text = json_dumps(item, JSON_DIGITS);

	fputs(list->has_items ? ",\n    " : "\n    ", list->stream);
	print_json_text(list->stream, text, strlen(text));
	list->has_items = true;
	free(text);
}

void end_json_list(const struct json_list *list)
{
	fputs("\n  ]\n}\n", list->stream);
}

json_t *json_number(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}
