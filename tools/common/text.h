/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Names come from programs, files and other users. These keep them text in
 * each kind of output, whatever bytes they hold.
 */
#ifndef PAPI_TOOLS_TEXT_H
#define PAPI_TOOLS_TEXT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* For a terminal: control characters and bad UTF-8 become '?'. */
void print_text(FILE *stream, const char *text);
/*
 * The same in place, but newlines and tabs stay. @text has @length bytes and then a NUL.
 * Returns the new length, which is no greater; the result has no NUL at its end.
 */
size_t replace_controls(char *text, size_t length);
/* As warnx(), with the message shown by print_text(). */
void warn_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, and then an exit with a failure. */
#define exit_with_text(...) (warn_text(__VA_ARGS__), exit(EXIT_FAILURE))
/* The columns that print_text() fills. */
int text_width(const char *text);

/* For HTML and SVG, as content or as a quoted attribute. */
void print_markup(FILE *stream, const char *text);

/*
 * Print a piece of serialized JSON, which is valid UTF-8, with \u escapes for the characters that
 * print_text() would replace. The values stay the same for any program that reads them.
 */
void print_json_text(FILE *stream, const char *json, size_t size);

/*
 * One CSV cell, without its comma. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe, and control characters become '?'. An empty cell is never quoted.
 */
void print_csv_cell(FILE *stream, const char *text, bool always_quote);

/* A new string, with U+FFFD for bad UTF-8. */
char *as_valid_utf8(const char *text);

/* Some editors start a file with one. 0 if @text does not. */
size_t byte_order_mark_length(const char *text);

#endif
