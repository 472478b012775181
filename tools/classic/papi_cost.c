// SPDX-License-Identifier: BSD-3-Clause
/* papi_cost: measures how long PAPI_start(), PAPI_read() and the other counting calls take. */
#include "events.h"
#include "timing.h"

#define NR_DEVIATIONS 10
#define LONGEST_BAR 100

static const struct tool tool = {
	.summary = "Measure what the counting calls cost, in cycles of the real-time clock.",
	.init_failure_line = "PAPI_library_init",
	.options = {
		{ 't', "iterations", "N", "time each call N times (default 1000000)" },
		{ 'e', "event", "NAME", "count NAME instead of cycles and instructions; repeatable" },
		{ 'p', "percentiles", NULL, "print the quartiles and the 99th percentile" },
		{ 's', "deviations", NULL, "count the calls by standard deviations above the mean" },
		{ 'd', "distribution", NULL, "print a histogram" },
		{ 'b', "bins", "N", "give the histogram N bins (default 100)" },
	},
};

struct experiment {
	struct samples samples;
	bool percentiles, deviations, distribution;
	int nr_bins;
};

static int compare_samples(const void *a, const void *b)
{
	long long left = *(const long long *)a, right = *(const long long *)b;

	return COMPARE(left, right);
}

static void print_percentiles(struct samples *samples)
{
	static const int percents[] = { 25, 50, 75, 99 };

	qsort(samples->values, samples->count, sizeof(*samples->values), compare_samples);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		printf("%d%% cycles   : %lld\n", percents[i],
		       samples->values[(long long)samples->count * percents[i] / 100]);
}

static void print_deviations(const struct samples *samples, const struct summary *summary)
{
	int counts[NR_DEVIATIONS] = { 0 };

	for (int i = 0; i < samples->count && summary->deviation > 0; i++) {
		double distance = ((double)samples->values[i] - summary->mean) / summary->deviation;

		if (distance >= 0 && distance < NR_DEVIATIONS)
			counts[(int)distance]++;
	}
	puts("\n              --------# Standard Deviations Above the Mean--------\n"
	     "0-------1-------2-------3-------4-------5-------6-------7-------8-------9-----10");
	for (int i = 0; i < NR_DEVIATIONS; i++)
		printf("  %d\t", counts[i]);
	puts("\n");
}

static void print_distribution(const struct samples *samples, const struct summary *summary,
			       int nr_bins)
{
	long long width = (summary->max - summary->min) / nr_bins + 1;
	int *counts = allocate(nr_bins, sizeof(*counts));

	for (int i = 0; i < samples->count; i++)
		counts[(samples->values[i] - summary->min) / width]++;
	puts("\nCost distribution profile\n");
	for (int bin = 0; bin < nr_bins; bin++) {
		printf("%8lld:", summary->min + bin * width);
		if (counts[bin] > LONGEST_BAR)
			printf("**************************** %d counts ****************************",
			       counts[bin]);
		else
			for (int i = 0; i < counts[bin]; i++)
				putchar('*');
		putchar('\n');
	}
	free(counts);
}

static void measure(struct experiment *experiment, enum operation operation, int set,
		    const char *title)
{
	struct samples *samples = &experiment->samples;
	struct summary summary;

	fflush(stdout);
	time_operation(operation, set, samples);
	summary = summarize(samples);
	printf("\nTotal cost for %s over %d iterations\n", title, samples->count);
	printf("min cycles   : %lld\nmax cycles   : %lld\nmean cycles  : %f\nstd deviation: %f\n",
	       summary.min, summary.max, summary.mean, summary.deviation);
	if (experiment->percentiles)
		print_percentiles(samples);
	if (experiment->deviations)
		print_deviations(samples, &summary);
	if (experiment->distribution)
		print_distribution(samples, &summary, experiment->nr_bins);
}

static void measure_calls(struct experiment *experiment, int set)
{
	static const struct {
		const char *test, *call;
	} names[NR_OPERATIONS] = {
		[OP_START_STOP] = { "start/stop", "PAPI_start/stop" },
		[OP_READ] = { "read", "PAPI_read" },
		[OP_READ_TS] = { "read with timestamp", "PAPI_read_ts" },
		[OP_ACCUM] = { "accum", "PAPI_accum" },
		[OP_RESET] = { "reset", "PAPI_reset" },
	};
	int nr_events = PAPI_num_events(set);
	char title[PAPI_MIN_STR_LEN];

	puts("\nPerforming loop latency test...");
	measure(experiment, OP_NOTHING, set, "loop latency");
	for (enum operation operation = OP_START_STOP; operation < NR_OPERATIONS; operation++) {
		printf("\nPerforming %s test...\n", names[operation].test);
		snprintf(title, sizeof(title), "%s (%d counter%s)", names[operation].call,
			 nr_events, nr_events == 1 ? "" : "s");
		measure(experiment, operation, set, title);
	}
}

/*
 * Time PAPI_read() for the first available preset whose derived type, such as DERIVED_ADD, is
 * listed in @types. @test, @title and @missing are pieces of upstream PAPI's output lines.
 */
static void measure_derived(struct experiment *experiment, const char *types, const char *test,
			    const char *title, const char *missing)
{
	PAPI_event_info_t info = { 0 };
	int set = create_set(NULL, 0);
	bool found = false;

	while (!found && next_preset(&info))
		found = is_derived(&info) && strstr(types, info.derived) &&
			!PAPI_add_event(set, (int)info.event_code);
	if (found) {
		printf("\nPerforming %s PAPI_read(%u counters)  test (%s)...", test, info.count,
		       info.symbol);
		measure(experiment, OP_READ, set, title);
	} else {
		printf("\n\tI was unable to find %s, skipping.\n", missing);
	}
	destroy_set(set);
}

/* When an event cannot be added, upstream PAPI prints only the name of the failed call. */
static void print_refusal(const char *name __attribute__((unused)),
			  bool is_known __attribute__((unused)), int error __attribute__((unused)))
{
	fputs("PAPI_add_event\n", stderr);
}

int main(int argc, char **argv)
{
	static char *const default_events[] = { "PAPI_TOT_CYC", "PAPI_TOT_INS" };
	struct experiment experiment = { .samples.count = 1000000, .nr_bins = 100 };
	char **events = allocate(argc, sizeof(*events));
	int key, set, nr_events = 0;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == 't')
			experiment.samples.count = number_argument(key, 1, INT_MAX);
		else if (key == 'e')
			events[nr_events++] = optarg;
		else if (key == 'p')
			experiment.percentiles = true;
		else if (key == 's')
			experiment.deviations = true;
		else if (key == 'd')
			experiment.distribution = true;
		else if (key == 'b')
			experiment.nr_bins = number_argument(key, 1, 1000000);
	}

	init_library();
	set = nr_events ? create_set_reporting(events, nr_events, print_refusal) :
			  create_set_reporting(default_events, ARRAY_SIZE(default_events),
					       print_refusal);
	experiment.samples.values = allocate(experiment.samples.count, sizeof(long long));

	puts("Cost of execution for PAPI start/stop, read and accum.");
	measure_calls(&experiment, set);
	destroy_set(set);
	measure_derived(&experiment, "DERIVED_POSTFIX", "DERIVED_POSTFIX",
			"PAPI_read (1 derived_postfix counter)",
			"a DERIVED_POSTFIX preset event to test on this architecture");
	measure_derived(&experiment, "DERIVED_ADD DERIVED_SUB", "DERIVED_[ADD|SUB]",
			"PAPI_read (1 derived_[add|sub] counter)",
			"a suitable DERIVED_[ADD|SUB] event to test");
	free(experiment.samples.values);
	free(events);
	return EXIT_SUCCESS;
}
