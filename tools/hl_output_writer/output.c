// SPDX-License-Identifier: BSD-3-Clause
/* Printing the result with jansson, in the layout of upstream's Python script. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "output.h"
#include "text.h"

/* With more than DBL_DIG digits, 0.1 would be printed as 0.10000000000000001. */
#define LAYOUT (JSON_ENCODE_ANY | JSON_INDENT(4) | JSON_REAL_PRECISION(DBL_DIG))

static void print_bytes(const struct output *out, const char *bytes, size_t size)
{
	print_json_text(out->file, bytes, size);
	print_json_text(stdout, bytes, size);
}

void print_frame(struct output *out, const char *text)
{
	print_bytes(out, text, strlen(text));
}

/* jansson's write callback. It shifts each line that jansson starts to the members' indentation. */
static int print_indented(const char *bytes, size_t size, void *data)
{
	struct output *out = data;
	const char *end = bytes + size;

	for (const char *newline; (newline = memchr(bytes, '\n', end - bytes));
	     bytes = newline + 1) {
		print_bytes(out, bytes, newline - bytes);
		print_frame(out, out->newline);
	}
	print_bytes(out, bytes, end - bytes);
	return 0;
}

void print_member(struct output *out, const char *key, json_t *value)
{
	json_t *name = json_string(key);

	print_frame(out, out->has_members ? "," : "");
	print_frame(out, out->newline);
	json_dump_callback(name, print_indented, out, LAYOUT);
	print_frame(out, ": ");
	json_dump_callback(value, print_indented, out, LAYOUT);
	out->has_members = true;
	json_decref(name);
	json_decref(value);
}

json_t *integer_value(long double number)
{
	return number >= LLONG_MIN && number < 0x1p63L ? json_integer(llroundl(number)) :
							 json_real((double)number);
}

json_t *real_value(double number)
{
	if (!isfinite(number))
		return json_string("n/a");
	/* A double holds such a count exactly, but DBL_DIG digits would not show all of it. */
	if (fabs(number) >= 1e15 && fabs(number) <= 0x1p53)
		return integer_value(number);
	return json_real(number);
}
