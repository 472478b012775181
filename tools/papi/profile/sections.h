/* SPDX-License-Identifier: BSD-3-Clause */
/* The tables of a profile as the terminal and the HTML page show them: which, and with what columns. */
#ifndef PAPI_PROFILE_SECTIONS_H
#define PAPI_PROFILE_SECTIONS_H

#include "format.h"
#include "table.h"

#define MAX_COLUMNS (2 * MAX_EVENTS + 4)

struct section {
	const char *key, *heading, *explanation;
	/*
	 * The last so many columns name a row, and have the longest texts. On a terminal they come
	 * last, where they do not push other columns aside.
	 */
	int nr_naming_columns;
	struct column columns[MAX_COLUMNS];
};

/* Gets the first rows of a table, and a line that sums up the others, or NULL if there are none. */
typedef void show_section_fn(FILE *stream, const struct section *section, const json_t *rows,
			     const char *rest);

/* Call @show for each table that is worth showing, with @top rows, or with all if @top is 0. */
void show_sections(FILE *stream, const json_t *profile, size_t top, show_section_fn *show);
/* Cut each table of @profile down to @top rows, unless @top is 0. */
void shorten_tables(json_t *profile, size_t top);

static inline size_t count_rows(const json_t *profile, const char *key)
{
	return json_array_size(json_object_get(profile, key));
}

#endif
