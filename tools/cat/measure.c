// SPDX-License-Identifier: BSD-3-Clause
/*
 * Counting events while the benchmark loops run. One event is counted at a time, so that no result
 * depends on multiplexing.
 */
#include <sched.h>

#include "measure.h"
#include "median.h"
#include "terminal.h"
#include "tool.h"

/*
 * Building a loop can take longer than measuring it, so each loop is built once for a batch of this
 * many events.
 */
#define BATCH_SIZE 32

struct measurement {
	double count, nanoseconds;
};

/* The state of one measuring thread. */
struct worker {
	struct loop loop;
	struct measurement result;
	char *error;
};

struct run {
	const struct survey *survey;
	struct worker *workers;
	size_t done, total;
	/* The loop and the event that the workers are to handle next. */
	const struct benchmark *benchmark;
	int index;
	const char *event;
};

struct counter {
	int set; /* PAPI_NULL for LATENCIES, which needs no event set */
	bool is_double;
};

static int open_counter(struct counter *counter, const char *event)
{
	PAPI_event_info_t info;
	int code, result;

	*counter = (struct counter){ .set = PAPI_NULL };
	if (!strcmp(event, LATENCIES))
		return PAPI_OK;
	result = PAPI_event_name_to_code(event, &code) ?: PAPI_get_event_info(code, &info);
	if (result)
		return result;
	counter->is_double = info.data_type == PAPI_DATATYPE_FP64;
	return PAPI_create_eventset(&counter->set)	  ?:
		       PAPI_add_event(counter->set, code) ?:
							    PAPI_start(counter->set);
}

static void close_counter(struct counter *counter)
{
	long long count;

	if (counter->set == PAPI_NULL)
		return;
	PAPI_stop(counter->set, &count);
	PAPI_cleanup_eventset(counter->set);
	PAPI_destroy_eventset(&counter->set);
}

const char *why_not_countable(const char *event)
{
	static char reason[PAPI_HUGE_STR_LEN];
	struct counter counter;
	int result = open_counter(&counter, event);

	snprintf(reason, sizeof(reason), "%s", PAPIX_last_error());
	close_counter(&counter);
	return result ? reason : NULL;
}

/*
 * Run @loop for @iterations, and measure the event and the CPU time. Not inlined, so that exactly
 * the same instructions surround the short run and the long run of take_measurement().
 */
static __attribute__((noinline)) int count_run(const struct counter *counter, struct loop *loop,
					       long iterations, struct measurement *measured)
{
	union {
		long long whole;
		double real;
	} before = { 0 }, after = { 0 };
	bool counts = counter->set != PAPI_NULL;
	long long started = PAPI_get_virt_nsec();
	int first = counts ? PAPI_read(counter->set, &before.whole) : PAPI_OK, second;

	run_loop(loop, iterations);
	second = counts ? PAPI_read(counter->set, &after.whole) : PAPI_OK;
	measured->nanoseconds = PAPI_get_virt_nsec() - started;
	if (!counts)
		measured->count = measured->nanoseconds;
	else if (counter->is_double)
		measured->count = after.real - before.real;
	else
		measured->count = after.whole - before.whole;
	return first ?: second;
}

/*
 * Measure the count and the time for one unit of work. After a warm-up, a run of one iteration is
 * subtracted from a long run, which cancels the cost of reading the counter and of entering the
 * loop.
 */
static int take_measurement(const struct counter *counter, struct loop *loop,
			    struct measurement *measured)
{
	const long lengths[] = { loop->warm_up, 1, 1 + loop->iterations };
	double units = loop->units * loop->iterations;
	struct measurement runs[ARRAY_SIZE(lengths)];

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		int result = count_run(counter, loop, lengths[i], &runs[i]);

		if (result)
			return result;
	}
	measured->count = (runs[2].count - runs[1].count) / units;
	measured->nanoseconds = (runs[2].nanoseconds - runs[1].nanoseconds) / units;
	return PAPI_OK;
}

static bool is_estimate(const struct counter *counter)
{
	double coverage;

	return counter->set != PAPI_NULL && !PAPIX_get_coverage(counter->set, &coverage) &&
	       coverage < 1;
}

static void measure_job(int thread, void *argument)
{
	const struct run *run = argument;
	struct worker *worker = &run->workers[thread];
	int repeats = run->survey->config->repeats;
	double *counts = allocate(2 * repeats, sizeof(*counts)), *times = counts + repeats;
	struct counter counter;
	int result = open_counter(&counter, run->event);

	for (int i = 0; i < repeats && !result; i++) {
		result = take_measurement(&counter, &worker->loop, &worker->result);
		counts[i] = worker->result.count;
		times[i] = worker->result.nanoseconds;
	}
	if (result)
		worker->error = format_text("%s", PAPIX_last_error());
	else if (is_estimate(&counter))
		worker->error = format_text(
			"the event was not counted all the time: it was multiplexed, or the benchmark ran on a type of core that lacks it");
	close_counter(&counter);

	worker->result = (struct measurement){ median(counts, repeats), median(times, repeats) };
	free(counts);
}

static void build_job(int thread, void *argument)
{
	const struct run *run = argument;

	run->benchmark->build(run->survey->config, run->index, &run->workers[thread].loop);
}

static void run_job(struct run *run, int threads, void (*job)(int thread, void *argument))
{
	if (threads > 1)
		run->survey->in_threads(threads, job, run);
	else
		job(0, run);
}

static void measure_point(struct run *run, struct subject *subject, struct response *response)
{
	struct point *point = &response->points[run->index];

	run->event = subject->event;
	run_job(run, response->threads, measure_job);
	*point = run->workers[0].loop.point;
	for (int thread = 0; thread < response->threads; thread++) {
		struct worker *worker = &run->workers[thread];

		response->values[run->index * response->threads + thread] = worker->result.count;
		point->known[NANOSECONDS] += worker->result.nanoseconds / response->threads;
		if (subject->error)
			free(worker->error);
		else
			subject->error = worker->error;
		worker->error = NULL;
	}
}

static void measure_benchmark(struct run *run, int which, struct subject *batch, size_t count)
{
	const struct config *config = run->survey->config;
	int threads = sweeps_data(benchmarks[which]) ? config->threads : 1;

	run->benchmark = benchmarks[which];
	for (size_t i = 0; i < count; i++)
		init_response(&batch[i].responses[which], batch[i].event, run->benchmark, config);
	for (run->index = 0; run->index < run->benchmark->nr_loops(config); run->index++) {
		show_progress(run->done, run->total, run->benchmark->title);
		run_job(run, threads, build_job);
		for (size_t i = 0; i < count; i++)
			if (!batch[i].error)
				measure_point(run, &batch[i], &batch[i].responses[which]);
		for (int thread = 0; thread < threads; thread++)
			release_loop(&run->workers[thread].loop);
		run->done += count;
	}
}

void free_responses(struct subject *subject)
{
	for (int which = 0; which < NR_BENCHMARKS; which++)
		free_response(&subject->responses[which]);
}

static void measure_batch(struct run *run, char *const *events, size_t count)
{
	struct subject *batch = allocate(count, sizeof(*batch));

	for (size_t i = 0; i < count; i++)
		batch[i].event = events[i];
	for (int which = 0; which < NR_BENCHMARKS; which++)
		if (run->survey->chosen[which])
			measure_benchmark(run, which, batch, count);
	clear_progress();
	for (size_t i = 0; i < count; i++) {
		if (batch[i].error)
			free_responses(&batch[i]);
		run->survey->deliver(&batch[i], run->survey->context);
		free_responses(&batch[i]);
		free(batch[i].error);
	}
	free(batch);
}

/*
 * Pin the thread, because a migration to another CPU would leave it with cold caches. When there
 * are several threads, placing them is left to OpenMP.
 */
static void stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t cpus;

	if (cpu < 0 || cpu >= CPU_SETSIZE)
		return;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

void run_survey(const struct survey *survey, char *const *events, size_t nr_events)
{
	struct run run = { .survey = survey };

	if (survey->config->threads == 1)
		stay_on_this_cpu();
	for (int which = 0; which < NR_BENCHMARKS; which++)
		if (survey->chosen[which])
			run.total += nr_events * benchmarks[which]->nr_loops(survey->config);
	run.workers = allocate(survey->config->threads, sizeof(*run.workers));
	for (size_t first = 0; first < nr_events; first += BATCH_SIZE)
		measure_batch(&run, events + first,
			      nr_events - first < BATCH_SIZE ? nr_events - first : BATCH_SIZE);
	free(run.workers);
}
