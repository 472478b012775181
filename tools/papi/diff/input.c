// SPDX-License-Identifier: BSD-3-Clause
/* Loading a result through the reader of its kind, and finding what is missing from it. */
#include <sys/stat.h>

#include "document.h"
#include "input.h"
#include "job.h"
#include "profile/profile.h"
#include "regions/describe.h"
#include "spool.h"
#include "stat/load.h"
#include "text.h"

/* A profile may lack this share of its samples, or of their names, and still count as whole. */
#define TOLERATED_SHARE 0.01

/* Returns NULL unless @path holds papi report's JSON of a profile, regions or a run of stat. */
static json_t *load_saved_report(const char *path, enum result_kind *kind)
{
	const char *file = readable_path(path);
	struct stat status;
	FILE *stream = !stat(file, &status) && S_ISREG(status.st_mode) ? fopen(file, "re") : NULL;
	json_t *document;
	char start[4] = "";

	if (!stream)
		return NULL;
	if (fgets(start, sizeof(start), stream))
		fseek(stream, (long)byte_order_mark_length(start), SEEK_SET);
	document = json_loadf(stream, 0, NULL);
	fclose(stream);
	if (json_is_array(json_object_get(document, "functions"))) {
		*kind = RESULT_RECORDING;
	} else if (json_is_array(json_object_get(document, "regions"))) {
		*kind = RESULT_REGIONS;
	} else if (json_is_integer(json_object_get(document, "ranks"))) {
		*kind = RESULT_STAT;
	} else {
		json_decref(document);
		return NULL;
	}
	if (integer_in(document, "version") != 1)
		exit_with_text("cannot read %s: this papi reads only reports of version 1", path);
	return document;
}

json_t *load_result(struct result *found)
{
	const struct job_source *source = &found->source;
	json_t *result = NULL;

	/* A saved report begins like a result of papi stat, or like any JSON once it is sorted. */
	if (found->kind != RESULT_RECORDING && !source->nr_files &&
	    rank_in_name(source->path, JSON_SUFFIX) == NO_RANK)
		result = load_saved_report(source->path, &found->kind);
	if (result)
		return result;
	if (found->kind == RESULT_REGIONS)
		return describe_regions(source);
	if (found->kind == RESULT_STAT)
		return load_stat_result(source);
	result = load_profile(source, &(struct profile_options){ 0 }, NULL, NULL);
	if (!result)
		exit(EXIT_FAILURE);
	return result;
}

static char *why_profile_incomplete(const json_t *profile)
{
	const json_t *functions = json_object_get(profile, "functions");
	const json_t *coverage = json_object_get(profile, "coverage");
	double nr_samples = number_in(profile, "samples"), nr_listed = 0;

	for (size_t i = 0; i < json_array_size(functions); i++)
		nr_listed += number_in(json_array_get(functions, i), "samples");
	if (!nr_samples)
		return format_text("it has no samples");
	if (nr_listed < nr_samples)
		return format_text("it was saved with --top, and lacks functions");
	if (number_in(profile, "lost") > TOLERATED_SHARE * nr_samples)
		return format_text("%lld samples were lost", integer_in(profile, "lost"));
	if (integer_in(profile, "throttles"))
		return format_text("the kernel throttled the sampling");
	if (!json_is_number(coverage))
		return format_text("some of the command's work was not sampled");
	if (json_number_value(coverage) < 1 - TOLERATED_SHARE)
		return format_text("the event was sampled only %.0f%% of the time",
				   100 * json_number_value(coverage));
	if (number_in(profile, "unnamed") > TOLERATED_SHARE * nr_samples)
		return format_text("the names of %.1f%% of its samples cannot be found",
				   100 * number_in(profile, "unnamed") / nr_samples);
	return NULL;
}

char *why_incomplete(const json_t *result, enum result_kind kind)
{
	const json_t *cut_short = json_object_get(result, "cut_short");
	const char *missing = text_in(result, "missing_ranks");

	if (missing && *missing)
		return format_text("these ranks are missing: %.100s", missing);
	if (json_array_size(json_object_get(result, "skipped")))
		return format_text("some of its files cannot be used");
	if (integer_in(result, "signal"))
		return format_text("the command was ended by signal %lld",
				   integer_in(result, "signal"));
	if (json_is_true(cut_short) || json_array_size(cut_short))
		return format_text("the run was cut short");
	if (integer_in(result, "exit_code"))
		return format_text("the command failed, with exit status %lld",
				   integer_in(result, "exit_code"));
	if (json_is_false(json_object_get(result, "complete")))
		return format_text("papi report says what it lacks");
	if (kind == RESULT_REGIONS &&
	    (json_int_t)json_array_size(json_object_get(result, "regions")) <
		    integer_in(result, "region_count"))
		return format_text("it was saved with --top, and lacks regions");
	return kind == RESULT_RECORDING ? why_profile_incomplete(result) : NULL;
}
