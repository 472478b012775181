/* SPDX-License-Identifier: BSD-3-Clause */
/* The rows of a profile's tables. Each is a JSON object that begins with a share and samples. */
#ifndef PAPI_PROFILE_ROWS_H
#define PAPI_PROFILE_ROWS_H

#include <jansson.h>

/* Append a row without samples to the array @rows, and return it. */
json_t *add_row(json_t *rows);
void add_samples(json_t *row, long long nr_samples);
/* Sort @rows stably, the largest first, and set their shares of @nr_samples. */
void sort_rows(json_t *rows, long long nr_samples);

/* Set the member @key of @row to @text, which may be NULL, and free @text. */
void set_new_text(json_t *row, const char *key, char *text);

#endif
