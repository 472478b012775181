// SPDX-License-Identifier: BSD-3-Clause
/* The arithmetic of merging calls, threads, ranks and hosts. */
#include <math.h>

#include "sums.h"
#include "tool.h"

const struct tally *tally_of(const struct sums *sums, int field)
{
	static const struct tally empty;

	return field < sums->nr_tallies ? &sums->tallies[field] : &empty;
}

long double tally_value(const struct tally *tally, const struct field *field)
{
	return field->instant ? tally->sum / tally->calls : tally->sum;
}

const char *tally_status(const struct tally *tally, bool estimate)
{
	if (tally->partial || !tally->has_value)
		return "partial";
	return estimate || tally->missed > 0 || tally->chosen ? "estimate" : "exact";
}

static void make_room(struct sums *sums, int nr_tallies)
{
	sums->tallies =
		extend_array(sums->tallies, &sums->nr_tallies, nr_tallies, sizeof(*sums->tallies));
}

void sum_record(struct sums *sums, const struct record *record, const struct field *fields,
		const int *tree_fields)
{
	const struct value *nsec = known_value(record, FIELD_NSEC);

	sums->calls = record->calls;
	sums->incomplete_calls = record->incomplete ? record->calls : 0;
	sums->has_counts = false;
	for (int i = 0; i < sums->nr_tallies; i++)
		sums->tallies[i] = (struct tally){ 0 };
	for (int i = 0; i < record->nr_values; i++) {
		const struct value *value = known_value(record, i);
		int field = tree_fields[i];
		long double number;

		if (record->values[i].kind == VALUE_NONE)
			continue;
		make_room(sums, field + 1);
		if (!value) {
			sums->tallies[field].was_passed_over = true;
			sums->tallies[field].idle_nsec = nsec ? (double)value_number(nsec) : NAN;
			continue;
		}
		number = value_number(value);
		sums->tallies[field] = (struct tally){
			.sum = fields[field].instant ? number * record->calls : number,
			.min = number,
			.max = number,
			.calls = record->calls,
			.nsec = nsec ? (double)value_number(nsec) : NAN,
			.missed = value->missed,
			.has_value = true,
			.real = value->kind == VALUE_REAL,
		};
		sums->has_counts |= field >= FIRST_EVENT;
	}
}

/* Returns the tally of @field, marked as partial if @sums has calls but no value at all. */
static struct tally with_absence(const struct sums *sums, int field)
{
	struct tally tally = *tally_of(sums, field);

	if (!tally.has_value) {
		tally.partial = sums->calls > 0;
		tally.gaps |= sums->has_counts && !tally.was_passed_over;
	}
	return tally;
}

static struct tally added(struct tally a, struct tally b)
{
	struct tally result = a.has_value ? a : b;

	if (a.has_value && b.has_value) {
		result.sum += b.sum;
		result.min = b.min < a.min ? b.min : a.min;
		result.max = b.max > a.max ? b.max : a.max;
		result.calls += b.calls;
		result.nsec += b.nsec;
		result.missed = fmaxf(a.missed, b.missed);
		result.real |= b.real;
		result.chosen |= b.chosen;
	}
	result.partial = a.partial || b.partial;
	result.was_passed_over = a.was_passed_over || b.was_passed_over;
	result.idle_nsec = a.idle_nsec + b.idle_nsec;
	result.gaps = a.gaps || b.gaps;
	return result;
}

/*
 * Two threads have read the same counter, each while it was in the region. A report does not say
 * when that was, so take the thread that was there longest, whose count covers the most.
 */
static struct tally chosen(struct tally a, struct tally b)
{
	struct tally result;

	if (!a.has_value || !b.has_value)
		return a.has_value ? a : b;
	result = b.nsec > a.nsec || isnan(a.nsec) ? b : a;
	result.calls = a.calls + b.calls;
	result.chosen = true;
	return result;
}

void add_sums(struct sums *into, const struct sums *from, const struct field *fields,
	      enum scope common)
{
	make_room(into, from->nr_tallies);
	for (int i = 0; i < into->nr_tallies; i++) {
		/* The calls of one thread follow each other, so they share nothing. */
		bool is_shared = common != SCOPE_THREAD && counted_per(&fields[i]) >= common;

		into->tallies[i] =
			(is_shared ? chosen : added)(with_absence(into, i), with_absence(from, i));
	}
	into->calls += from->calls;
	into->incomplete_calls += from->incomplete_calls;
	into->has_counts |= from->has_counts;
}

void add_worker_sums(struct sums *into, const struct sums *from, const struct field *fields)
{
	/* The workers' counts alone would pass for those of a region that was never ended. */
	if (!into->has_counts)
		return;
	make_room(into, from->nr_tallies);
	for (int i = FIRST_EVENT; i < into->nr_tallies; i++) {
		struct tally work = with_absence(from, i);

		work.calls = 0;
		if (is_own_count(&fields[i]))
			into->tallies[i] = added(with_absence(into, i), work);
	}
}
