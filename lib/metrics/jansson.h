/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The few calls of the JSON library jansson that reading a metric file needs. libpapi is not linked
 * with jansson, since most programs never meet such a file. These declarations are the ABI of
 * libjansson.so.4, and tests/lib/unit/metric_files.c compares them with jansson's own header.
 */
#ifndef PAPI_METRICS_JANSSON_H
#define PAPI_METRICS_JANSSON_H

#include <stddef.h>

#include "base/error.h"

#define JANSSON_REJECT_DUPLICATES 0x1

enum jansson_type {
	JANSSON_OBJECT,
	JANSSON_ARRAY,
	JANSSON_STRING,
	JANSSON_INTEGER,
	JANSSON_REAL,
	JANSSON_TRUE,
	JANSSON_FALSE,
	JANSSON_NULL,
};

struct jansson_value {
	enum jansson_type type;
	size_t refcount;
};

struct jansson_error {
	int line, column, position;
	char source[80], text[160];
};

/* Each call is the one that has "json_" before its name. Those that look into a value accept NULL. */
struct jansson {
	void *library;
	struct jansson_value *(*loadb)(const char *text, size_t size, size_t flags,
				       struct jansson_error *error);
	void (*delete)(struct jansson_value *value);
	struct jansson_value *(*object_get)(const struct jansson_value *object, const char *key);
	void *(*object_iter)(const struct jansson_value *object);
	void *(*object_iter_next)(const struct jansson_value *object, void *iterator);
	const char *(*object_iter_key)(void *iterator);
	size_t (*object_size)(const struct jansson_value *object);
	struct jansson_value *(*array_get)(const struct jansson_value *array, size_t index);
	size_t (*array_size)(const struct jansson_value *array);
	const char *(*string_value)(const struct jansson_value *string);
	double (*number_value)(const struct jansson_value *number);
};

/* Fails with PAPI_ENOSUPP if the library is not installed. */
must_check int papi_jansson_open(struct jansson *jansson);
void papi_jansson_close(struct jansson *jansson);

#endif
