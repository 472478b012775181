/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An incremental JSON reader. The caller steps through the outer objects and arrays, and jansson
 * parses the values inside them one at a time. Parsing a whole report at once would take ten times
 * the file's size in memory.
 */
#ifndef PAPI_REGION_READER_SCANNER_H
#define PAPI_REGION_READER_SCANNER_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * To initialise, set @fd and @limit, and zero the rest. After an error, every scan_*() call fails.
 */
struct scanner {
	int fd;
	off_t limit; /* the file counts as ending at this offset */
	off_t offset; /* of the next byte to consume */
	char *error;
	char *window;
	size_t start, end, size; /* the unconsumed bytes are window[start] to window[end - 1] */
	size_t fed; /* how many bytes from @start on have been passed to jansson */
	long newlines;
	bool in_last_line; /* lines were passed over, so @newlines is not known */
	char previous; /* the last consumed byte that was not white space */
};

void free_scanner(struct scanner *scanner);
/* Store an error message with its line number, unless one is stored already. Returns false. */
bool scan_error(struct scanner *scanner, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Go on at @offset, where the last line starts, unless that has been consumed. */
void scan_last_line(struct scanner *scanner, off_t offset);
/* Whether exactly @text comes next, with no white space before it. */
bool scan_is_at(struct scanner *scanner, const char *text);
/* Skip white space, and return the next byte without consuming it, or EOF. */
int scan_peek(struct scanner *scanner);
/* Consume the byte @mark, or fail. */
bool scan_mark(struct scanner *scanner, char mark);
/*
 * Inside an object or array that ends with @closing: returns true if another item follows, after
 * consuming any comma. Otherwise consumes @closing and returns false.
 */
bool scan_item(struct scanner *scanner, char closing);
/*
 * Inside an object: consume the next key and its colon, and return the key, or NULL at the object's
 * end. *@key owns the string; set it to NULL before the first call.
 */
const char *scan_key(struct scanner *scanner, json_t **key);
json_t *scan_value(struct scanner *scanner);

/*
 * Read a string whose writer did not escape it. If the text @opening comes next, returns all bytes
 * between @opening and @closing as a JSON string, and also consumes the first byte of @closing, the
 * closing quote. Otherwise returns NULL.
 */
json_t *scan_unescaped(struct scanner *scanner, const char *opening, const char *closing);
/* As scan_key(), but unless @opening is NULL, first tries to read the key with scan_unescaped(). */
const char *scan_unescaped_key(struct scanner *scanner, json_t **key, const char *opening,
			       const char *closing);

#endif
