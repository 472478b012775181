// SPDX-License-Identifier: BSD-3-Clause
/*
 * --type summary: statistics over all calls of each region name, whatever their rank, thread or
 * nesting. Every value is kept in memory, for the medians.
 */
#include <math.h>

#include "derive.h"
#include "document.h"
#include "output.h"
#include "tool.h"
#include "writer.h"

/* The values of one clock or event in all calls of a region. */
struct series {
	char *name;
	bool instant, real;
	bool merged; /* some values stand for several calls, as in totals and in PAPI 6.0 */
	float missed;
	long double *values, total;
	size_t count;
	long long calls;
};

struct region {
	char *name;
	long long calls, incomplete_calls, nr_records, nr_ranks, nr_threads;
	long long last_rank, last_thread; /* the latest to enter the region, counted from 1 */
	struct series *series;
	int nr_series;
};

struct summary {
	struct region *regions;
	size_t nr_regions;
	json_t *index;
	long long nr_ranks, nr_threads;
};

static struct region *find_region(struct summary *summary, const char *name)
{
	if (!json_object_get(summary->index, name)) {
		json_object_set_new(summary->index, name,
				    json_integer((json_int_t)summary->nr_regions));
		summary->regions = grow_array(summary->regions, summary->nr_regions,
					      sizeof(*summary->regions));
		summary->regions[summary->nr_regions++] =
			(struct region){ .name = format_text("%s", name) };
	}
	return &summary->regions[integer_in(summary->index, name)];
}

static struct series *find_series(const struct region *region, const char *name)
{
	for (int i = 0; name && i < region->nr_series; i++) {
		if (!strcmp(region->series[i].name, name))
			return &region->series[i];
	}
	return NULL;
}

static void add_value(struct region *region, const struct field *field, const struct record *record,
		      const struct value *value)
{
	struct series *series = find_series(region, field->name);

	if (!series) {
		region->series = grow_array(region->series, region->nr_series, sizeof(*series));
		series = &region->series[region->nr_series++];
		*series = (struct series){ .name = format_text("%s", field->name) };
	}
	series->instant |= field->instant;
	series->missed = fmaxf(series->missed, value->missed);
	if (value->missed >= 1)
		return;
	series->real |= value->kind == VALUE_REAL;
	series->merged |= record->calls > 1;
	series->values = grow_array(series->values, series->count, sizeof(*series->values));
	series->values[series->count++] = value_number(value);
	series->total += value_number(value) * (field->instant ? record->calls : 1);
	series->calls += record->calls;
}

static void add_record(struct summary *summary, const struct rank *rank,
		       const struct record *record)
{
	struct region *region = find_region(summary, record->name);

	if (record->incomplete || !record->calls) {
		region->incomplete_calls += record->calls;
		return;
	}
	region->calls += record->calls;
	region->nr_records++;
	region->nr_ranks += region->last_rank != summary->nr_ranks;
	region->last_rank = summary->nr_ranks;
	region->nr_threads += region->last_thread != summary->nr_threads;
	region->last_thread = summary->nr_threads;
	for (int i = 0; i < record->nr_values; i++) {
		if (record->values[i].kind != VALUE_NONE)
			add_value(region, &rank->fields[i], record, &record->values[i]);
	}
}

static void add_rank(void *data, const struct rank *rank)
{
	struct summary *summary = data;

	summary->nr_ranks++;
	for (int i = 0; i < rank->nr_threads; i++) {
		const struct thread *thread = &rank->threads[i];

		summary->nr_threads++;
		for (int id = 0; id < thread->nr_records; id++) {
			if (thread->records[id].name)
				add_record(summary, rank, &thread->records[id]);
		}
	}
}

static int compare_values(const void *left, const void *right)
{
	const long double *a = left, *b = right;

	return COMPARE(*a, *b);
}

static json_t *series_number(const struct series *series, long double number)
{
	return series->real ? real_value((double)number) : integer_value(number);
}

/* The values of @series must be sorted. */
static json_t *describe_series(const struct region *region, const struct series *series)
{
	const long double *middle;
	json_t *statistics;

	if (!series->count)
		return json_string("n/a");
	if (region->calls == 1)
		return series_number(series, series->total);
	statistics = json_object();
	if (!series->instant)
		json_object_set_new(statistics, "total", series_number(series, series->total));
	else if (series->merged)
		json_object_set_new(statistics, "mean",
				    real_value((double)(series->total / series->calls)));
	if (series->merged)
		return statistics;
	middle = series->values + series->count / 2;
	json_object_set_new(statistics, "min", series_number(series, series->values[0]));
	json_object_set_new(statistics, "median",
			    series->count % 2 ? series_number(series, *middle) :
						real_value((double)((middle[-1] + middle[0]) / 2)));
	json_object_set_new(statistics, "max",
			    series_number(series, series->values[series->count - 1]));
	return statistics;
}

/* Whether a derivation may use the total of @series: it must be a sum that covers all calls. */
static bool is_summable(const struct region *region, const struct series *series)
{
	return series && (long long)series->count == region->nr_records &&
	       (!series->instant || region->calls == 1);
}

static void add_derived(json_t *entry, const struct region *region)
{
	bool has_ipc = is_summable(region, find_series(region, "PAPI_TOT_INS")) &&
		       is_summable(region, find_series(region, "PAPI_TOT_CYC"));

	for (const struct derivation *derivation = derivations; derivation->label; derivation++) {
		const struct series *series = find_series(region, derivation->field);
		const struct series *divisor = find_series(region, derivation->divisor);

		if (!is_summable(region, series) ||
		    (derivation->divisor && !is_summable(region, divisor)))
			continue;
		/* As upstream's, the real time is that of the longest call, not the total. */
		json_object_set_new(entry, derivation->label,
				    real_value(derive(derivation,
						      strcmp(derivation->label, REAL_TIME) != 0 ?
							      series->total :
							      series->values[series->count - 1],
						      divisor ? divisor->total : 0)));
	}
	for (const struct series *series = region->series;
	     series < region->series + region->nr_series; series++) {
		if (!is_replaced(series->name, has_ipc) || !is_summable(region, series))
			json_object_set_new(entry, series->name, describe_series(region, series));
	}
}

/* Add kpapi's own keys, which mark missing calls and estimates, where there are any. */
static void add_caveats(json_t *entry, const struct region *region)
{
	json_t *coverages = json_object();

	if (region->incomplete_calls)
		json_object_set_new(entry, "Incomplete count",
				    json_integer(region->incomplete_calls));
	for (int i = 0; i < region->nr_series; i++) {
		const struct series *series = &region->series[i];
		bool partial = (long long)series->count < region->nr_records;
		double coverage = partial ? 0 : round(1e6 * (1 - series->missed)) / 1e6;

		if (series->missed || partial)
			json_object_set_new(coverages, series->name, json_real(coverage));
	}
	if (json_object_size(coverages))
		json_object_set(entry, "Least coverage", coverages);
	json_decref(coverages);
}

static json_t *describe_region(const struct region *region, bool derived)
{
	json_t *entry = json_object();

	for (int i = 0; i < region->nr_series; i++) {
		if (region->series[i].count)
			qsort(region->series[i].values, region->series[i].count,
			      sizeof(long double), compare_values);
	}
	json_object_set_new(entry, derived ? "Region count" : "region_count",
			    json_integer(region->calls));
	if (derived && region->nr_series)
		add_derived(entry, region);
	for (int i = 0; !derived && i < region->nr_series; i++)
		json_object_set_new(entry, region->series[i].name,
				    describe_series(region, &region->series[i]));
	if (region->nr_threads > 1) {
		long long threads_per_rank = region->nr_threads / region->nr_ranks;

		json_object_set_new(entry, "Number of ranks", json_integer(region->nr_ranks));
		json_object_set_new(entry, "Number of threads per rank",
				    json_integer(threads_per_rank));
	}
	add_caveats(entry, region);
	return entry;
}

static void free_region(struct region *region)
{
	for (int i = 0; i < region->nr_series; i++) {
		free(region->series[i].name);
		free(region->series[i].values);
	}
	free(region->series);
	free(region->name);
}

void write_summary(FILE *file, struct run *run, bool derived)
{
	struct summary summary = { .index = json_object() };
	struct output out = { .file = file, .newline = "\n    " };

	read_run(run, 0, add_rank, &summary);
	print_frame(&out, "{");
	for (size_t i = 0; i < summary.nr_regions; i++) {
		print_member(&out, summary.regions[i].name,
			     describe_region(&summary.regions[i], derived));
		free_region(&summary.regions[i]);
	}
	print_frame(&out, summary.nr_regions ? "\n}" : "}");
	free(summary.regions);
	json_decref(summary.index);
}
