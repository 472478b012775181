/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A JSON writer for what the report needs: objects whose members are objects or strings.
 *
 * It writes to a descriptor, and uses neither a stdio stream nor malloc(). A signal handler waits
 * for the report, and may have interrupted a thread that holds the locks of those.
 */
#ifndef PAPI_API_HIGH_LEVEL_JSON_H
#define PAPI_API_HIGH_LEVEL_JSON_H

#include <stdbool.h>
#include <sys/types.h>

#define JSON_BUFFER_SIZE 65536

enum json_layout {
	JSON_INDENTED,
	JSON_ONE_LINE,
};

typedef ssize_t write_fn(int fd, const void *data, size_t size);

struct json {
	int fd;
	write_fn *write;
	enum json_layout layout;
	int depth;
	bool has_members; /* the innermost open object has a member, so the next needs a comma */
	int error; /* the errno of the first write that failed, or 0 */
	size_t used;
	char buffer[JSON_BUFFER_SIZE];
};

/* Begin a document, and its outermost object. */
void papi_json_begin(struct json *json, int fd, write_fn *write, enum json_layout layout);

/* End the outermost object and the line, and write what is left. Returns 0, or -1 with errno set. */
int papi_json_end(struct json *json);

void papi_json_open(struct json *json, const char *key);
void papi_json_open_numbered(struct json *json, unsigned long long key);
void papi_json_close(struct json *json);

/* A byte that is not part of valid UTF-8 becomes the four characters \xNN. */
void papi_json_text(struct json *json, const char *key, const char *text);

/* Numbers are written as JSON strings, as in upstream's format, whatever the program's locale. */
void papi_json_integer(struct json *json, const char *key, long long value);
void papi_json_numbered_integer(struct json *json, unsigned long long key,
				unsigned long long value);
void papi_json_unsigned(struct json *json, const char *key, unsigned long long value);
void papi_json_rounded(struct json *json, const char *key, double value);
void papi_json_double(struct json *json, const char *key, double value);

#endif
