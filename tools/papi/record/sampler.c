// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the event, period and ring size for papi record, and running its event set. */
#include <sched.h>
#include <sys/param.h>

#include "event_name.h"
#include "profile/messages.h"
#include "rank_messages.h"
#include "sampler.h"
#include "table.h"
#include "text.h"
#include "writer.h"

#define DEFAULT_EVENT "PAPI_TOT_CYC"
#define FALLBACK_EVENT "perf::TASK-CLOCK"

/* This many samples fit in the memory that perf lets an unprivileged user lock for each CPU. */
#define BUFFER_PER_CPU 8192
#define MAX_DEFAULT_BUFFER (1 << 18)
#define MIN_DEFAULT_BUFFER 64

static struct {
	int set;
	PAPI_event_info_t event;
	PAPIX_sampling_t sampling;
	PAPIX_sample_totals_t totals;
} sampler = { .set = PAPI_NULL };

/*
 * Guess from the event's name a period that gives a busy thread a few thousand samples a second.
 * The large periods are primes, so that sampling does not fall into step with a loop.
 */
static int default_period(const PAPI_event_info_t *event)
{
	static const struct {
		const char *word;
		int period;
	} periods[] = {
		{ "CYC", 1000003 },
		{ "CLK", 1000003 },
		{ "TOT_INS", 1000003 },
		{ "::INSTRUCTION", 1000003 },
		{ "RETIRED_INST", 1000003 },
		{ "INST_RETIRED", 1000003 },
		{ "FAULTS", 1 },
		{ "SWITCHES", 1 },
		{ "MIGRATIONS", 1 },
		{ "::CS", 1 },
	};
	char name[sizeof(event->symbol) + 2];

	if (!strcmp(event->units, "ns"))
		return 250007;
	snprintf(name, sizeof(name), "::%s", event->symbol);
	for (size_t i = 0; i < ARRAY_SIZE(periods); i++) {
		if (strcasestr(name, periods[i].word))
			return periods[i].period;
	}
	return 100003;
}

/*
 * The capacity for all CPUs together. Ranks are often free to run on a whole socket or node, so a
 * rank takes no more than its share of the node, which is one CPU if the launcher does not tell.
 */
static int default_buffer(void)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN), share = nr_cpus;
	const struct launch *launch = this_launch();
	cpu_set_t allowed;

	if (papi_launch_is_parallel(launch))
		share = MAX(nr_cpus / (launch->node_size ?: nr_cpus), 1);
	if (!sched_getaffinity(0, sizeof(allowed), &allowed))
		share = MIN(share, CPU_COUNT(&allowed));
	return (int)MIN(share * BUFFER_PER_CPU, MAX_DEFAULT_BUFFER);
}

/*
 * Turn sampling on for event @code. Unless the user chose the size of the ring, halve that size for
 * as long as the memory for it is refused.
 */
static int arm(const struct sampler_options *options, int code)
{
	for (int buffer = options->buffer ?: default_buffer();; buffer /= 2) {
		int result;

		sampler.sampling = (PAPIX_sampling_t){
			.period = options->period ?: default_period(&sampler.event),
			.flags = options->buffer ? 0 : PAPIX_SAMPLING_SHARE_CAPACITY,
			.precision = PAPIX_PRECISION_EXACT,
			.capacity = buffer,
			.wakeup = buffer / 4,
		};
		result = PAPIX_sample(sampler.set, code, &sampler.sampling,
				      sizeof(sampler.sampling));
		if (result != PAPI_ENOMEM || options->buffer || buffer <= MIN_DEFAULT_BUFFER)
			return result;
	}
}

static void create_set(pid_t pid)
{
	PAPI_option_t inherit = { .inherit.inherit = PAPI_INHERIT_ALL };
	int result = PAPI_create_eventset(&sampler.set);

	inherit.inherit.eventset = sampler.set;
	result = result ?: PAPI_assign_eventset_component(sampler.set, CPU_COMPONENT);
	result = result ?: PAPI_attach(sampler.set, pid);
	result = result ?: PAPI_set_opt(PAPI_INHERIT, &inherit);
	check(result ?: PAPIX_set_start_on_exec(sampler.set, 1), "cannot sample the command");
}

static int try_event(const struct sampler_options *options, int code)
{
	int result = PAPI_get_event_info(code, &sampler.event);

	result = result ?: PAPI_add_event(sampler.set, code);
	return result ?: arm(options, code);
}

static void require_event(const struct sampler_options *options, const char *name)
{
	int code = resolve_event(name);

	if (PAPI_get_event_component(code) > CPU_COMPONENT)
		exit_with_text("cannot sample %s: only events of the cpu component can be sampled",
			       name);
	if (try_event(options, code))
		exit_with_text("cannot sample %s: %s", name, PAPIX_last_error());
}

/*
 * Sample cycles, or the task clock if cycles cannot be sampled here. A bad --period or --buffer is
 * an error, and no reason to change the event.
 */
static void choose_event(const struct sampler_options *options)
{
	int code, result = PAPI_event_name_to_code(DEFAULT_EVENT, &code);
	char why[512];

	result = result ?: try_event(options, code);
	if (!result)
		return;
	if (result == PAPI_EINVAL || result == PAPI_ENOMEM)
		check(result, "cannot sample " DEFAULT_EVENT);
	snprintf(why, sizeof(why), "%s", PAPIX_last_error());
	if (PAPI_num_events(sampler.set) > 0)
		check(PAPI_remove_event(sampler.set, code), "cannot change the event");
	require_event(options, FALLBACK_EVENT);
	write_note("sampling the software event " FALLBACK_EVENT " instead of cycles: %s", why);
}

int start_sampler(const struct sampler_options *options, pid_t pid)
{
	create_set(pid);
	if (options->event)
		require_event(options, options->event);
	else
		choose_event(options);
	check(PAPI_start(sampler.set), "cannot start sampling");
	write_event(sampler.event.symbol, sampler.event.units, &sampler.sampling);
	return check(PAPIX_sample_fd(sampler.set), "cannot wait for samples");
}

int take_samples(PAPIX_sample_t *samples, int max)
{
	return check(PAPIX_read_samples(sampler.set, samples, sizeof(*samples), max),
		     "cannot read the samples");
}

/* Errors are ignored here, because stop_sampler() meets the same error and reports it. */
void record_losses(void)
{
	PAPIX_sample_totals_t totals;

	if (PAPIX_get_sample_totals(sampler.set, &totals, sizeof(totals)))
		return;
	if (totals.lost != sampler.totals.lost || totals.throttles != sampler.totals.throttles)
		write_losses(&totals);
	sampler.totals = totals;
}

void stop_sampler(bool is_total_complete)
{
	long long count;
	double coverage;

	record_losses();
	if (PAPIX_read_with_coverage(sampler.set, &count, &coverage)) {
		if (!sampler.totals.throttles)
			write_note("samples may be missing: %s", PAPIX_last_error());
	} else if (is_total_complete) {
		write_count(count, coverage);
	}
	PAPI_stop(sampler.set, NULL);
}

void print_outcome(const struct destination *destination)
{
	char *sampling = describe_sampling(sampler.event.symbol, sampler.event.units,
					   sampler.sampling.period, sampler.sampling.precision);
	char *losses[] = { describe_lost(sampler.totals.lost),
			   describe_throttles(sampler.totals.throttles) };
	char count[COUNT_TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (losses[i])
			warn_once("%s", losses[i]);
		free(losses[i]);
	}
	format_count(count, count_written_samples());
	if (!papi_launch_is_parallel(this_launch()))
		warn_text("%s has %s samples of %s", destination->path, count, sampling);
	else if (destination->kind == DESTINATION_FILE)
		warn_once("each rank records into its own file; %s has %s samples of %s",
			  destination->path, count, sampling);
	else
		warn_once("each rank records into %s; rank 0 has %s samples of %s",
			  destination->path, count, sampling);
	free(sampling);
}
