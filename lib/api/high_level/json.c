// SPDX-License-Identifier: BSD-3-Clause
/*
 * The JSON writer for the region report. It runs beside the measured program for every region, so
 * integers and plain text avoid printf(), which would cost several times as much as the region.
 */
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"
#include "base/printable.h"
#include "json.h"

/* Room for any integer with its sign, quotes and a colon, or for one escaped character. */
#define ITEM_SIZE 32
#define INDENT 2

static void flush(struct json *json)
{
	for (size_t done = 0; done < json->used && !json->error;) {
		ssize_t length = json->write(json->fd, json->buffer + done, json->used - done);

		if (length >= 0)
			done += length;
		else if (errno != EINTR)
			json->error = errno;
	}
	json->used = 0;
}

/* Returns the end of the buffer's text, with at least ITEM_SIZE free bytes after it. */
static force_inline char *make_room(struct json *json)
{
	if (unlikely(json->used > JSON_BUFFER_SIZE - ITEM_SIZE))
		flush(json);
	return json->buffer + json->used;
}

static force_inline void put_char(struct json *json, char character)
{
	*make_room(json) = character;
	json->used++;
}

/*
 * Write the character at @text, and return its length there. Also escapes the control characters
 * that JSON allows, because PAPI_REPORT prints the report on a terminal.
 */
static int put_special(struct json *json, const char *text)
{
	char *end = make_room(json);
	uint32_t character;
	int length = papi_utf8_decode(text, &character);

	if (!length)
		json->used += snprintf(end, ITEM_SIZE, "\\\\x%02x", (unsigned char)*text);
	else if (*text == '"' || *text == '\\')
		json->used += snprintf(end, ITEM_SIZE, "\\%c", *text);
	else if (papi_is_control(character))
		json->used += snprintf(end, ITEM_SIZE, "\\u%04x", character);
	else
		json->used = (char *)mempcpy(end, text, length) - json->buffer;
	return length ?: 1;
}

static void put_string(struct json *json, const char *text)
{
	static const bool is_plain[256] = { [' ' ... '!'] = 1,
					    ['#' ... '['] = 1,
					    [']' ... '~'] = 1 };

	put_char(json, '"');
	while (*text) {
		char *end = make_room(json);
		int length = 0;

		for (; length < ITEM_SIZE && is_plain[(unsigned char)text[length]]; length++)
			end[length] = text[length];
		json->used += length;
		text += length ?: put_special(json, text);
	}
	put_char(json, '"');
}

static void put_digits(struct json *json, bool is_negative, unsigned long long magnitude)
{
	/* The text ends at the middle, so that a copy of a constant size stays inside the array. */
	char text[2 * ITEM_SIZE] = "", *start = text + ITEM_SIZE;

	*--start = '"';
	do {
		*--start = (char)('0' + magnitude % 10);
	} while (magnitude /= 10);
	if (is_negative)
		*--start = '-';
	*--start = '"';
	memcpy(make_room(json), start, ITEM_SIZE);
	json->used += text + ITEM_SIZE - start;
}

static force_inline void new_line(struct json *json)
{
	if (json->layout == JSON_ONE_LINE)
		return;
	put_char(json, '\n');
	/* The report is never so deep that its indentation passes ITEM_SIZE. */
	memset(make_room(json), ' ', ITEM_SIZE);
	json->used += (size_t)INDENT * json->depth;
}

static force_inline void begin_member(struct json *json)
{
	if (json->has_members)
		put_char(json, ',');
	json->has_members = true;
	new_line(json);
}

static void put_key(struct json *json, const char *key)
{
	begin_member(json);
	put_string(json, key);
	put_char(json, ':');
}

static void put_numbered_key(struct json *json, unsigned long long key)
{
	begin_member(json);
	put_digits(json, false, key);
	put_char(json, ':');
}

static void begin_object(struct json *json)
{
	put_char(json, '{');
	json->depth++;
	json->has_members = false;
}

void papi_json_begin(struct json *json, int fd, write_fn *write, enum json_layout layout)
{
	json->fd = fd;
	json->write = write;
	json->layout = layout;
	json->depth = json->error = 0;
	json->used = 0;
	begin_object(json);
}

int papi_json_end(struct json *json)
{
	papi_json_close(json);
	put_char(json, '\n');
	flush(json);
	errno = json->error;
	return errno ? -1 : 0;
}

void papi_json_open(struct json *json, const char *key)
{
	put_key(json, key);
	begin_object(json);
}

void papi_json_open_numbered(struct json *json, unsigned long long key)
{
	put_numbered_key(json, key);
	begin_object(json);
}

void papi_json_close(struct json *json)
{
	json->depth--;
	if (json->has_members)
		new_line(json);
	put_char(json, '}');
	json->has_members = true;
}

void papi_json_text(struct json *json, const char *key, const char *text)
{
	put_key(json, key);
	put_string(json, text);
}

void papi_json_integer(struct json *json, const char *key, long long value)
{
	put_key(json, key);
	put_digits(json, value < 0,
		   value < 0 ? -(unsigned long long)value : (unsigned long long)value);
}

void papi_json_numbered_integer(struct json *json, unsigned long long key, unsigned long long value)
{
	put_numbered_key(json, key);
	put_digits(json, false, value);
}

void papi_json_unsigned(struct json *json, const char *key, unsigned long long value)
{
	put_key(json, key);
	put_digits(json, false, value);
}

void papi_json_rounded(struct json *json, const char *key, double value)
{
	char text[DBL_MAX_10_EXP + ITEM_SIZE];

	snprintf(text, sizeof(text), "%.0f", value);
	papi_json_text(json, key, text);
}

void papi_json_double(struct json *json, const char *key, double value)
{
	char text[2 * ITEM_SIZE], *point, *fraction;

	snprintf(text, sizeof(text), "%.17g", value);
	/* The program's locale may have another decimal point, of one or more bytes. */
	point = text + strspn(text, "-0123456789");
	if (*point && *point != 'e') {
		fraction = point + strcspn(point, "0123456789");
		*point = '.';
		memmove(point + 1, fraction, strlen(fraction) + 1);
	}
	papi_json_text(json, key, text);
}
