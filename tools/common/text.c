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
#include "text.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NOT_UTF8 UINT32_MAX

/* Decode the character at *@text and advance past it. An invalid byte gives NOT_UTF8. */
static uint32_t next_character(const char **text)
{
	static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
	uint32_t character = bytes[0] & 0x3f >> more;

	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return NOT_UTF8;
	for (int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return NOT_UTF8;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	if (character < least[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
		return NOT_UTF8;
	*text += more;
	return character;
}

/*
 * False for control characters, line separators, changes of writing direction, the characters that
 * XML forbids, and NOT_UTF8.
 */
static bool is_harmless(uint32_t character)
{
	return character >= ' ' && (character < 0x7f || character > 0x9f) &&
	       (character < 0x2028 || character > 0x202e) &&
	       (character < 0x2066 || character > 0x2069) && character != 0xfffe &&
	       character != 0xffff && character != NOT_UTF8;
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

size_t byte_order_mark_length(const char *text)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return strncmp(text, BYTE_ORDER_MARK, length) ? 0 : length;
}
