// SPDX-License-Identifier: BSD-3-Clause
/* The JSON writer for the region report. */
#include <stdarg.h>

#include "json.h"
#include "base/printable.h"

/*
 * Also escapes the control characters that JSON allows, because PAPI_REPORT prints the report on a
 * terminal.
 */
static void put_string(FILE *file, const char *text)
{
	putc_unlocked('"', file);
	while (*text) {
		uint32_t character = (unsigned char)*text;
		int length = character < 0x80 ? 1 : papi_utf8_decode(text, &character);

		if (!length)
			fprintf(file, "\\\\x%02x", (unsigned char)*text);
		else if (*text == '"' || *text == '\\')
			fprintf(file, "\\%c", *text);
		else if (papi_is_control(character))
			fprintf(file, "\\u%04x", character);
		else if (length == 1)
			putc_unlocked(*text, file);
		else
			fwrite(text, length, 1, file);
		text += length ?: 1;
	}
	putc_unlocked('"', file);
}

static void new_line(const struct json *json)
{
	putc_unlocked('\n', json->file);
	for (int i = 0; i < 2 * json->depth; i++)
		putc_unlocked(' ', json->file);
}

static void put_key(struct json *json, const char *key)
{
	if (json->has_members)
		putc_unlocked(',', json->file);
	json->has_members = true;
	new_line(json);
	put_string(json->file, key);
	putc_unlocked(':', json->file);
}

void papi_json_open(struct json *json, const char *key)
{
	if (key)
		put_key(json, key);
	putc_unlocked('{', json->file);
	json->depth++;
	json->has_members = false;
}

void papi_json_open_numbered(struct json *json, unsigned long key)
{
	char text[24];

	snprintf(text, sizeof(text), "%lu", key);
	papi_json_open(json, text);
}

void papi_json_close(struct json *json)
{
	json->depth--;
	if (json->has_members)
		new_line(json);
	fputs(json->depth ? "}" : "}\n", json->file);
	json->has_members = true;
}

void papi_json_text(struct json *json, const char *key, const char *text)
{
	put_key(json, key);
	put_string(json->file, text);
}

void papi_json_number(struct json *json, const char *key, const char *format, ...)
{
	va_list arguments;

	put_key(json, key);
	putc_unlocked('"', json->file);
	va_start(arguments, format);
	vfprintf(json->file, format, arguments);
	va_end(arguments);
	putc_unlocked('"', json->file);
}
