// SPDX-License-Identifier: BSD-3-Clause
/* The part of a profile that describes the run, and the warnings about its reliability. */
#include <stdarg.h>

#include "document.h"
#include "format.h"
#include "profile.h"
#include "messages.h"

/*
 * Warn if the event was on the PMU for less than this fraction of the time, or if the samples
 * represent less than this fraction of the event's total.
 */
#define GOOD_COVERAGE 0.9
/*
 * With fewer samples, the 95% confidence interval of a share can exceed 5 percentage points each
 * way.
 */
#define ENOUGH_SAMPLES 400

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

static void add_loss_warnings(json_t *profile, const struct recording *recording)
{
	char *losses[] = { describe_lost(recording->lost),
			   describe_throttles(recording->throttles) };

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (losses[i])
			add_warning(profile, "%s", losses[i]);
		free(losses[i]);
	}
}

static void add_coverage_warning(json_t *profile, const struct recording *recording)
{
	double coverage = (double)recording->coverage / FULL_COVERAGE;
	double sampled = ((double)recording->nr_samples + (double)recording->lost) *
			 (double)recording->period;

	if (coverage < GOOD_COVERAGE)
		add_warning(
			profile,
			"the event was sampled only %.0f%% of the time, because other events occupied the hardware counters",
			100 * coverage);
	else if (recording->nr_samples && sampled < GOOD_COVERAGE * (double)recording->count)
		add_warning(
			profile,
			"the samples represent only %.0f%% of the events; the rest occurred %sin "
			"threads that ended before their next sample",
			100 * sampled / (double)recording->count,
			strcmp(recording->units, "ns") ? "" : "in the kernel, or ");
}

static void add_warnings(json_t *profile, const struct recording *recording)
{
	if (!recording->complete)
		add_warning(profile,
			    "the recording was cut short; the profile covers its first %.2f s",
			    (double)recording->nanoseconds / 1e9);
	for (size_t i = 0; i < recording->notes.count; i++)
		add_warning(profile, "%s", recording->notes.items[i]);
	add_loss_warnings(profile, recording);
	if (recording->has_count)
		add_coverage_warning(profile, recording);
	if (recording->nr_samples < ENOUGH_SAMPLES)
		add_warning(profile, "%s; record a longer run, or with a smaller --period",
			    recording->nr_samples ? "with so few samples the shares are rough" :
						    "there are no samples");
}

static json_t *integer_if(bool known, long long value)
{
	return known ? json_integer(value) : json_null();
}

json_t *summarize_recording(const struct recording *recording)
{
	json_t *profile = json_object(), *command = json_array();
	bool complete = recording->complete;

	for (size_t i = 0; i < recording->arguments.count; i++)
		json_array_append_new(command, json_text(recording->arguments.items[i]));
	json_object_set_new(profile, "command", command);
	json_object_set_new(profile, "complete", json_boolean(complete));
	json_object_set_new(profile, "exit_code",
			    integer_if(complete && !recording->signal, recording->exit_code));
	json_object_set_new(profile, "signal",
			    integer_if(complete && recording->signal, recording->signal));
	json_object_set_new(profile, "seconds", json_real((double)recording->nanoseconds / 1e9));
	json_object_set_new(profile, "event", json_text(recording->event));
	json_object_set_new(profile, "units", json_text(recording->units));
	json_object_set_new(profile, "period", json_integer(recording->period));
	json_object_set_new(profile, "precision", json_integer(recording->precision));
	json_object_set_new(profile, "backend", json_text(recording->backend));
	json_object_set_new(profile, "count", integer_if(recording->has_count, recording->count));
	json_object_set_new(profile, "coverage",
			    recording->has_count ?
				    json_real((double)recording->coverage / FULL_COVERAGE) :
				    json_null());
	json_object_set_new(profile, "samples", json_integer((json_int_t)recording->nr_samples));
	json_object_set_new(profile, "lost", json_integer(recording->lost));
	json_object_set_new(profile, "throttles", json_integer(recording->throttles));
	json_object_set_new(profile, "warnings", json_array());
	add_warnings(profile, recording);
	return profile;
}
