// SPDX-License-Identifier: BSD-3-Clause
/* Creating a response, and access to its values. */
#include "response.h"
#include "tool.h"

void init_response(struct response *response, const char *event, const struct benchmark *benchmark,
		   const struct config *config)
{
	*response = (struct response){
		.event = format_text("%s", event),
		.benchmark = benchmark,
		.sve_bits = config->processor.sve_bits,
		.nr_points = benchmark->nr_loops(config),
		.threads = sweeps_data(benchmark) ? config->threads : 1,
	};
	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		response->caches[level] = cache_share(config, benchmark->side, level);
	response->points = allocate(response->nr_points, sizeof(*response->points));
	response->values = allocate(response->nr_points, response->threads * sizeof(double));
}

void free_response(struct response *response)
{
	free(response->event);
	free(response->points);
	free(response->values);
	*response = (struct response){ 0 };
}

double response_value(const struct response *response, int point)
{
	double sum = 0;

	for (int thread = 0; thread < response->threads; thread++)
		sum += response->values[point * response->threads + thread];
	return sum / response->threads;
}

bool starts_series(const struct response *response, int point)
{
	return !point ||
	       strcmp(response->points[point - 1].series, response->points[point].series) != 0;
}
