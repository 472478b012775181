/* SPDX-License-Identifier: BSD-3-Clause */
/* The JSON documents in which the tools keep their results. */
#ifndef PAPI_TOOLS_DOCUMENT_H
#define PAPI_TOOLS_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

/* From now on jansson exits when memory runs out, where it would drop a result unseen. */
void init_documents(void);

/* A new JSON string, with U+FFFD for bad UTF-8; null for NULL. */
json_t *json_text(const char *text);

/* As json_dumpf(), but also safe to show on a terminal: see print_json_text(). */
void dump_json(FILE *stream, const json_t *json, size_t flags);

/* These give 0 or NULL if @object has nothing of that type under @key. */
double number_in(const json_t *object, const char *key);
json_int_t integer_in(const json_t *object, const char *key);
const char *text_in(const json_t *object, const char *key);

#endif
