// SPDX-License-Identifier: BSD-3-Clause
/* Creating and sorting the rows of a profile's tables. */
#include "document.h"
#include "rows.h"
#include "tool.h"

json_t *add_row(json_t *rows)
{
	json_t *row = json_pack("{sn si}", "share", "samples", 0);

	json_array_append_new(rows, row);
	return row;
}

void add_samples(json_t *row, long long nr_samples)
{
	json_t *samples = json_object_get(row, "samples");

	json_integer_set(samples, json_integer_value(samples) + nr_samples);
}

struct sorted_row {
	json_t *row;
	json_int_t samples;
	size_t position;
};

static int compare_rows(const void *left, const void *right)
{
	const struct sorted_row *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->position, b->position);
}

void sort_rows(json_t *rows, long long nr_samples)
{
	size_t count = json_array_size(rows);
	struct sorted_row *sorted = allocate(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++) {
		json_t *row = json_incref(json_array_get(rows, i));

		sorted[i] = (struct sorted_row){ row, integer_in(row, "samples"), i };
	}
	qsort(sorted, count, sizeof(*sorted), compare_rows);
	for (size_t i = 0; i < count; i++) {
		double share = nr_samples ? (double)sorted[i].samples / (double)nr_samples : 0;

		json_object_set_new(sorted[i].row, "share", json_real(share));
		json_array_set_new(rows, i, sorted[i].row);
	}
	free(sorted);
}

void set_new_text(json_t *row, const char *key, char *text)
{
	json_object_set_new(row, key, json_text(text));
	free(text);
}
