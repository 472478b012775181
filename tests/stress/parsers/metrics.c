// SPDX-License-Identifier: BSD-3-Clause
/* A metric file: parse it, expand each metric for one machine, and evaluate what that gives. */
#include <math.h>
#include <stdlib.h>

#include "metrics/expand.h"
#include "metrics/metric_file.h"
#include "parser.h"

static int get_machine(struct machine *machine)
{
	*machine = (struct machine){ "GenuineIntel-6-8F", .smt = 1, .line_size = 64 };
	return PAPI_OK;
}

static double evaluate(const struct metric_group *group, const PAPIX_metric_t *metric)
{
	static const char *const names[] = { "PAPI_TOT_INS", "PAPI_TOT_CYC", "a:b", "a:c" };
	static const double counts[] = { 1000, 0, 0.5, 0x1p63 };
	struct expanded_metric expanded;
	PAPIX_formula_t *formula = NULL;
	double value;

	if (!papi_metric_expand(group, metric, get_machine, &expanded))
		PAPIX_formula_create(&formula, expanded.formula, names, 4);
	value = PAPIX_formula_value(formula, counts, 2);
	require(!isinf(value));
	PAPIX_formula_destroy(formula);
	papi_expanded_free(&expanded);
	return value;
}

void parse_metric_file(struct input input)
{
	const PAPIX_metric_t *metrics[64];
	struct metric_file *file;
	double values[64];
	int count = 0;

	if (papi_metric_file_parse(input.text, input.size, "group", &file))
		return;
	for (; count < 64 && file->group.metrics[count].metric.name; count++) {
		metrics[count] = &file->group.metrics[count].metric;
		values[count] = evaluate(&file->group, metrics[count]);
	}
	require(PAPIX_find_bottleneck(metrics, values, count) < count);
	papi_metric_file_free(file);
}
