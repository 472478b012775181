/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading hand-written text files line by line, with comments and errors by line number. */
#ifndef PAPI_CAT_LINES_H
#define PAPI_CAT_LINES_H

#include <stdio.h>

struct lines {
	const char *path;
	FILE *file;
	char *buffer;
	size_t capacity;
	int number; /* of the line last read, from 1 */
};

/* open_lines() and next_line() exit on errors. */
void open_lines(struct lines *lines, const char *path);
/*
 * Returns the next line that is not empty once its "#" comment and surrounding blanks are removed.
 * At the end of the file, closes the file and returns NULL.
 */
char *next_line(struct lines *lines);
/* Print an error with the path and the current line number, and exit. */
void bad_line(const struct lines *lines, const char *format, ...)
	__attribute__((noreturn, format(printf, 2, 3)));

/* Strip white space from both ends of @text, in place. Returns the new start. */
char *trim(char *text);

#endif
