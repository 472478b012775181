/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Steps through the outer levels of a JSON file and has jansson parse what they
 * hold piece by piece. Parsed at once, a report takes ten times its size.
 */
#ifndef PAPI_REGION_READER_SCANNER_H
#define PAPI_REGION_READER_SCANNER_H

#include <jansson.h>
#include <stdbool.h>

/* Set @fd and zero the rest. After the first error, nothing more is found. */
struct scanner {
	int fd;
	char *error;
	char *window;
	size_t start, end, size;
	size_t lent; /* bytes after @start that jansson has seen */
	long newlines;
	char previous; /* the last byte that was consumed, blanks aside */
};

void free_scanner(struct scanner *scanner);
/* Note the first error, with its line. Returns false. */
bool scan_error(struct scanner *scanner, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The next byte that is not blank, or EOF. It stays. */
int scan_peek(struct scanner *scanner);
/* Consume the byte @mark, or fail. */
bool scan_mark(struct scanner *scanner, char mark);
/* Inside an object or array that ends with @closing: whether an item follows. */
bool scan_item(struct scanner *scanner, char closing);
/* Inside an object: replace *@key, which starts as NULL, with the next one, or with NULL. */
const char *scan_key(struct scanner *scanner, json_t **key);
json_t *scan_value(struct scanner *scanner);

/*
 * If exactly @opening comes next, all bytes from there to @closing as a string.
 * Its first byte, the closing quote, is consumed too. Else NULL.
 */
json_t *scan_unescaped(struct scanner *scanner, const char *opening, const char *closing);

#endif
