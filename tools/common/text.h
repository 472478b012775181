/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Escaping untrusted text. Names come from programs, files and other users, and may hold any bytes.
 * These functions keep a name from acting as a control sequence, markup or a formula.
 */
#ifndef PAPI_TOOLS_TEXT_H
#define PAPI_TOOLS_TEXT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Print @text for a terminal: control characters and invalid UTF-8 become '?'. */
void print_text(FILE *stream, const char *text);
/*
 * Make the replacements of print_text() in place, but keep newlines and tabs. @text has @length
 * bytes and then a NUL. Returns the new length, which is at most @length; the result is not
 * NUL-terminated.
 */
size_t replace_controls(char *text, size_t length);
/* As warnx(), with the message shown by print_text(). */
void warn_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Call warn_text(), and exit with a failure. */
#define exit_with_text(...) (warn_text(__VA_ARGS__), exit(EXIT_FAILURE))
/* Returns the number of terminal columns that print_text() would fill. */
int text_width(const char *text);

/* Print @text escaped for HTML or SVG, as the content of an element or a quoted attribute. */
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

/* Returns a copy of @text with U+FFFD in place of invalid UTF-8. The caller frees the copy. */
char *as_valid_utf8(const char *text);

/* Returns the length in bytes of the character at @text, or 0 if that is not valid UTF-8. */
size_t utf8_character_length(const char *text);

/* Returns the length of the UTF-8 byte-order mark at the start of @text, or 0 if there is none. */
size_t byte_order_mark_length(const char *text);

#endif
