// SPDX-License-Identifier: BSD-3-Clause
/* Laying out the parts of a result side by side. */
#include "document.h"
#include "parts.h"
#include "result.h"

/* A table has those of these that its parts have. */
static const struct column labels[] = {
	{ "thread", "THREAD", COLUMN_NUMBER }, { "tid", "TID", COLUMN_NUMBER },
	{ "name", "NAME", COLUMN_TEXT },       { "cpu", "CPU", COLUMN_NUMBER },
	{ "socket", "SOCKET", COLUMN_NUMBER },
};

static const char *remark_on(const json_t *marks)
{
	if (json_object_get(marks, "error"))
		return "(not all counted)";
	if (json_is_true(json_object_get(marks, "partial")))
		return "(partial)";
	return json_is_false(json_object_get(marks, "exact")) ? "(has estimates)" : "";
}

/* The cells' keys are numbers, because an event may be labelled "name" or "cpu". */
static json_t *make_row(const json_t *part, const json_t *keys, bool of_metrics)
{
	const json_t *items = json_object_get(part, of_metrics ? "metrics" : "events"), *key;
	json_t *row = json_copy((json_t *)part), *marks = json_pack("{sf}", "coverage", 1.0);
	size_t i;

	json_array_foreach(keys, i, key) {
		const json_t *item = json_array_get(items, i);

		json_object_set(row, json_string_value(key),
				json_object_get(item, of_metrics ? "value" : "count"));
		take_worst_marks(marks, item);
	}
	json_object_set(row, "coverage", json_object_get(marks, "coverage"));
	json_object_set_new(row, "remark", json_string(remark_on(marks)));
	json_decref(marks);
	return row;
}

struct part_table make_part_table(const json_t *document, bool of_metrics)
{
	const json_t *parts = json_object_get(document, "parts"), *first = json_array_get(parts, 0);
	const json_t *items = json_object_get(first, of_metrics ? "metrics" : "events"), *item;
	struct part_table table = {
		.columns = allocate(ARRAY_SIZE(labels) + json_array_size(items) + 3,
				    sizeof(struct column)),
		.rows = json_array(),
		.keys = json_array(),
	};
	struct column *column = table.columns;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(labels); i++) {
		if (json_object_get(first, labels[i].key))
			*column++ = labels[i];
	}
	json_array_foreach(items, i, item) {
		json_array_append_new(table.keys, json_sprintf("%zu", i));
		*column++ = (struct column){ json_string_value(json_array_get(table.keys, i)),
					     text_in(item, "name"),
					     of_metrics ? COLUMN_NUMBER : COLUMN_COUNT };
	}
	if (!of_metrics)
		*column++ = (struct column){ "coverage", "COVERAGE", COLUMN_PERCENT };
	*column = (struct column){ "remark", "", COLUMN_TEXT };
	for (i = 0; json_array_size(items) && i < json_array_size(parts); i++)
		json_array_append_new(table.rows,
				      make_row(json_array_get(parts, i), table.keys, of_metrics));
	return table;
}

void free_part_table(struct part_table *table)
{
	free(table->columns);
	json_decref(table->rows);
	json_decref(table->keys);
}
