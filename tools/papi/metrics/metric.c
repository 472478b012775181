// SPDX-License-Identifier: BSD-3-Clause
#include "metric.h"

#include "document.h"
#include "table.h"

int count_metrics(void)
{
	print_library_warnings_at_exit();
	return check(PAPIX_num_metrics(), "cannot read the metric files");
}

static json_t *text_unless_empty(const char *text)
{
	return *text ? json_text(text) : NULL;
}

json_t *describe_metric(const PAPIX_metric_t *metric)
{
	return json_pack("{ss so sn ss ss ss so* so* so* so*}", "name", metric->name, "group",
			 json_text(metric->group), "value", "unit", metric->unit, "description",
			 metric->description, "formula", metric->formula, "parent",
			 text_unless_empty(metric->parent), "threshold",
			 *metric->advice ? json_number(metric->threshold) : NULL, "advice",
			 text_unless_empty(metric->advice), "sample",
			 text_unless_empty(metric->sample));
}

PAPIX_metric_t metric_of_row(const json_t *row)
{
	return (PAPIX_metric_t){
		.group = text_in(row, "group") ?: "",
		.name = text_in(row, "name") ?: "",
		.formula = text_in(row, "formula") ?: "",
		.unit = text_in(row, "unit") ?: "",
		.description = text_in(row, "description") ?: "",
		.advice = text_in(row, "advice") ?: "",
		.parent = text_in(row, "parent") ?: "",
		.sample = text_in(row, "sample") ?: "",
		.threshold = number_in(row, "threshold"),
	};
}

PAPIX_formula_t *bind_formula(const char *text, const char *const *names, int nr_names)
{
	PAPIX_formula_t *formula;
	int err = PAPIX_formula_create(&formula, text, names, nr_names);

	if (err != PAPI_ENOEVNT && err != PAPI_EINVAL)
		check(err, "cannot compute a metric");
	return formula;
}

static json_t *explain_one_reason(const json_t *names, const char *reason)
{
	size_t count = json_array_size(names);
	char *list = format_text("%s", json_string_value(json_array_get(names, 0)));
	json_t *sentence;

	for (size_t i = 1; i < count; i++) {
		char *longer = format_text("%s%s%s", list, i + 1 < count ? ", " : " and ",
					   json_string_value(json_array_get(names, i)));

		free(list);
		list = longer;
	}
	sentence = json_sprintf("%s %s left out: %s", list, count > 1 ? "are" : "is", reason);
	free(list);
	return sentence;
}

json_t *explain_left_out(const json_t *reasons)
{
	json_t *by_reason = json_object(), *sentences = json_array(), *value;
	const char *key;

	json_object_foreach((json_t *)reasons, key, value) {
		const char *reason = json_string_value(value);

		if (!json_object_get(by_reason, reason))
			json_object_set_new(by_reason, reason, json_array());
		json_array_append_new(json_object_get(by_reason, reason), json_string(key));
	}
	json_object_foreach(by_reason, key, value)
		json_array_append_new(sentences, explain_one_reason(value, key));
	json_decref(by_reason);
	return sentences;
}
