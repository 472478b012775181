// SPDX-License-Identifier: BSD-3-Clause
/* An incremental JSON reader: a sliding window over the file, which feeds jansson. */
#include <errno.h>
#include <stdarg.h>

#include "scanner.h"
#include "text.h"
#include "tool.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define READ_SIZE 65536
#define CUT_SHORT "the file is cut short"

void free_scanner(struct scanner *scanner)
{
	free(scanner->window);
	free(scanner->error);
}

bool scan_error(struct scanner *scanner, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!scanner->error && scanner->in_last_line)
		scanner->error = format_text("last line: %s", text);
	if (!scanner->error)
		scanner->error = format_text("line %ld: %s", scanner->newlines + 1, text);
	return false;
}

static size_t available(const struct scanner *scanner)
{
	return scanner->end - scanner->start;
}

static void make_room(struct scanner *scanner)
{
	size_t kept = available(scanner);

	if (scanner->start)
		memmove(scanner->window, scanner->window + scanner->start, kept);
	scanner->start = 0;
	scanner->end = kept;
	if (scanner->size < kept + READ_SIZE) {
		scanner->size = 2 * (kept + READ_SIZE);
		scanner->window = reallocate(scanner->window, scanner->size, 1);
	}
}

/* Read until the window holds @count unconsumed bytes. Returns false at EOF or after an error. */
static bool fill(struct scanner *scanner, size_t count)
{
	while (!scanner->error && available(scanner) < count) {
		off_t next = scanner->offset + (off_t)available(scanner);
		off_t left = scanner->limit - next;
		ssize_t length;

		if (left <= 0)
			return false;
		make_room(scanner);
		length = pread(scanner->fd, scanner->window + scanner->end,
			       left < READ_SIZE ? left : READ_SIZE, next);
		if (length < 0)
			return scan_error(scanner, "%s", strerror(errno));
		if (!length)
			return false;
		scanner->end += length;
	}
	return !scanner->error;
}

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static void consume(struct scanner *scanner, size_t count)
{
	scanner->offset += (off_t)count;
	while (count--) {
		char byte = scanner->window[scanner->start++];

		scanner->newlines += byte == '\n';
		if (!is_blank(byte))
			scanner->previous = byte;
	}
}

static bool has_at(struct scanner *scanner, size_t offset, const char *text)
{
	return fill(scanner, offset + strlen(text)) &&
	       !memcmp(scanner->window + scanner->start + offset, text, strlen(text));
}

bool scan_is_at(struct scanner *scanner, const char *text)
{
	return has_at(scanner, 0, text);
}

void scan_last_line(struct scanner *scanner, off_t offset)
{
	if (offset <= scanner->offset)
		return;
	scanner->offset = offset;
	scanner->start = scanner->end = 0;
	scanner->in_last_line = true;
}

int scan_peek(struct scanner *scanner)
{
	/* Some editors begin a file with a byte-order mark. */
	if (!scanner->offset && scan_is_at(scanner, BYTE_ORDER_MARK))
		consume(scanner, strlen(BYTE_ORDER_MARK));
	for (; fill(scanner, 1); consume(scanner, 1)) {
		if (!is_blank(scanner->window[scanner->start]))
			return (unsigned char)scanner->window[scanner->start];
	}
	return EOF;
}

bool scan_mark(struct scanner *scanner, char mark)
{
	int next = scan_peek(scanner);

	if (next == EOF)
		return scan_error(scanner, CUT_SHORT);
	if (next != mark)
		return scan_error(scanner, "'%c' expected", mark);
	consume(scanner, 1);
	return true;
}

bool scan_item(struct scanner *scanner, char closing)
{
	if (scan_peek(scanner) == closing) {
		consume(scanner, 1);
		return false;
	}
	if (scanner->previous == '{' || scanner->previous == '[')
		return !scanner->error;
	return scan_mark(scanner, ',');
}

const char *scan_unescaped_key(struct scanner *scanner, json_t **key, const char *opening,
			       const char *closing)
{
	/* Looking for the object's end skips white space, which is a part of @opening. */
	bool is_first_unescaped =
		opening && scanner->previous == '{' && scan_is_at(scanner, opening);

	json_decref(*key);
	*key = NULL;
	if (!is_first_unescaped && !scan_item(scanner, '}'))
		return NULL;
	if (opening)
		*key = scan_unescaped(scanner, opening, closing);
	*key = *key ?: scan_value(scanner);
	if (*key && !json_is_string(*key))
		scan_error(scanner, "a key is not a string");
	if (*key && !scan_mark(scanner, ':')) {
		json_decref(*key);
		*key = NULL;
	}
	return json_string_value(*key);
}

const char *scan_key(struct scanner *scanner, json_t **key)
{
	return scan_unescaped_key(scanner, key, NULL, NULL);
}

/*
 * jansson's read callback. jansson reads ahead, so nothing is consumed here; scan_value() consumes
 * as many bytes as the value took.
 */
static size_t feed_jansson(void *buffer, size_t size, void *data)
{
	struct scanner *scanner = data;

	if (!fill(scanner, scanner->fed + 1))
		return 0;
	if (size > available(scanner) - scanner->fed)
		size = available(scanner) - scanner->fed;
	memcpy(buffer, scanner->window + scanner->start + scanner->fed, size);
	scanner->fed += size;
	return size;
}

json_t *scan_value(struct scanner *scanner)
{
	json_error_t error;
	json_t *value;

	scanner->fed = 0;
	value = json_load_callback(
		feed_jansson, scanner,
		JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
	if (error.position > 0 && (size_t)error.position <= scanner->fed)
		consume(scanner, error.position);
	if (!value)
		scan_error(scanner, "%s", fill(scanner, 1) ? error.text : CUT_SHORT);
	return value;
}

/*
 * Returns a JSON string of @bytes. As in libpapi's reports, a byte that is not valid UTF-8 becomes
 * the text "\xNN", so that different names stay different.
 */
static json_t *string_of_bytes(const char *bytes, size_t count)
{
	json_t *string = json_stringn(bytes, count);
	char *text, *end;

	if (string)
		return string;
	end = text = allocate(count + 1, strlen("\\xNN"));
	for (size_t at = 0, length; at < count; at += length) {
		/* The closing quote follows @bytes, so no character can reach past @count. */
		length = utf8_character_length(bytes + at);
		if (length) {
			end = mempcpy(end, bytes + at, length);
		} else {
			end += sprintf(end, "\\x%02x", (unsigned char)bytes[at]);
			length = 1;
		}
	}
	string = json_string(text);
	free(text);
	return string;
}

json_t *scan_unescaped(struct scanner *scanner, const char *opening, const char *closing)
{
	size_t from = strlen(opening), to = from;
	json_t *string;

	if (!has_at(scanner, 0, opening))
		return NULL;
	while (!has_at(scanner, to, closing)) {
		if (!fill(scanner, to + 1) || !scanner->window[scanner->start + to]) {
			scan_error(scanner, CUT_SHORT);
			return NULL;
		}
		to++;
	}
	string = string_of_bytes(scanner->window + scanner->start + from, to - from);
	consume(scanner, to + 1);
	return string;
}
