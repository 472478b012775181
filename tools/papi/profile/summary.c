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

static char *describe_poor_coverage(const struct recording *recording)
{
	double coverage = (double)recording->coverage / FULL_COVERAGE;
	double sampled = ((double)recording->nr_samples + (double)recording->lost) *
			 (double)recording->period;

	if (!recording->has_count)
		return NULL;
	if (coverage < GOOD_COVERAGE)
		return format_text(
			"the event was sampled only %.0f%% of the time, because other events occupied the hardware counters",
			100 * coverage);
	if (recording->nr_samples && sampled < GOOD_COVERAGE * (double)recording->count)
		return format_text(
			"the samples represent only %.0f%% of the events; the rest occurred %sin "
			"threads that ended before their next sample",
			100 * sampled / (double)recording->count,
			strcmp(recording->units, "ns") ? "" : "in the kernel, or ");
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
	warn_for_rank(summary, rank, describe_lost(recording->lost));
	warn_for_rank(summary, rank, describe_throttles(recording->throttles));
	warn_for_rank(summary, rank, describe_poor_coverage(recording));
}

static void start_summary(struct summary *summary, const struct recording *recording)
{
	json_t *command = json_array();

	for (size_t i = 0; i < recording->arguments.count; i++)
		json_array_append_new(command, json_text(recording->arguments.items[i]));
	summary->facts =
		json_pack("{so so so sI so}", "command", command, "event",
			  json_text(recording->event), "units", json_text(recording->units),
			  "period", recording->period, "backend", json_text(recording->backend));
	summary->warning_indexes = json_object();
	summary->all = (struct recording){
		.event = format_text("%s", recording->event),
		.period = recording->period,
		.precision = recording->precision,
		.coverage = FULL_COVERAGE,
		.has_count = true,
		.complete = true,
	};
}

/* Only a forged file has numbers that are large enough to overflow. */
static void add_saturating(long long *sum, long long value)
{
	if (__builtin_add_overflow(*sum, value, sum))
		*sum = LLONG_MAX;
}

char *add_to_summary(struct summary *summary, const struct recording *recording, long long rank)
{
	struct recording *all = &summary->all;

	if (!summary->facts)
		start_summary(summary, recording);
	if (strcmp(recording->event, all->event) != 0 || recording->period != all->period)
		return format_text("it samples %s every %lld, but the first rank %s every %lld",
				   recording->event, recording->period, all->event, all->period);
	all->nr_samples += recording->nr_samples;
	add_saturating(&all->lost, recording->lost);
	add_saturating(&all->throttles, recording->throttles);
	add_saturating(&all->count, recording->count);
	all->nanoseconds = MAX(all->nanoseconds, recording->nanoseconds);
	all->precision = MIN(all->precision, recording->precision);
	all->coverage = MIN(all->coverage, recording->coverage);
	all->has_count &= recording->has_count;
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
			    integer_if(complete && !recording->signal, recording->exit_code));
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
	if (summary->all.nr_samples < ENOUGH_SAMPLES)
		add_warning(profile, "%s; record a longer run, or with a smaller --period",
			    summary->all.nr_samples ? "with so few samples the shares are rough" :
						      "there are no samples");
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
	json_object_set_new(profile, "precision", json_integer(all->precision));
	json_object_set_new(profile, "count", integer_if(all->has_count, all->count));
	json_object_set_new(profile, "coverage",
			    all->has_count ? json_real((double)all->coverage / FULL_COVERAGE) :
					     json_null());
	json_object_set_new(profile, "samples", json_integer(all->nr_samples));
	json_object_set_new(profile, "lost", json_integer(all->lost));
	json_object_set_new(profile, "throttles", json_integer(all->throttles));
	add_warnings(profile, summary, job);
	free(all->event);
	return profile;
}
