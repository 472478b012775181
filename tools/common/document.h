/* SPDX-License-Identifier: BSD-3-Clause */
/* The JSON documents in which the tools keep their results. */
#ifndef PAPI_TOOLS_DOCUMENT_H
#define PAPI_TOOLS_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

/*
 * Make jansson exit when memory runs out. By default its calls would fail, and a value would be
 * missing from the output without notice.
 */
void init_documents(void);

/* Returns a new JSON string, with U+FFFD in place of invalid UTF-8, or JSON null for NULL. */
json_t *json_text(const char *text);

/* As json_dumpf(), but also safe to show on a terminal: see print_json_text(). */
void dump_json(FILE *stream, const json_t *json, size_t flags);

/* Return the member @key of @object, or 0 or NULL if it is missing or has another type. */
double number_in(const json_t *object, const char *key);
json_int_t integer_in(const json_t *object, const char *key);
const char *text_in(const json_t *object, const char *key);

#endif
