// SPDX-License-Identifier: BSD-3-Clause
/* Creating and sorting the rows of a profile's tables. */
#include "document.h"
#include "rows.h"
#include "tool.h"

json_t *add_table(json_t *profile, const char *key)
{
	json_t *rows = json_array();

	json_object_set_new(profile, key, rows);
	return rows;
}

json_t *new_row(void)
{
	return json_pack("{sn si sf}", "share", "samples", 0, "estimate", 0.0);
}

json_t *add_row(json_t *rows)
{
	json_t *row = new_row();

	json_array_append_new(rows, row);
	return row;
}

void add_samples(json_t *row, struct tally tally)
{
	json_t *samples = json_object_get(row, "samples");
	json_t *estimate = json_object_get(row, "estimate");

	json_integer_set(samples, json_integer_value(samples) + tally.samples);
	json_real_set(estimate, json_real_value(estimate) + tally.estimate);
}

struct sorted_row {
	json_t *row;
	double value;
	json_int_t samples;
	size_t position;
};

static int compare_rows(const void *left, const void *right)
{
	const struct sorted_row *a = left, *b = right;

	return COMPARE(b->value, a->value)	       ?:
		       COMPARE(b->samples, a->samples) ?:
							 COMPARE(a->position, b->position);
}

void sort_rows_by(json_t *rows, const char *key, double whole)
{
	size_t count = json_array_size(rows);
	struct sorted_row *sorted = allocate(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++) {
		json_t *row = json_incref(json_array_get(rows, i));

		sorted[i] = (struct sorted_row){ row, number_in(row, key),
						 integer_in(row, "samples"), i };
	}
	qsort(sorted, count, sizeof(*sorted), compare_rows);
	for (size_t i = 0; i < count; i++) {
		json_object_set_new(sorted[i].row, "share",
				    json_real(share_of(sorted[i].value, whole)));
		json_array_set_new(rows, i, sorted[i].row);
	}
	free(sorted);
}

void sort_table(json_t *profile, const char *key)
{
	sort_rows_by(json_object_get(profile, key), "estimate", number_in(profile, "estimate"));
}

void set_new_text(json_t *row, const char *key, char *text)
{
	json_object_set_new(row, key, json_text(text));
	free(text);
}

void copy_member(json_t *row, const json_t *source, const char *key)
{
	json_object_set(row, key, json_object_get(source, key));
}
