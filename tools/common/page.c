// SPDX-License-Identifier: BSD-3-Clause
/* Writing a self-contained HTML page: headings, tiles, tables and bar charts. */
#include "document.h"
#include "embedded_file.h"
#include "page.h"
#include "replace.h"

#define MAX_INDENT 16
/* The Content-Security-Policy: even a name that escaped quoting could not run or fetch anything. */
#define POLICY "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

/* The build makes this from page.css. */
extern const struct embedded_file page_style[];

static void print_element(FILE *page, const char *tag, const char *class, const char *text)
{
	if (!text)
		return;
	fprintf(page, "<%s", tag);
	if (class)
		fprintf(page, " class=\"%s\"", class);
	fputc('>', page);
	print_markup(page, text);
	fprintf(page, "</%s>", tag);
}

static void print_value(FILE *page, const char *tag, const char *class, const struct column *column,
			const json_t *row)
{
	char *text = format_cell(column, row);

	print_element(page, tag, class, text);
	free(text);
}

/* Print a cell that the style sheet may truncate. Its tooltip has the full text. */
static void print_name(FILE *page, const struct column *column, const json_t *row)
{
	char *text = format_cell(column, row);

	fputs("<span class=\"name\" title=\"", page);
	print_markup(page, text);
	fputs("\">", page);
	print_markup(page, text);
	fputs("</span>", page);
	free(text);
}

/* The script of the open page, or NULL, and the random nonce that lets only this script run. */
static struct {
	const char *text;
	char nonce[2 * sizeof(unsigned long long[2]) + 1];
} script;

FILE *open_page(const char *path, const char *title, const char *subtitle)
{
	return open_page_with_script(path, title, subtitle, NULL);
}

FILE *open_page_with_script(const char *path, const char *title, const char *subtitle,
			    const char *script_text)
{
	FILE *page = start_replacing(path);
	unsigned long long random[2];

	script.text = script_text;
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY,
	      page);
	if (script.text) {
		if (getentropy(random, sizeof(random)))
			err(EXIT_FAILURE, "cannot write %s", path);
		sprintf(script.nonce, "%016llx%016llx", random[0], random[1]);
		fprintf(page, "; script-src 'nonce-%s'", script.nonce);
	}
	fputs("\"/>\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n",
	      page);
	print_element(page, "title", NULL, title);
	fprintf(page, "\n<style>\n%s</style>\n</head>\n<body>\n<section class=\"top\">\n",
		page_style->text);
	print_element(page, "h1", NULL, title);
	print_element(page, "p", "explanation", subtitle);
	fputc('\n', page);
	return page;
}

void close_page(FILE *page)
{
	fputs("</section>\n<footer>Made by kpapi " KPAPI_VERSION "</footer>\n", page);
	/* The CDATA section keeps the page well-formed XML. */
	if (script.text)
		fprintf(page, "<script nonce=\"%s\">//<![CDATA[\n%s//]]></script>\n", script.nonce,
			script.text);
	fputs("</body>\n</html>\n", page);
	finish_replacing(page);
}

void page_section(FILE *page, const char *heading, const char *explanation)
{
	fputs("</section>\n<section class=\"card\">\n", page);
	print_element(page, "h2", NULL, heading);
	print_element(page, "p", "explanation", explanation);
	fputc('\n', page);
}

void page_warning(FILE *page, const char *text)
{
	print_element(page, "p", "warning", text);
	fputc('\n', page);
}

void page_tiles(FILE *page, const struct column *columns, const json_t *object)
{
	fputs("<dl class=\"tiles\">\n", page);
	for (const struct column *column = columns; column->key; column++) {
		if (!json_object_get(object, column->key))
			continue;
		fputs("<div>", page);
		print_element(page, "dt", NULL, column->heading);
		print_value(page, "dd", NULL, column, object);
		fputs("</div>\n", page);
	}
	fputs("</dl>\n", page);
}

static double largest_value(const json_t *rows, const char *key)
{
	double largest = 0;

	for (size_t i = 0; i < json_array_size(rows); i++)
		if (number_in(json_array_get(rows, i), key) > largest)
			largest = number_in(json_array_get(rows, i), key);
	return largest;
}

static void print_bar(FILE *page, double value, double full)
{
	fprintf(page, "<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>",
		value > 0 ? 100 * value / full : 0);
}

static void print_cell(FILE *page, const struct column *column, const json_t *row, json_int_t depth)
{
	if (column->kind != COLUMN_TEXT) {
		print_value(page, "td", "number", column, row);
		return;
	}
	if (depth > 0)
		fprintf(page, "<td style=\"--depth:%lld\">",
			depth < MAX_INDENT ? depth : MAX_INDENT);
	else
		fputs("<td>", page);
	print_name(page, column, row);
	fputs("</td>", page);
}

void page_table(FILE *page, const struct column *columns, const json_t *rows, const char *bar_key)
{
	double full = bar_key ? largest_value(rows, bar_key) : 0;

	fputs("<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>", page);
	for (const struct column *column = columns; column->key; column++) {
		print_value(page, "th", column->kind == COLUMN_TEXT ? NULL : "number", column,
			    NULL);
		if (bar_key && !strcmp(column->key, bar_key))
			fputs("<td></td>", page);
	}
	fputs("</tr></thead>\n<tbody>\n", page);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		json_int_t depth = integer_in(row, "depth");

		fputs("<tr>", page);
		for (const struct column *column = columns; column->key; column++) {
			print_cell(page, column, row, column == columns ? depth : 0);
			if (!bar_key || strcmp(column->key, bar_key) != 0)
				continue;
			fputs("<td class=\"bars\">", page);
			print_bar(page, number_in(row, bar_key), full);
			fputs("</td>", page);
		}
		fputs("</tr>\n", page);
	}
	fputs("</tbody>\n</table></div>\n", page);
}

void page_bar_chart(FILE *page, const struct column *columns, const json_t *rows)
{
	double full = largest_value(rows, columns[1].key);

	fputs("<div class=\"chart\">\n", page);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		print_name(page, &columns[0], row);
		print_bar(page, number_in(row, columns[1].key), full);
		fputs("<span class=\"figures\">", page);
		for (const struct column *column = &columns[1]; column->key; column++)
			print_value(page, column == &columns[1] ? "b" : "span", NULL, column, row);
		fputs("</span>\n", page);
	}
	fputs("</div>\n", page);
}
