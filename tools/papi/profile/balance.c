// SPDX-License-Identifier: BSD-3-Clause
/* The charts of the HTML page that show each rank's samples, in all and in the top functions. */
#include "document.h"
#include "profile.h"
#include "rank_chart.h"

static char *format_samples(double samples)
{
	json_t *row = json_pack("{sf}", "samples", samples);
	char *text = format_cell(&(struct column){ "samples", "", COLUMN_COUNT }, row);

	json_decref(row);
	return text;
}

void page_balance(FILE *page, const json_t *profile)
{
	const json_t *balance = json_object_get(profile, "balance");
	const json_t *ranks = json_object_get(balance, "ranks");
	const json_t *all_series = json_object_get(balance, "series");
	int nr_ranks = (int)json_array_size(ranks), count = (int)json_array_size(all_series);
	struct spread spreads[CHARTED_FUNCTIONS + 1] = { 0 };
	float *heights[CHARTED_FUNCTIONS + 1] = { 0 };
	struct rank_chart charts[CHARTED_FUNCTIONS + 1];
	struct rank_axis axis;

	init_rank_axis(&axis, "rank", nr_ranks);
	for (int i = 0; i < count; i++) {
		/* The series of all samples is the last, and is shown first. */
		const json_t *series = json_array_get(all_series, (i ?: count) - 1);
		const json_t *samples = json_object_get(series, "samples");

		for (int at = 0; at < nr_ranks; at++) {
			long long rank = json_integer_value(json_array_get(ranks, at));
			double value = json_number_value(json_array_get(samples, at));

			add_to_chart(&heights[i], place_on_axis(&axis, at, rank), value);
			add_to_spread(&spreads[i], value, rank);
		}
		charts[i] = (struct rank_chart){
			.title = text_in(series, "function") ?: "All samples",
			.note = text_in(series, "object"),
			.axis = &axis,
			.heights = heights[i],
			.spread = &spreads[i],
			.format = format_samples,
		};
	}
	page_rank_charts(page, "Samples by rank", "In all, and in the largest functions.", charts,
			 count);
	for (int i = 0; i < count; i++)
		free(heights[i]);
}
