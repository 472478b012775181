// SPDX-License-Identifier: BSD-3-Clause
/*
 * Escapes: threads that have run a privileged program, which ends their events. In perf's side-band
 * records, an escape is an exit that follows an exec without a mapping between them.
 *
 * The stream's reader notes those in the records that it takes; see sets/stream_read.c. But a count
 * must not pass as exact because the records have not been read yet, or have been lost. So a set's
 * reads, which hold no lock, also look through what is still in the rings, and ask for the losses.
 */
#include "stream.h"

struct escapes {
	bool of_target, of_any;
};

/* The part's source, if it writes side-band records; else NULL. */
static const struct perf_source *side_band_source(const struct perf_counters *perf, int part)
{
	return perf->parts[part].attr.task ? perf->parts[part].source : NULL;
}

/* The reader has finished with all that is before the tail. Pairs with ring_release(). */
static uint64_t tail_of(const struct perf_source *source)
{
	return load_acquire(source->ring->page->data_tail);
}

/* Is an exit the first step of @exec's thread since then? */
static bool exit_comes_next(const struct perf_counters *perf, struct perf_step exec)
{
	struct perf_step first = { .time = UINT64_MAX }, step;

	for (int i = 0; i < perf->nr_parts; i++) {
		const struct perf_source *source = side_band_source(perf, i);

		for (uint64_t at = source ? tail_of(source) : 0;
		     source && papi_perf_next_step(source, &at, &step);) {
			if (step.tid == exec.tid && step.type != PERF_RECORD_COMM &&
			    step.time >= exec.time && step.time < first.time)
				first = step;
		}
	}
	return first.type == PERF_RECORD_EXIT;
}

static void check_exec(const struct perf_counters *perf, struct perf_step exec,
		       struct escapes *found)
{
	/* Look again: the mapping may have come to a ring after the first look had left that ring. */
	for (int look = 0; look < 2; look++) {
		if (!exit_comes_next(perf, exec))
			return;
	}
	found->of_any = true;
	found->of_target |= exec.tid == perf->cpu.options.tid;
}

/* Nearly always a mapping directly follows an exec, which spares the search of the other rings. */
static void check_execs_in_ring(const struct perf_counters *perf, const struct perf_source *source,
				struct escapes *found)
{
	struct perf_step step = { 0 }, before;
	uint64_t at = tail_of(source);
	bool has_step;

	do {
		before = step;
		has_step = papi_perf_next_step(source, &at, &step);
		if (before.type == PERF_RECORD_COMM &&
		    !(has_step && step.type == PERF_RECORD_MMAP2 && step.tid == before.tid))
			check_exec(perf, before, found);
	} while (has_step);
}

static speculative void check_pending_execs(const struct perf_counters *perf, struct escapes *found)
{
	const PAPIX_stream_t *stream = perf->cpu.options.stream;

	/* Pairs with the releases in sets/stream_read.c. */
	for (int i = load_acquire(stream->nr_pending_execs); i--;) {
		struct pending_exec exec = stream->pending_execs[i];

		if (exec.set == perf->cpu.options.handle)
			check_exec(perf, (struct perf_step){ .tid = exec.tid, .time = exec.time },
				   found);
	}
}

static uint64_t sum_of_tails(const struct perf_counters *perf)
{
	uint64_t sum = 0;

	for (int i = 0; i < perf->nr_parts; i++)
		sum += side_band_source(perf, i) ? tail_of(side_band_source(perf, i)) : 0;
	return sum;
}

/* Those whose exit is still in a ring. A lost mapping can make an ordinary exec look like one. */
static struct escapes find_unread_escapes(const struct perf_counters *perf)
{
	struct escapes found;
	uint64_t tails;

	do {
		found = (struct escapes){ 0 };
		tails = sum_of_tails(perf);
		for (int i = 0; i < perf->nr_parts; i++) {
			if (side_band_source(perf, i))
				check_execs_in_ring(perf, side_band_source(perf, i), &found);
		}
		check_pending_execs(perf, &found);
		/* The kernel overwrites a record only after the tail has moved past it. */
		order_loads();
	} while (sum_of_tails(perf) != tails);
	return found;
}

/*
 * Since the start. Another set's losses count too, because the stream's reader then forgets all the
 * pending execs.
 */
static bool may_have_lost(const struct perf_part *part)
{
	struct part_reading now;
	struct ring_tally tally;

	if (!papi_perf_read_part(part, &now))
		return true;
	/* Locked memory was too short for a ring on this CPU. */
	if (!part->source)
		return now.running != READ_ONCE(part->start_reading.running);
	tally = papi_perf_ring_tally(part);
	if (part->attr.read_format & FORMAT_LOST)
		return tally.lost || now.lost != READ_ONCE(part->start_reading.lost);
	return tally.lost || tally.nr_found_full;
}

static bool may_have_lost_records(const struct perf_counters *perf)
{
	for (int i = 0; i < perf->nr_parts; i++) {
		if (perf->parts[i].attr.task && may_have_lost(&perf->parts[i]))
			return true;
	}
	return false;
}

/* The unread ones come first, so that none slips past while the reader takes its records. */
static struct escapes find_escapes(const struct perf_counters *perf)
{
	struct escapes found = find_unread_escapes(perf);

	if (found.of_any && may_have_lost_records(perf))
		found = (struct escapes){ 0 };
	for (int i = 0; i < perf->nr_parts; i++) {
		const struct perf_source *source = side_band_source(perf, i);

		found.of_any |= source && READ_ONCE(source->source.has_escape);
		found.of_target |= source && READ_ONCE(source->source.target_has_escaped);
	}
	return found;
}

/* Could a thread escape without the sentinel showing it? After an own exec, nobody reads the set. */
static bool relies_on_records(const struct perf_counters *perf)
{
	const struct set_options *options = &perf->cpu.options;

	return options->inherit || (options->attached && !perf->sentinel.page &&
				    !papi_perf_is_own_thread(options->tid));
}

bool papi_perf_stream_saw_privileged_exec(const struct perf_counters *perf)
{
	return relies_on_records(perf) && find_escapes(perf).of_target;
}

const char *papi_perf_stream_why_inexact(const struct perf_counters *perf)
{
	if (!relies_on_records(perf))
		return NULL;
	if (find_escapes(perf).of_any)
		return papi_cpu_child_escaped;
	if (may_have_lost_records(perf))
		return "the stream has lost records, which may have told of a privileged program that ended a thread's counters; PAPIX_read_with_coverage() gives the counts, and a larger capacity avoids the loss";
	return NULL;
}
