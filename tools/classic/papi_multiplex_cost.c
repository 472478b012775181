// SPDX-License-Identifier: BSD-3-Clause
/*
 * papi_multiplex_cost: times the counting calls on multiplexed event sets of growing size, and
 * writes one table for each call into the current directory.
 */
#include "events.h"
#include "replace.h"
#include "timing.h"

static const struct tool tool = {
	.summary = "Time the counting calls on multiplexed sets of growing size; write papi_*.dat.",
	.init_failure_line = "Error! PAPI_library_init",
	.options = {
		{ 'm', "min", "N", "start with a set of N events (default 1)" },
		{ 'x', "max", "N", "end with a set of N events (default 32)" },
		{ 't', "iterations", "N", "time each call N times (default 100000)" },
		{ 's', "no-software", NULL, "skip the sets made with PAPI_MULTIPLEX_FORCE_SW" },
		{ 'k', "no-kernel", NULL, "skip the sets made with PAPI_MULTIPLEX_DEFAULT" },
	},
};

enum mode {
	KERNEL,
	SOFTWARE,
	NR_MODES
};

static const struct {
	const char *title, *path;
} outputs[NR_OPERATIONS] = {
	[OP_START_STOP] = { "PAPI start/stop", "papi_startstop.dat" },
	[OP_READ] = { "Multiplexed PAPI_read()", "papi_read.dat" },
	[OP_READ_TS] = { "Multiplexed PAPI_read_ts()", "papi_read_ts.dat" },
	[OP_ACCUM] = { "Multiplexed PAPI_accum()", "papi_accum.dat" },
	[OP_RESET] = { "Multiplexed PAPI_reset()", "papi_reset.dat" },
};

struct row {
	struct summary costs[NR_OPERATIONS][NR_MODES];
};

struct experiment {
	struct samples samples;
	int min_events, max_events;
	struct row *rows; /* indexed by the number of events in the set */
};

static int create_multiplexed_set(enum mode mode)
{
	int set = create_set(NULL, 0);
	PAPI_option_t option = { .multiplex = {
					 .eventset = set,
					 .flags = mode == SOFTWARE ? PAPI_MULTIPLEX_FORCE_SW :
								     PAPI_MULTIPLEX_DEFAULT,
				 } };

	check(PAPI_assign_eventset_component(set, 0), "cannot use the CPU component");
	check(PAPI_set_opt(PAPI_MULTIPLEX, &option), "cannot multiplex");
	return set;
}

/* Add to @set the next native event after @native that can be added. Returns false if none can. */
static bool grow(int set, PAPI_event_info_t *native)
{
	while (next_native(native, 0))
		if (!PAPI_add_event(set, (int)native->event_code))
			return true;
	return false;
}

static void measure_mode(struct experiment *experiment, enum mode mode)
{
	int set = create_multiplexed_set(mode);
	PAPI_event_info_t native = { 0 };

	printf("\t%s multiplexing\n", mode == SOFTWARE ? "Software" : "Kernel");
	fflush(stdout);
	for (int size = 1; size <= experiment->max_events; size++) {
		if (!grow(set, &native)) {
			fprintf(stderr, "I can't find %d events to count at once.\n", size);
			if (size <= experiment->min_events)
				errx(EXIT_FAILURE, "only %d events can be counted at once",
				     size - 1);
			warnx("only %d events can be counted at once; stopping there", size - 1);
			experiment->max_events = size - 1;
			break;
		}
		if (size < experiment->min_events)
			continue;
		for (enum operation op = OP_START_STOP; op < NR_OPERATIONS; op++) {
			time_operation(op, set, &experiment->samples);
			experiment->rows[size].costs[op][mode] = summarize(&experiment->samples);
		}
	}
	destroy_set(set);
}

static void write_table(const struct experiment *experiment, enum operation operation)
{
	const char *path = outputs[operation].path;
	FILE *file = start_replacing(path);

	fprintf(file,
		"###%s\n#number of events\tmin cycles\tmax cycles\tmean cycles\tstd deviation"
		"\tsw min cycles\tsw max cycles\tsw avg cycles\tsw std dev\n",
		outputs[operation].title);
	for (int size = experiment->min_events; size <= experiment->max_events; size++) {
		const struct summary *cost = experiment->rows[size].costs[operation];

		fprintf(file, "%20d", size);
		for (enum mode mode = KERNEL; mode < NR_MODES; mode++)
			fprintf(file, "\t%10lld\t%10lld\t%10f\t%10f", cost[mode].min,
				cost[mode].max, cost[mode].mean, cost[mode].deviation);
		fputc('\n', file);
	}
	finish_replacing(file);
	printf("Wrote %s\n", path);
}

int main(int argc, char **argv)
{
	struct experiment experiment = { .samples.count = 100000,
					 .min_events = 1,
					 .max_events = 32 };
	bool skip[NR_MODES] = { false };
	int key;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == 'm')
			experiment.min_events = number_argument(key, 1, SHRT_MAX);
		else if (key == 'x')
			experiment.max_events = number_argument(key, 1, SHRT_MAX);
		else if (key == 't')
			experiment.samples.count = number_argument(key, 1, INT_MAX);
		else
			skip[key == 's' ? SOFTWARE : KERNEL] = true;
	}
	if (experiment.min_events > experiment.max_events) {
		fputs("Error! Min # of Events > Max # of Events\n", stderr);
		usage_error("-m %d is above -x %d", experiment.min_events, experiment.max_events);
	}
	if (skip[KERNEL] && skip[SOFTWARE]) {
		fputs("No tests to run.\n", stderr);
		usage_error("-s and -k together leave nothing to measure");
	}
	if (access(".", W_OK))
		err(EXIT_FAILURE, "cannot write the results to the current directory");

	init_library();
	check(PAPI_multiplex_init(), "cannot multiplex");
	experiment.samples.values = allocate(experiment.samples.count, sizeof(long long));
	experiment.rows = allocate(experiment.max_events + 1, sizeof(*experiment.rows));

	puts("Timing multiplexed event sets, which can take minutes:");
	for (enum mode mode = KERNEL; mode < NR_MODES; mode++)
		if (!skip[mode])
			measure_mode(&experiment, mode);
	for (enum operation operation = OP_START_STOP; operation < NR_OPERATIONS; operation++)
		write_table(&experiment, operation);
	free(experiment.rows);
	free(experiment.samples.values);
	return EXIT_SUCCESS;
}
