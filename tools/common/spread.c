// SPDX-License-Identifier: BSD-3-Clause
/* The minimum, mean and maximum of a quantity over ranks. */
#include <math.h>

#include "spread.h"

void add_to_spread(struct spread *spread, double value, long long rank)
{
	if (!isfinite(value))
		return;
	if (!spread->nr_ranks || value < spread->min ||
	    (value == spread->min && rank < spread->min_rank)) {
		spread->min = value;
		spread->min_rank = rank;
	}
	if (!spread->nr_ranks || value > spread->max ||
	    (value == spread->max && rank < spread->max_rank)) {
		spread->max = value;
		spread->max_rank = rank;
	}
	spread->sum += value;
	spread->nr_ranks++;
}

double spread_mean(const struct spread *spread)
{
	return spread->nr_ranks ? spread->sum / (double)spread->nr_ranks : NAN;
}

double spread_excess(const struct spread *spread)
{
	return spread->max - spread_mean(spread);
}

double spread_imbalance(const struct spread *spread)
{
	return spread->min >= 0 && spread->sum > 0 ? spread->max / spread_mean(spread) : NAN;
}

/* print_json() gives a real only 12 digits, so a large count would lose its last ones. */
static json_t *describe_value(double value)
{
	if (fabs(value) < 0x1p63 && (value == floor(value) || fabs(value) >= 1e11))
		return json_integer(llround(value));
	return json_number(value);
}

json_t *describe_spread(const struct spread *spread)
{
	if (!spread->nr_ranks)
		return json_null();
	return json_pack("{sI so sI so so sI so}", "ranks", spread->nr_ranks, "min",
			 describe_value(spread->min), "min_rank", spread->min_rank, "mean",
			 describe_value(spread_mean(spread)), "max", describe_value(spread->max),
			 "max_rank", spread->max_rank, "imbalance",
			 json_number(spread_imbalance(spread)));
}
