// SPDX-License-Identifier: BSD-3-Clause
/* A tool reads its metrics once and keeps them, so forgetting them takes the file's insides. */
#define SITE_METRIC_DIR "/nonexistent"
#include "metrics/metric_file.c"

#include "parser.h"
#include "table.h"

void parse_metric_file(struct input input)
{
	json_t *counts = json_pack("{si si sf sI}", "PAPI_TOT_INS", 1000, "PAPI_TOT_CYC", 0, "a:b",
				   0.5, "a:c", (json_int_t)INT64_MAX);
	json_t *results;

	groups = json_object();
	load_text("/group.json", input.text, input.size);
	results = evaluate_metrics(counts, 2);
	print_json(stdout, results);
	require_json_output();

	for (const struct metric *metric = metrics; metric; metric = metric->next)
		json_decref(metric->inputs);
	free((void *)metrics);
	metrics = NULL;
	end_of_metrics = &metrics;
	json_decref(groups);
	json_decref(results);
	json_decref(counts);
}
