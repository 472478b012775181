// SPDX-License-Identifier: BSD-3-Clause
/* Escaping untrusted text for terminals, JSON, CSV and HTML. */
#include <errno.h>
#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "allocate.h"
#include "base/printable.h"
#include "text.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NOT_UTF8 UINT32_MAX

/* Decode the character at *@text and advance past it. An invalid byte gives NOT_UTF8. */
static uint32_t next_character(const char **text)
{
	uint32_t character = (unsigned char)**text;
	int length = character < 0x80 ? 1 : papi_utf8_decode(*text, &character);

	*text += length ?: 1;
	return length ? character : NOT_UTF8;
}

/*
 * False for control characters, line separators, changes of writing direction, the characters that
 * XML forbids, and NOT_UTF8.
 */
static bool is_harmless(uint32_t character)
{
	return !papi_is_control(character) && character != 0xfffe && character != 0xffff &&
	       character != NOT_UTF8;
}

void print_text(FILE *stream, const char *text)
{
	for (const char *from = text; *text; from = text) {
		if (is_harmless(next_character(&text)))
			fwrite(from, 1, text - from, stream);
		else
			fputc('?', stream);
	}
}

size_t replace_controls(char *text, size_t length)
{
	char *end = text;

	for (const char *next = text, *from = text; next < text + length; from = next) {
		uint32_t character = next_character(&next);

		if (is_harmless(character) || character == '\n' || character == '\t') {
			while (from < next)
				*end++ = *from++;
		} else {
			*end++ = '?';
		}
	}
	return end - text;
}

void print_json_text(FILE *stream, const char *json, size_t size)
{
	const char *end = json + size, *unwritten = json;

	for (const char *from = json; json < end; from = json) {
		uint32_t character = next_character(&json);

		/* Keep newlines and other C0 controls: jansson has escaped those in strings. */
		if (character < ' ' || is_harmless(character))
			continue;
		fwrite(unwritten, 1, from - unwritten, stream);
		fprintf(stream, "\\u%04X", character);
		unwritten = json;
	}
	fwrite(unwritten, 1, end - unwritten, stream);
}

void print_csv_cell(FILE *stream, const char *text, bool always_quote)
{
	char first = text[strspn(text, " \t")];
	bool is_formula = first && strchr("=+-@", first);
	bool is_quoted = *text && (always_quote || is_formula || strpbrk(text, ",;\""));

	if (is_quoted)
		fputs(is_formula ? "\"'" : "\"", stream);
	for (const char *from = text; *text; from = text) {
		if (!is_harmless(next_character(&text)))
			fputc('?', stream);
		else if (*from == '"')
			fputs("\"\"", stream);
		else
			fwrite(from, 1, text - from, stream);
	}
	if (is_quoted)
		fputc('"', stream);
}

void warn_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	fprintf(stderr, "%s: ", program_invocation_short_name);
	print_text(stderr, text);
	fputc('\n', stderr);
	free(text);
}

static int character_width(uint32_t character)
{
	static locale_t utf8;
	locale_t previous;
	int width;

	if (character < 0x80 || !is_harmless(character))
		return 1;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	width = wcwidth((wchar_t)character);
	uselocale(previous);
	return width < 0 ? 1 : width;
}

int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += character_width(next_character(&text));
	return width;
}

void print_markup(FILE *stream, const char *text)
{
	for (const char *from = text; *text; from = text) {
		if (!is_harmless(next_character(&text)))
			fputs(REPLACEMENT, stream);
		else if (strchr("<>&\"'", *from))
			fprintf(stream, "&#%d;", *from);
		else
			fwrite(from, 1, text - from, stream);
	}
}

char *as_valid_utf8(const char *text)
{
	char *valid, *end;

	end = valid = allocate(strlen(text) + 1, strlen(REPLACEMENT));
	for (const char *from = text; *text; from = text) {
		if (next_character(&text) == NOT_UTF8)
			end = stpcpy(end, REPLACEMENT);
		else
			end = mempcpy(end, from, text - from);
	}
	return valid;
}

size_t utf8_character_length(const char *text)
{
	uint32_t character;

	return papi_utf8_decode(text, &character);
}

size_t byte_order_mark_length(const char *text)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return strncmp(text, BYTE_ORDER_MARK, length) ? 0 : length;
}
