// SPDX-License-Identifier: BSD-3-Clause
/*
 * Detecting throttling that a ring does not show.
 *
 * The kernel throttles an event that overflows too often: it stops the event until the next timer
 * tick, so the count falls short. The only report of that is a record in the ring, and a full ring
 * drops that record as it drops samples. So once a ring has dropped records, throttling has to be
 * inferred from the event's count. Everything here is async-signal-safe.
 */
#include "backends/sampling_limit.h"
#include "perf.h"

/*
 * The kernel applies its limit to each timer tick, and overflows are not spread evenly over the
 * ticks. An event whose mean rate is above this share of the limit is taken to have reached the
 * limit in some ticks.
 */
#define SUSPECT_SHARE_OF_LIMIT 0.9

static bool is_clock(const struct perf_part *part)
{
	return part->attr.type == PERF_TYPE_SOFTWARE &&
	       (part->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		part->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool overflows_at_the_limit(const struct perf_part *part, const struct part_reading *now)
{
	double running = (double)(now->running - READ_ONCE(part->start_reading.running));
	/* Throttling lowers a clock's count, so use the running time: both are nanoseconds. */
	double count = is_clock(part) ? running :
					(double)(now->count - READ_ONCE(part->start_reading.count));
	double limit = (double)papi_sampling_limit();

	if (part->attr.freq)
		return limit && (double)part->attr.sample_freq >= SUSPECT_SHARE_OF_LIMIT * limit;
	return limit && running &&
	       count / (double)part->attr.sample_period / (running / 1e9) >=
		       SUSPECT_SHARE_OF_LIMIT * limit;
}

/*
 * How many of the dropped records were not samples? A count can have caused at most count / period
 * samples. If more records than that were written or dropped, the surplus were records of
 * throttling and unthrottling. @now must have been read after @tally, so that the count covers
 * every overflow in @tally.
 */
static uint64_t nr_surplus_records(const struct perf_part *part, const struct ring_tally *tally,
				   const struct part_reading *now)
{
	uint64_t nr_records = tally->samples + tally->lost, count = now->count, nr_overflows;

	/*
	 * Inherited and from-exec events are never disabled, so a start of the set does not restart
	 * their period. Compare their totals since the open instead.
	 */
	if (part->attr.inherit || part->attr.enable_on_exec)
		nr_records +=
			READ_ONCE(part->at_start.samples) + READ_ONCE(part->start_reading.lost);
	else
		count -= READ_ONCE(part->start_reading.count);
	nr_overflows = count / part->attr.sample_period;
	if (nr_records <= nr_overflows)
		return 0;
	return nr_records - nr_overflows < tally->lost ? nr_records - nr_overflows : tally->lost;
}

/*
 * Without FORMAT_LOST, as on RHEL 8, a ring reports dropped samples only with its next sample, which
 * may come in the next run or never. But the count tells how many samples were due. Each thread of
 * an inherited set can add one too many, for the period that it did not finish. @before must have
 * been read before @tally, so that no overflow in it has yet to reach the ring.
 */
static uint64_t nr_lost_by_count(const struct perf_part *part, const struct ring_tally *tally,
				 const struct part_reading *before)
{
	uint64_t nr_due =
		papi_perf_nr_due(part, before->count - READ_ONCE(part->start_reading.count),
				 before->running - READ_ONCE(part->start_reading.running));

	return nr_due > tally->samples ? nr_due - tally->samples : 0;
}

struct ring_tally papi_perf_tally_run(const struct perf_part *part,
				      const struct part_reading *reading)
{
	struct ring_tally tally = papi_perf_ring_tally(part);
	bool counts_lost = part->attr.read_format & FORMAT_LOST;
	struct part_reading now;

	/* Prefer the kernel's total, since the ring reports a loss only once it has room again. */
	if (counts_lost)
		tally.lost = reading->lost - READ_ONCE(part->start_reading.lost);
	else if (tally.lost || tally.nr_found_full)
		tally.lost = nr_lost_by_count(part, &tally, reading);
	if (!tally.lost && (counts_lost || !tally.nr_found_full))
		return tally;
	/* The kernel throttles only events that overflow in an interrupt. */
	if ((part->kind == KIND_SOFTWARE && !is_clock(part)) || !papi_perf_read_part(part, &now))
		return tally;

	/*
	 * The surplus is unknown for clocks and AMD's IBS, which do not keep exactly to the period,
	 * for a rate, and for a part that also writes side-band records.
	 */
	if (counts_lost && !is_clock(part) && !part->attr.precise_ip && !part->attr.freq &&
	    !part->attr.task) {
		uint64_t surplus = nr_surplus_records(part, &tally, &now);

		tally.lost -= surplus;
		/* Each throttling writes two records: one to throttle, one to unthrottle. */
		tally.throttles += (surplus + 1) / 2;
	}
	if (!tally.throttles && overflows_at_the_limit(part, &now))
		tally.throttles = 1;
	return tally;
}
