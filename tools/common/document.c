// SPDX-License-Identifier: BSD-3-Clause
/* Helpers around jansson, for building, reading and printing JSON. */
#include <stdlib.h>

#include "allocate.h"
#include "document.h"
#include "text.h"

static void *allocate_json(size_t size)
{
	return reallocate(NULL, 1, size);
}

void init_documents(void)
{
	json_set_alloc_funcs(allocate_json, free);
}

json_t *json_text(const char *text)
{
	json_t *string;
	char *valid;

	if (!text)
		return json_null();
	valid = as_valid_utf8(text);
	string = json_string(valid);
	free(valid);
	return string;
}

/* jansson splits a string only at its escapes, so a piece never ends inside a UTF-8 character. */
static int print_json_piece(const char *bytes, size_t size, void *stream)
{
	print_json_text(stream, bytes, size);
	return 0;
}

void dump_json(FILE *stream, const json_t *json, size_t flags)
{
	json_dump_callback(json, print_json_piece, stream, flags);
}

double number_in(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

json_int_t integer_in(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

const char *text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}
