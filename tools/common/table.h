/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A command builds its results once, as JSON, and prints either the JSON or a table made from the
 * JSON, so the two forms cannot disagree.
 */
#ifndef PAPI_TOOLS_TABLE_H
#define PAPI_TOOLS_TABLE_H

#include <jansson.h>
#include <stdio.h>

#include "text.h"
#include "tool.h"

#define OPTION_JSON LONG_ONLY(100)
/* clang-format off */
#define JSON_OPTION { OPTION_JSON, "json", NULL, "print JSON instead of a table" }
/* clang-format on */

/*
 * How a column formats its values. COLUMN_TEXT is aligned to the left, and the other kinds to the
 * right. In every kind, a string is printed as it is, and null as "-".
 */
enum column_kind {
	COLUMN_TEXT, /* the items of an array are separated by blanks */
	COLUMN_NUMBER, /* 1234567, or 1.23 */
	COLUMN_COUNT, /* 1,234,567 */
	COLUMN_PERCENT, /* 12.3% for 0.123 */
};

/* One column of a table. An array of columns ends with a zeroed entry. */
struct column {
	const char *key;
	const char *heading;
	enum column_kind kind;
};

/* @rows is an array of objects. Keys without a column are not shown. */
void print_table(FILE *stream, const struct column *columns, const json_t *rows);

/* Returns the width of the heading or widest cell of @column, ignoring cells wider than @limit. */
int measure_column(const struct column *column, const json_t *rows, int limit);

/* Returns the text of one cell, or the heading if @row is NULL. The caller frees the text. */
char *format_cell(const struct column *column, const json_t *row);

/*
 * Print the object @document, with a "version" key first. The version number is raised only when
 * the meaning of a key changes.
 */
void print_json(FILE *stream, json_t *document);
/* As print_json(), but on one line, for a stream of documents. */
void print_json_line(FILE *stream, json_t *document);

/*
 * As print_json(), for a document whose last member is an array too long to build in memory. Print
 * @document and begin the array @key, print each item, which gets a line, and end the array.
 */
struct json_list {
	FILE *stream;
	bool has_items;
};

struct json_list begin_json_list(FILE *stream, json_t *document, const char *key);
void print_json_item(struct json_list *list, const json_t *item);
void end_json_list(const struct json_list *list);

/* As json_real(), but gives null for infinity and NaN, which JSON cannot express. */
json_t *json_number(double value);

/* Write @count to @text with thousands separators, such as "1,234,567". Returns @text. */
#define COUNT_TEXT_SIZE 32
char *format_count(char text[COUNT_TEXT_SIZE], long long count);

#endif
