// SPDX-License-Identifier: BSD-3-Clause
/* PAPIX_get_sample_totals() on the perf back end: adding up what each part has taken and lost. */
#include "perf.h"

static uint64_t running_since_start(const struct perf_part *part, const struct part_reading *now)
{
	return now->running - READ_ONCE(part->start_reading.running);
}

/* @now is NULL if the part cannot be read, as after an eviction. Its ring still can. */
static struct ring_tally tally_of(const struct perf_part *part, const struct part_reading *now)
{
	if (papi_perf_has_ring(part))
		return now ? papi_perf_tally_run(part, now) : papi_perf_ring_tally(part);
	if (!now)
		return (struct ring_tally){ 0 };
	/* The kernel keeps no number of the samples that had no ring, but the count implies it. */
	return (struct ring_tally){
		.lost = papi_perf_nr_due(part, now->count - READ_ONCE(part->start_reading.count),
					 running_since_start(part, now)),
	};
}

/*
 * For a part that writes side-band records. The kernel does not say which records it has dropped,
 * so any of the part's losses may be one. Where the losses are inferred from the count, which knows
 * only of samples, it is enough that the target ran without room in a ring.
 */
static uint64_t nr_side_band_lost(const struct perf_part *part, const struct ring_tally *tally,
				  const struct part_reading *now)
{
	bool had_no_room = !papi_perf_has_ring(part) ||
			   (tally->nr_found_full && !(part->attr.read_format & FORMAT_LOST));

	return tally->lost ?: had_no_room && (!now || running_since_start(part, now));
}

int papi_perf_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals)
{
	const struct perf_counters *perf = papi_perf_of(counters);

	for (int i = 0; i < perf->nr_parts; i++) {
		const struct perf_part *part = &perf->parts[i];
		const struct part_reading *now = NULL;
		struct ring_tally tally = { 0 };
		struct part_reading reading;

		if (papi_perf_counts_for_ibs(perf, part)) {
			tally.lost = papi_perf_missed_samples(perf, part);
			totals->missed += (long long)tally.lost;
		} else if (part->attr.sample_period) {
			now = papi_perf_read_part(part, &reading) ? &reading : NULL;
			tally = tally_of(part, now);
		}
		if (tally.malformed)
			return papi_perf_fail_malformed_ring();
		totals->overflows += (long long)(tally.samples + tally.lost);
		totals->lost += (long long)tally.lost;
		totals->throttles += (long long)tally.throttles;
		if (part->attr.task)
			totals->side_band_lost += (long long)nr_side_band_lost(part, &tally, now);
	}
	return PAPI_OK;
}
