// SPDX-License-Identifier: BSD-3-Clause
/* Adding up the facts of a run's recordings, and giving each warning once for all its ranks. */
#include <ctype.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/param.h>

#include "document.h"
#include "format.h"
#include "messages.h"
#include "summary.h"
#include "table.h"

/*
 * Warn if the event was on the PMU for less than this fraction of the time, or if
 * the samples represent less than this fraction of the event's total.
 */
#define GOOD_COVERAGE 0.9
/*
 * With fewer samples, the 95% confidence interval of a share can exceed 5 percentage points each
 * way.
 */
#define ENOUGH_SAMPLES 400

/* The warnings of different ranks count as one if they differ only in their numbers. */
struct rank_warning {
	char *text; /* as the first of @ranks has it */
	long long first_rank;
	bool has_variants;
	struct rank_list ranks;
};

void add_warning(json_t *profile, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	json_array_append_new(json_object_get(profile, "warnings"), json_text(text));
	free(text);
}

static char *without_numbers(const char *text)
{
	char *key = allocate(strlen(text) + 1, 1), *end = key;

	for (; *text; text++) {
		if (!isdigit((unsigned char)*text) && *text != ',')
			*end++ = *text;
	}
	return key;
}

/* Takes @text, which may be NULL for no warning. */
static void warn_for_rank(struct summary *summary, long long rank, char *text)
{
	struct rank_warning *warning;
	json_t *index;
	char *key;

	if (!text)
		return;
	key = summary->has_ranks ? without_numbers(text) : format_text("%s", text);
	index = json_object_get(summary->warning_indexes, key);
	if (index) {
		warning = &summary->warnings[json_integer_value(index)];
		warning->has_variants |= strcmp(warning->text, text) != 0;
		free(text);
	} else {
		json_object_set_new_nocheck(summary->warning_indexes, key,
					    json_integer((json_int_t)summary->nr_warnings));
		summary->warnings =
			grow_array(summary->warnings, summary->nr_warnings, sizeof(*warning));
		warning = &summary->warnings[summary->nr_warnings++];
		*warning = (struct rank_warning){ .text = text, .first_rank = rank };
	}
	list_ranks(&warning->ranks, rank, rank);
	free(key);
}

static const char *name_signal(long long signal)
{
	return signal > 0 && signal < NSIG ? strsignal((int)signal) : "Unknown";
}

/* Returns NULL if the command ran to its own end. */
static char *describe_cut(const struct recording *recording)
{
	double seconds = (double)recording->nanoseconds / 1e9;

	if (!recording->complete)
		return format_text(
			"the recording was cut short; the profile covers its first %.2f s",
			seconds);
	if (recording->signal)
		return format_text("the run was cut short after %.2f s, by signal %lld (%s)",
				   seconds, recording->signal, name_signal(recording->signal));
	if (recording->forwarded_signal)
		return format_text(
			"the run may have been cut short: the command got signal %lld (%s), and exited after %.2f s",
			recording->forwarded_signal, name_signal(recording->forwarded_signal),
			seconds);
	return NULL;
}

/* The lost samples of several events cannot be told apart, so each event gets the benefit of all. */
static char *describe_poor_coverage(const struct recording *recording,
				    const struct recorded_event *event)
{
	const char *name = recording->nr_events > 1 ? event->name : "the event";
	double coverage = (double)event->coverage / FULL_COVERAGE;
	double sampled = event->sum_of_periods *
			 (1 + share_of((double)recording->lost, (double)event->nr_samples));

	if (!event->has_count)
		return NULL;
	if (coverage < GOOD_COVERAGE)
		return format_text(
			"%s was sampled only %.0f%% of the time, because other events occupied the hardware counters",
			name, 100 * coverage);
	if (event->nr_samples && sampled < GOOD_COVERAGE * (double)event->count)
		return format_text(
			"the samples represent only %.0f%% of %s; the rest occurred %sin "
			"threads that ended before their next sample",
			100 * sampled / (double)event->count,
			recording->nr_events > 1 ? event->name : "the events",
			strcmp(event->units, "ns") ? "" : "in the kernel, or ");
	return NULL;
}

static void collect_warnings(struct summary *summary, const struct recording *recording,
			     long long rank)
{
	char *cut = describe_cut(recording);

	summary->is_cut_short |= !!cut;
	warn_for_rank(summary, rank, cut);
	for (size_t i = 0; i < recording->notes.count; i++)
		warn_for_rank(summary, rank, format_text("%s", recording->notes.items[i]));
	warn_for_rank(summary, rank, describe_lost(recording->lost - recording->lost_to_rival));
	warn_for_rank(summary, rank, describe_lost_to_rival(recording->lost_to_rival));
	warn_for_rank(summary, rank, describe_throttles(recording->throttles));
	for (size_t i = 0; i < recording->nr_events; i++)
		warn_for_rank(summary, rank,
			      describe_poor_coverage(recording, &recording->events[i]));
}

/* Returns a new text that is equal for two recordings only if their samples can be added up. */
static char *describe_settings(const struct recording *recording)
{
	static const char *const unwindings[] = { "", " with -g", " with --frame-pointers" };
	char *text = format_text("%s", ""), *before;

	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct recorded_event *event = &recording->events[i];

		before = text;
		text = format_text("%s%s%s %s %lld", before, i ? " and " : "", event->name,
				   event->rate ? "at the rate" : "every",
				   event->rate ?: event->period);
		free(before);
	}
	before = text;
	text = format_text("%s%s%s", before, unwindings[recording->unwinding],
			   recording->has_memory_samples ? " with --memory" : "");
	free(before);
	return text;
}

static void start_summary(struct summary *summary, const struct recording *recording)
{
	struct recording *all = &summary->all;
	json_t *command = json_array();

	summary->settings = describe_settings(recording);
	summary->shown_event = select_event(summary->options, recording);
	if (summary->shown_event < 0)
		exit_with_text("the recording has no event %s; it samples %s",
			       summary->options->event, summary->settings);
	for (size_t i = 0; i < recording->arguments.count; i++)
		json_array_append_new(command, json_text(recording->arguments.items[i]));
	summary->facts =
		json_pack("{so so}", "command", command, "backend", json_text(recording->backend));
	summary->warning_indexes = json_object();
	*all = (struct recording){
		.nr_events = recording->nr_events,
		.unwinding = recording->unwinding,
		.has_memory_samples = recording->has_memory_samples,
		.attached = recording->attached,
		.complete = true,
	};
	for (size_t i = 0; i < all->nr_events; i++) {
		const struct recorded_event *event = &recording->events[i];

		all->events[i] = (struct recorded_event){
			.name = format_text("%s", event->name),
			.units = format_text("%s", event->units),
			.period = event->period,
			.rate = event->rate,
			.precision = event->precision,
			.coverage = FULL_COVERAGE,
			.has_count = true,
		};
	}
}

/* Only a forged file has numbers that are large enough to overflow. */
static void add_saturating(long long *sum, long long value)
{
	if (__builtin_add_overflow(*sum, value, sum))
		*sum = LLONG_MAX;
}

static void add_event(struct recorded_event *all, const struct recorded_event *event)
{
	all->nr_samples += event->nr_samples;
	add_saturating(&all->count, event->count);
	all->precision = MIN(all->precision, event->precision);
	all->coverage = MIN(all->coverage, event->coverage);
	all->has_count &= event->has_count;
}

char *add_to_summary(struct summary *summary, const struct recording *recording, long long rank)
{
	struct recording *all = &summary->all;
	char *settings, *mismatch = NULL;

	if (!summary->facts)
		start_summary(summary, recording);
	settings = describe_settings(recording);
	if (strcmp(settings, summary->settings) != 0 || recording->nr_events != all->nr_events)
		mismatch = format_text("it samples %s, but the first rank %s", settings,
				       summary->settings);
	free(settings);
	if (mismatch)
		return mismatch;
	for (size_t i = 0; i < all->nr_events; i++)
		add_event(&all->events[i], &recording->events[i]);
	add_saturating(&all->lost, recording->lost);
	add_saturating(&all->throttles, recording->throttles);
	all->nanoseconds = MAX(all->nanoseconds, recording->nanoseconds);
	all->complete &= recording->complete;
	all->exit_code = all->exit_code ?: recording->exit_code;
	all->signal = all->signal ?: recording->signal;
	collect_warnings(summary, recording, rank);
	return NULL;
}

static json_t *integer_if(bool known, long long value)
{
	return known ? json_integer(value) : json_null();
}

void describe_ending(json_t *object, const struct recording *recording)
{
	bool complete = recording->complete;

	json_object_set_new(object, "seconds", json_real((double)recording->nanoseconds / 1e9));
	json_object_set_new(object, "complete", json_boolean(complete));
	json_object_set_new(object, "exit_code",
			    integer_if(complete && !recording->signal && !recording->attached,
				       recording->exit_code));
	json_object_set_new(object, "signal",
			    integer_if(complete && recording->signal, recording->signal));
}

static void add_rank_warnings(json_t *profile, struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_warnings; i++) {
		struct rank_warning *warning = &summary->warnings[i];
		char *ranks = name_ranks(&warning->ranks);

		if (!summary->has_ranks)
			add_warning(profile, "%s", warning->text);
		else if (warning->has_variants)
			add_warning(profile, "%s, with the figures of rank %lld: %s", ranks,
				    warning->first_rank, warning->text);
		else
			add_warning(profile, "%s: %s", ranks, warning->text);
		free(ranks);
		free(warning->text);
		free_rank_list(&warning->ranks);
	}
	free(summary->warnings);
	json_decref(summary->warning_indexes);
}

static void add_warnings(json_t *profile, struct summary *summary, const struct job *job)
{
	json_t *warnings = json_array();
	size_t nr_skipped = json_array_size(job->skipped);

	json_object_set_new(profile, "warnings", warnings);
	add_job_warnings(job, warnings);
	if (nr_skipped)
		add_warning(profile, "%zu %s left out; the first is %s: %s", nr_skipped,
			    nr_skipped == 1 ? "file is" : "files are",
			    text_in(json_array_get(job->skipped, 0), "file"),
			    text_in(json_array_get(job->skipped, 0), "reason"));
	add_rank_warnings(profile, summary);
	if (!summary->selected.samples && text_in(profile, "filter"))
		add_warning(profile, "no sample passes the filter");
	else if (summary->selected.samples < ENOUGH_SAMPLES)
		add_warning(profile, "%s; record a longer run, or with a smaller --period",
			    summary->selected.samples ? "with so few samples the shares are rough" :
							"there are no samples");
}

static json_t *describe_event(const struct recorded_event *event)
{
	return json_pack(
		"{so so so so sI so so sI}", "event", json_text(event->name), "units",
		json_text(event->units), "period", integer_if(!event->rate, event->period), "rate",
		integer_if(event->rate, event->rate), "precision", event->precision, "count",
		integer_if(event->has_count, event->count), "coverage",
		event->has_count ? json_real((double)event->coverage / FULL_COVERAGE) : json_null(),
		"samples", event->nr_samples);
}

/* The shown event's keys are also those of the profile itself. Frees the events' names. */
static void add_events(json_t *profile, struct summary *summary)
{
	json_t *events = add_table(profile, "events");

	for (size_t i = 0; i < summary->all.nr_events; i++) {
		json_array_append_new(events, describe_event(&summary->all.events[i]));
		free(summary->all.events[i].name);
		free(summary->all.events[i].units);
	}
	json_object_update(profile, json_array_get(events, summary->shown_event));
	json_object_set_new(profile, "samples", json_integer(summary->selected.samples));
	json_object_set_new(profile, "estimate", json_real(summary->selected.estimate));
	set_new_text(profile, "filter", describe_filters(summary->options));
}

json_t *finish_summary(struct summary *summary, const struct job *job)
{
	const struct recording *all = &summary->all;
	json_t *profile = summary->facts;

	json_object_update_new(profile, describe_job(job));
	json_object_set_new(
		profile, "rank",
		integer_if(!summary->has_ranks && job->run.rank != NO_RANK, job->run.rank));
	json_object_set(profile, "skipped", job->skipped);
	describe_ending(profile, all);
	if (job->missing.count || job->nr_read < job->nr_files)
		json_object_set_new(profile, "complete", json_false());
	json_object_set_new(profile, "cut_short", json_boolean(summary->is_cut_short));
	json_object_set_new(profile, "attached", integer_if(all->attached, all->attached));
	add_events(profile, summary);
	json_object_set_new(profile, "lost", json_integer(all->lost));
	json_object_set_new(profile, "throttles", json_integer(all->throttles));
	add_warnings(profile, summary, job);
	free(summary->settings);
	return profile;
}
