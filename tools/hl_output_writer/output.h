/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Printing the result, both to a file and to standard output. The result is printed one region or
 * rank at a time, because the JSON of a whole large run would not fit in memory.
 */
#ifndef PAPI_WRITER_OUTPUT_H
#define PAPI_WRITER_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file;
	const char *newline; /* starts a line at the indentation of the members */
	bool has_members;
};

/* Print @text, the fixed JSON around the members, as it is. */
void print_frame(struct output *out, const char *text);
/* Print one member of the object that print_frame() has opened, and release @value. */
void print_member(struct output *out, const char *key, json_t *value);

/* Returns the whole @number as a JSON integer, or as a real if it needs more than 63 bits. */
json_t *integer_value(long double number);
/* Returns @number as a JSON number, or "n/a" if it is not finite. */
json_t *real_value(double number);

#endif
