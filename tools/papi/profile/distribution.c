// SPDX-License-Identifier: BSD-3-Clause
/* The series of a profile's charts, and each function's spread over the ranks. */
#include <sys/param.h>

#include "distribution.h"

/* The shortest interval of 1, 2, 5, 10, 20... ms that needs at most MAX_INTERVALS for the run. */
static uint64_t choose_interval(uint64_t milliseconds)
{
	static const int steps[] = { 1, 2, 5 };

	for (uint64_t decade = 1;; decade *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			if (milliseconds / (decade * steps[i]) < MAX_INTERVALS)
				return decade * steps[i];
		}
	}
}

void start_distribution(struct distribution *distribution, const struct sampled_code *code,
			long long nanoseconds)
{
	uint64_t length = nanoseconds / 1000000, interval = choose_interval(length);

	*distribution = (struct distribution){
		.code = code,
		.interval = interval,
		.nr_intervals = length / interval + 1,
		.spreads = allocate(code->nr_sampled, sizeof(struct spread)),
	};
	for (size_t i = 0; i <= CHARTED_FUNCTIONS; i++)
		distribution->over_ranks[i] = json_array();
}

void add_to_timeline(struct distribution *distribution, const struct sampled_function *function,
		     uint32_t milliseconds)
{
	/* The file is read twice, and could have been forged in between. */
	uint64_t interval =
		MIN(milliseconds / distribution->interval, distribution->nr_intervals - 1);

	distribution->over_time[MIN(function->position, CHARTED_FUNCTIONS)][interval]++;
}

/*
 * Bring @spread up to date with the ranks that had no sample in its function. Adding each of those
 * zeros in its turn would take time for every pair of a function and a rank.
 */
static void add_idle_ranks(const struct distribution *distribution, struct spread *spread)
{
	if (spread->nr_ranks == (long long)distribution->nr_ranks)
		return;
	add_to_spread(spread, 0, distribution->ranks[spread->nr_ranks]);
	spread->nr_ranks = (long long)distribution->nr_ranks;
}

void add_rank_to_distribution(struct distribution *distribution, long long rank,
			      const struct key_counts *functions)
{
	long long charted[CHARTED_FUNCTIONS + 1] = { 0 }, *total = &charted[CHARTED_FUNCTIONS];

	for (size_t i = 0; i < functions->nr_entries; i++) {
		const struct key_count *function = functions->entries[i];

		add_idle_ranks(distribution, &distribution->spreads[function->key]);
		add_to_spread(&distribution->spreads[function->key], (double)function->count, rank);
		if (function->key < CHARTED_FUNCTIONS)
			charted[function->key] = function->count;
		*total += function->count;
	}
	add_to_spread(&distribution->total, (double)*total, rank);
	for (size_t i = 0; i < ARRAY_SIZE(charted); i++)
		json_array_append_new(distribution->over_ranks[i], json_integer(charted[i]));
	distribution->ranks = grow_array(distribution->ranks, distribution->nr_ranks, sizeof(rank));
	distribution->ranks[distribution->nr_ranks++] = rank;
}

/* The series at @position has no function if it comes after the charted ones. Takes @samples. */
static json_t *describe_series(const struct sampled_code *code, size_t position, json_t *samples)
{
	const json_t *row = position < CHARTED_FUNCTIONS ? code->functions[position]->row : NULL;

	return json_pack("{sO? sO? so}", "function", json_object_get(row, "function"), "object",
			 json_object_get(row, "object"), "samples", samples);
}

static json_t *describe_timeline(const struct distribution *distribution)
{
	const struct sampled_code *code = distribution->code;
	json_t *all_series = json_array();

	for (size_t i = 0; i <= CHARTED_FUNCTIONS && i < code->nr_sampled; i++) {
		json_t *samples = json_array();

		for (uint64_t at = 0; at < distribution->nr_intervals; at++)
			json_array_append_new(samples,
					      json_integer(distribution->over_time[i][at]));
		json_array_append_new(all_series, describe_series(code, i, samples));
	}
	return json_pack("{sf so}", "interval", (double)distribution->interval / 1000, "series",
			 all_series);
}

static json_t *describe_balance(const struct distribution *distribution)
{
	const struct sampled_code *code = distribution->code;
	json_t *ranks = json_array(), *all_series = json_array();

	for (size_t i = 0; i < distribution->nr_ranks; i++)
		json_array_append_new(ranks, json_integer(distribution->ranks[i]));
	for (size_t i = 0; i <= CHARTED_FUNCTIONS; i++) {
		if (i < code->nr_sampled || i == CHARTED_FUNCTIONS)
			json_array_append_new(
				all_series,
				describe_series(code, i, json_incref(distribution->over_ranks[i])));
	}
	return json_pack("{so so}", "ranks", ranks, "series", all_series);
}

static void add_spreads(struct distribution *distribution, json_t *profile)
{
	const struct sampled_code *code = distribution->code;

	for (size_t i = 0; i < code->nr_sampled; i++) {
		add_idle_ranks(distribution, &distribution->spreads[i]);
		json_object_update_new(code->functions[i]->row,
				       describe_spread(&distribution->spreads[i]));
	}
	json_object_set_new(profile, "samples_by_rank", describe_spread(&distribution->total));
	json_object_set_new(profile, "balance", describe_balance(distribution));
}

void finish_distribution(struct distribution *distribution, json_t *profile)
{
	json_object_set_new(profile, "timeline", describe_timeline(distribution));
	if (has_ranks(profile))
		add_spreads(distribution, profile);
	for (size_t i = 0; i <= CHARTED_FUNCTIONS; i++)
		json_decref(distribution->over_ranks[i]);
	free(distribution->ranks);
	free(distribution->spreads);
}
