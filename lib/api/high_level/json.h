/* SPDX-License-Identifier: BSD-3-Clause */
/* A JSON writer for what the report needs: objects whose members are objects or strings. */
#ifndef PAPI_API_HIGH_LEVEL_JSON_H
#define PAPI_API_HIGH_LEVEL_JSON_H

#include <stdbool.h>
#include <stdio.h>

/* The caller holds flockfile() on @file, and checks the file for errors at the end. */
struct json {
	FILE *file;
	int depth;
	bool has_members; /* the innermost open object has a member, so the next needs a comma */
};

/* Begin an object. @key is NULL for the outermost object. */
void papi_json_open(struct json *json, const char *key);
void papi_json_open_numbered(struct json *json, unsigned long key);
void papi_json_close(struct json *json);

/* A byte that is not part of valid UTF-8 becomes the four characters \xNN. */
void papi_json_text(struct json *json, const char *key, const char *text);

/* Write a number as a JSON string, as upstream's format does. The text is not escaped. */
void papi_json_number(struct json *json, const char *key, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
