// SPDX-License-Identifier: BSD-3-Clause
#include "bottleneck.h"

#include <math.h>

#include "document.h"
#include "metric.h"
#include "paragraph.h"
#include "table.h"

#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

bool is_in_tree(const json_t *row)
{
	return *(text_in(row, "advice") ?: "");
}

/* Returns the position of the parent of row @index, which comes before it, or -1. */
static int parent_of(const json_t *rows, int index)
{
	const json_t *parent = json_object_get(json_array_get(rows, index), "parent");

	while (--index >= 0 &&
	       !json_equal(parent, json_object_get(json_array_get(rows, index), "name")))
		;
	return index;
}

static json_t *describe_bottleneck(const json_t *rows, int index)
{
	const json_t *row = json_array_get(rows, index);
	json_t *path = json_array();

	for (int at = index; at >= 0; at = parent_of(rows, at))
		json_array_insert(path, 0, json_object_get(json_array_get(rows, at), "name"));
	return json_pack("{sO so sO sb sO sO*}", "name", json_object_get(row, "name"), "path", path,
			 "value", json_object_get(row, "value"), "exact",
			 json_is_true(json_object_get(row, "exact")), "advice",
			 json_object_get(row, "advice"), "sample", json_object_get(row, "sample"));
}

json_t *find_bottleneck(const json_t *rows)
{
	int count = (int)json_array_size(rows), found;
	PAPIX_metric_t *metrics = allocate(count + 1, sizeof(*metrics));
	const PAPIX_metric_t **pointers = allocate(count + 1, sizeof(PAPIX_metric_t *));
	double *values = allocate(count + 1, sizeof(*values));

	for (int i = 0; i < count; i++) {
		const json_t *row = json_array_get(rows, i);

		metrics[i] = metric_of_row(row);
		pointers[i] = &metrics[i];
		values[i] = json_is_number(json_object_get(row, "value")) ?
				    number_in(row, "value") :
				    NAN;
	}
	found = PAPIX_find_bottleneck(pointers, values, count);
	free(values);
	free(pointers);
	free(metrics);
	return found < 0 ? NULL : describe_bottleneck(rows, found);
}

/* Backwards, because the parents are found by their names, which get indented here. */
void draw_tree(json_t *rows, const json_t *bottleneck)
{
	for (int i = (int)json_array_size(rows) - 1; i >= 0; i--) {
		json_t *row = json_array_get(rows, i);
		int depth = 0;

		if (is_in_tree(row) && json_is_number(json_object_get(row, "value")))
			json_object_set_new(row, "value",
					    json_sprintf(SHARE_FORMAT, number_in(row, "value")));
		if (json_equal(json_object_get(row, "name"), json_object_get(bottleneck, "name")))
			json_array_append_new(json_object_get(row, "remarks"),
					      json_string(" <== bottleneck"));
		for (int at = parent_of(rows, i); at >= 0; at = parent_of(rows, at))
			depth++;
		if (!depth)
			continue;
		json_object_set_new(row, "depth", json_integer(depth));
		json_object_set_new(row, "name",
				    json_sprintf("%*s%s", 2 * depth, "", text_in(row, "name")));
	}
}

static FILE *open_text(char **text, size_t *size)
{
	FILE *stream = open_memstream(text, size);

	if (!stream)
		err(EXIT_FAILURE, "no memory");
	return stream;
}

static void close_text(FILE *stream)
{
	if (fclose(stream))
		err(EXIT_FAILURE, "no memory");
}

char *name_bottleneck(const json_t *bottleneck)
{
	const json_t *name;
	size_t size, i;
	char *text;
	FILE *stream = open_text(&text, &size);

	json_array_foreach(json_object_get(bottleneck, "path"), i, name)
		fprintf(stream, "%s%s", i ? " > " : "", json_string_value(name) ?: "");
	close_text(stream);
	return text;
}

/* Users will paste the command into a shell. */
static void put_word(FILE *stream, const char *word)
{
	bool is_safe = *word && !word[strspn(word, SHELL_SAFE)];

	fputs(is_safe ? " " : " '", stream);
	for (; *word; word++)
		fputs(*word == '\'' ? "'\\''" : (char[]){ *word, '\0' }, stream);
	fputs(is_safe ? "" : "'", stream);
}

/* Returns a new string, or NULL if no event is known that would show the place. */
static char *suggest_command(const json_t *bottleneck, const json_t *operands)
{
	const json_t *word;
	size_t size, i;
	FILE *stream;
	char *text;

	if (!text_in(bottleneck, "sample"))
		return NULL;
	stream = open_text(&text, &size);
	fputs("papi record -e", stream);
	put_word(stream, text_in(bottleneck, "sample"));
	json_array_foreach(operands, i, word)
		put_word(stream, json_string_value(word) ?: "");
	close_text(stream);
	return text;
}

static char *state_bottleneck(const json_t *bottleneck)
{
	char *name = name_bottleneck(bottleneck);
	char *text = format_text(
		"The bottleneck is %s, with %s%.1f%%.", name,
		json_is_true(json_object_get(bottleneck, "exact")) ? "" : "an estimated ",
		number_in(bottleneck, "value"));

	free(name);
	return text;
}

void print_bottleneck(FILE *stream, const json_t *bottleneck, const json_t *operands)
{
	char *statement = state_bottleneck(bottleneck);
	char *command = suggest_command(bottleneck, operands);

	print_paragraph(stream, 0, statement);
	print_paragraph(stream, 0, text_in(bottleneck, "advice") ?: "");
	if (command) {
		fputs("To find the place: ", stream);
		print_text(stream, command);
		fputc('\n', stream);
	}
	free(command);
	free(statement);
}

void page_bottleneck(FILE *page, const json_t *bottleneck, const json_t *operands)
{
	char *statement = state_bottleneck(bottleneck);
	char *command = suggest_command(bottleneck, operands);

	fputs("<p><strong>", page);
	print_markup(page, statement);
	fputs("</strong> ", page);
	print_markup(page, text_in(bottleneck, "advice") ?: "");
	if (command) {
		fputs("<br/>To find the place: <code>", page);
		print_markup(page, command);
		fputs("</code>", page);
	}
	fputs("</p>\n", page);
	free(command);
	free(statement);
}
