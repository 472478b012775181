// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the events of papi record, and running their event sets. */

#include "event_name.h"
#include "process/task_status.h"
#include "process/threads.h"
#include "profile/messages.h"
#include "rank_messages.h"
#include "sampler.h"
#include "table.h"
#include "text.h"
#include "writer.h"

#define DEFAULT_EVENT "PAPI_TOT_CYC"
#define FALLBACK_EVENT "perf::TASK-CLOCK"

/* The default capacity is halved, down to this, for as long as the memory for it is refused. */
#define LEAST_CAPACITY 4096
#define MAX_ATTACH_ATTEMPTS 5

static struct {
	const struct settings *settings;
	PAPIX_stream_t *stream;
	bool starts_on_exec;

	int nr_events, codes[MAX_EVENTS];
	PAPI_event_info_t infos[MAX_EVENTS];
	struct recorded_event events[MAX_EVENTS];

	int *sets; /* one for the command, or one for each thread that a running process had */
	size_t nr_sets;
	PAPIX_sample_totals_t totals;
	char refusal[512]; /* why the last set could not be made */
	int refused_event; /* the position of the event that was the cause, or -1 */
} sampler;

static void drop_set(int set)
{
	PAPI_stop(set, NULL);
	PAPI_cleanup_eventset(set);
	PAPI_destroy_eventset(&set);
}

static int inherit(int set)
{
	return PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){ .inherit = { set, PAPI_INHERIT_ALL } });
}

static int prepare_set(int set, pid_t tid)
{
	PAPI_option_t domain = { .domain = { .eventset = set,
					     .domain = PAPI_DOM_USER | PAPI_DOM_KERNEL } };
	int result = PAPI_assign_eventset_component(set, CPU_COMPONENT);

	result = result ?: PAPI_attach(set, tid);
	if (!result && sampler.settings->with_kernel)
		result = PAPI_set_opt(PAPI_DOMAIN, &domain);
	if (!result && sampler.starts_on_exec)
		result = inherit(set) ?: PAPIX_set_start_on_exec(set, 1);
	return result ?: PAPIX_set_stream(set, sampler.stream);
}

static int arm_event(int set, int position)
{
	PAPI_event_info_t *info = &sampler.infos[position];
	PAPIX_sampling_t sampling = choose_sampling(sampler.settings, info, position);
	int code = sampler.codes[position], rate = sampler.settings->rate;
	int result = PAPI_add_event(set, code);

	result = result ?: PAPIX_sample(set, code, &sampling, sizeof(sampling));
	/* Only precise samples describe a load. Demand the least precision, to learn the obstacle. */
	if (!result && sampler.settings->samples_memory && !sampling.precision) {
		sampling.flags |= PAPIX_SAMPLING_REQUIRE_PRECISION;
		sampling.precision = PAPIX_PRECISION_CONSTANT;
		result = PAPIX_sample(set, code, &sampling, sizeof(sampling));
	}
	sampler.events[position] =
		(struct recorded_event){ info->symbol, info->units,
					 .period = rate ? 0 : sampling.period, .rate = rate,
					 .precision = sampling.precision };
	sampler.refused_event = result ? position : -1;
	return result;
}

/* Start a set with all events on thread @tid. Returns an error code, and keeps its reason. */
static int start_set(pid_t tid)
{
	int set = PAPI_NULL, result;

	check(PAPI_create_eventset(&set), "cannot make an event set");
	sampler.refused_event = -1;
	result = prepare_set(set, tid);
	for (int i = 0; !result && i < sampler.nr_events; i++)
		result = arm_event(set, i);
	/* A set cannot be changed once a new thread has inherited it, so a running thread's does so last. */
	if (!result && !sampler.starts_on_exec)
		result = inherit(set);
	result = result ?: PAPI_start(set);
	if (result) {
		snprintf(sampler.refusal, sizeof(sampler.refusal), "%s", PAPIX_last_error());
		drop_set(set);
		return result;
	}
	sampler.sets = grow_array(sampler.sets, sampler.nr_sets, sizeof(set));
	sampler.sets[sampler.nr_sets++] = set;
	return PAPI_OK;
}

/* Open the stream, whose memory the first set then gets. */
static int start_first_set(pid_t tid)
{
	PAPIX_stream_options_t options = choose_stream_options(sampler.settings);

	for (;; options.capacity /= 2) {
		int result;

		check(PAPIX_open_stream(&sampler.stream, &options, sizeof(options)),
		      "cannot record");
		result = start_set(tid);
		if (!result)
			return PAPI_OK;
		PAPIX_close_stream(sampler.stream);
		if (result != PAPI_ENOMEM || sampler.settings->buffer ||
		    options.capacity <= LEAST_CAPACITY)
			return result;
	}
}

static void __attribute__((noreturn)) fail_to_sample(const char *what)
{
	exit_with_text("cannot sample %s: %s", what, sampler.refusal);
}

static const char *target_name(void)
{
	return sampler.starts_on_exec ? "the command" : "the process";
}

static void require_events(const char *const *names, int count, pid_t tid)
{
	sampler.nr_events = count;
	for (int i = 0; i < count; i++) {
		sampler.codes[i] = resolve_event(names[i]);
		if (PAPI_get_event_component(sampler.codes[i]) > CPU_COMPONENT)
			exit_with_text(
				"cannot sample %s: only events of the cpu component can be sampled",
				names[i]);
		check(PAPI_get_event_info(sampler.codes[i], &sampler.infos[i]), names[i]);
	}
	if (start_first_set(tid))
		fail_to_sample(sampler.refused_event < 0 ? target_name() :
							   names[sampler.refused_event]);
}

static int try_event(const char *name, pid_t tid)
{
	int result = PAPI_event_name_to_code(name, sampler.codes);

	sampler.nr_events = 1;
	result = result ?: PAPI_get_event_info(*sampler.codes, sampler.infos);
	if (!result)
		return start_first_set(tid);
	snprintf(sampler.refusal, sizeof(sampler.refusal), "%s", PAPIX_last_error());
	return PAPI_ENOEVNT;
}

/*
 * Sample cycles, or the task clock if cycles cannot be sampled here. A bad --period or --buffer is
 * an error, and no reason to change the event.
 */
static void start_default_event(pid_t tid)
{
	int result = try_event(DEFAULT_EVENT, tid);
	char why[sizeof(sampler.refusal)];

	if (!result)
		return;
	if (result == PAPI_EINVAL || result == PAPI_ENOMEM)
		fail_to_sample(DEFAULT_EVENT);
	memcpy(why, sampler.refusal, sizeof(why));
	require_events(&(const char *){ FALLBACK_EVENT }, 1, tid);
	write_note("sampling the software event " FALLBACK_EVENT " instead of cycles: %s", why);
}

/*
 * Intel has an event for the latency of loads. AMD's IBS picks among all operations; when it counts
 * those instead of cycles, slow loads are no more likely to be picked than fast ones.
 */
static void start_load_event(pid_t tid)
{
	static const char *const names[] = { "cpu/mem-loads/", "cpu_core/mem-loads/", "RETIRED_OPS",
					     "RETIRED_UOPS" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int result = try_event(names[i], tid);

		if (!result)
			return;
		if (result != PAPI_ENOEVNT)
			fail_to_sample("loads for --memory");
	}
	exit_with_text("cannot sample loads for --memory: this machine offers neither Intel's PEBS "
		       "nor AMD's IBS; most virtual machines hide them");
}

static void start_events(const struct settings *settings, pid_t tid)
{
	sampler.settings = settings;
	if (settings->nr_events)
		require_events(settings->events, settings->nr_events, tid);
	else if (settings->samples_memory)
		start_load_event(tid);
	else
		start_default_event(tid);
	for (int i = 0; i < sampler.nr_events; i++)
		write_event(&sampler.events[i]);
}

void sample_command(const struct settings *settings, pid_t pid)
{
	sampler.starts_on_exec = true;
	start_events(settings, pid);
}

/*
 * Start a set on each thread of @process. Returns false if new threads appeared meanwhile, since
 * there is no telling whether they inherited a set.
 */
static bool start_present_threads(const struct settings *settings, pid_t process)
{
	struct id_list before = threads_of(process), after;
	bool is_complete = true;

	for (int i = 0; i < before.count; i++) {
		pid_t tid = before.ids[i];

		if (read_task_status(tid).exited)
			continue;
		if (!sampler.settings)
			start_events(settings, tid);
		else if (start_set(tid) && !read_task_status(tid).exited)
			fail_to_sample(target_name());
	}
	after = threads_of(process);
	for (int i = 0; i < after.count; i++)
		is_complete &= id_list_has(&before, after.ids[i]);
	free(before.ids);
	free(after.ids);
	return is_complete;
}

void sample_process(const struct settings *settings, pid_t pid)
{
	PAPIX_record_t records[64];

	for (int attempt = 1; !start_present_threads(settings, pid); attempt++) {
		if (attempt == MAX_ATTACH_ATTEMPTS) {
			write_note(
				"threads kept starting while papi attached; some may be missing");
			break;
		}
		while (sampler.nr_sets)
			drop_set(sampler.sets[--sampler.nr_sets]);
		while (sampler.stream && take_records(records, ARRAY_SIZE(records)))
			;
	}
	if (!sampler.nr_sets)
		errx(EXIT_FAILURE, "process %d has exited", pid);
}

int sampler_fd(void)
{
	return check(PAPIX_stream_fd(sampler.stream), "cannot wait for samples");
}

int take_records(PAPIX_record_t *records, int max)
{
	return check(PAPIX_read_records(sampler.stream, records, sizeof(*records), max),
		     "cannot read the samples");
}

/* Errors are ignored here, because stop_sampler() meets the same error and reports it. */
void record_losses(void)
{
	PAPIX_sample_totals_t sum = { 0 }, totals;

	for (size_t i = 0; i < sampler.nr_sets; i++) {
		if (PAPIX_get_sample_totals(sampler.sets[i], &totals, sizeof(totals)))
			return;
		sum.lost += totals.lost;
		sum.missed += totals.missed;
		sum.throttles += totals.throttles;
		sum.side_band_lost += totals.side_band_lost;
	}
	if (sum.lost != sampler.totals.lost || sum.throttles != sampler.totals.throttles)
		write_losses(&sum);
	if (sum.side_band_lost && !sampler.totals.side_band_lost)
		write_note(
			"records of mappings may have been lost, so some samples may have no name "
			"or a wrong one; record with a larger --buffer");
	sampler.totals = sum;
}

/* Returns false if a set cannot be read. The coverage of several sets is weighted by their counts. */
static bool read_counts(long long *counts, double *coverages)
{
	double covered[MAX_EVENTS] = { 0 };

	for (size_t set = 0; set < sampler.nr_sets; set++) {
		long long values[MAX_EVENTS];

		if (PAPIX_read_with_coverage(sampler.sets[set], values, coverages))
			return false;
		for (int i = 0; i < sampler.nr_events; i++) {
			counts[i] += values[i];
			covered[i] += (double)values[i] * coverages[i];
		}
	}
	for (int i = 0; i < sampler.nr_events; i++) {
		if (counts[i])
			coverages[i] = covered[i] / (double)counts[i];
	}
	return true;
}

void stop_sampler(bool is_total_complete)
{
	long long counts[MAX_EVENTS] = { 0 };
	double coverages[MAX_EVENTS] = { 0 };

	record_losses();
	if (!read_counts(counts, coverages)) {
		if (!sampler.totals.throttles)
			write_note("samples may be missing: %s", PAPIX_last_error());
	} else if (is_total_complete) {
		for (int i = 0; i < sampler.nr_events; i++)
			write_count(i, counts[i], coverages[i]);
	}
	for (size_t i = 0; i < sampler.nr_sets; i++)
		PAPI_stop(sampler.sets[i], NULL);
}

/* Returns a new text such as "1,000 samples of A, one every 100 (...); 20 samples of B, ...". */
static char *describe_samples(void)
{
	char count[COUNT_TEXT_SIZE], *text = NULL;

	for (int i = 0; i < sampler.nr_events; i++) {
		char *sampling = describe_sampling(&sampler.events[i]), *before = text;

		text = format_text("%s%s%s samples of %s", before ?: "", before ? "; " : "",
				   format_count(count, count_written_samples(i)), sampling);
		free(before);
		free(sampling);
	}
	return text;
}

void print_outcome(const struct destination *destination)
{
	char *samples = describe_samples();
	char *losses[] = { describe_lost(sampler.totals.lost - sampler.totals.missed),
			   describe_lost_to_rival(sampler.totals.missed),
			   describe_throttles(sampler.totals.throttles) };

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (losses[i])
			warn_once("%s", losses[i]);
		free(losses[i]);
	}
	if (!papi_launch_is_parallel(this_launch()))
		warn_text("%s has %s", destination->path, samples);
	else if (destination->kind == DESTINATION_FILE)
		warn_once("each rank records into its own file; %s has %s", destination->path,
			  samples);
	else
		warn_once("each rank records into %s; rank 0 has %s", destination->path, samples);
	free(samples);
}
