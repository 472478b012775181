// SPDX-License-Identifier: BSD-3-Clause
/* Collecting the findings of papi doctor, each with a verdict and the steps of its fix. */
#include <stdarg.h>

#include "doctor.h"
#include "document.h"

static json_t *format_json(const char *format, va_list args)
{
	char text[2 * PAPI_HUGE_STR_LEN];

	vsnprintf(text, sizeof(text), format, args);
	return json_text(text);
}

void add_finding(struct diagnosis *diagnosis, enum verdict verdict, const char *cause,
		 const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_array_append_new(diagnosis->findings,
			      json_pack("{ss si ss so s[]}", "check", diagnosis->check, "status",
					verdict, "cause", cause, "text", format_json(format, args),
					"fix"));
	va_end(args);
}

void add_fix(struct diagnosis *diagnosis, const char *format, ...)
{
	json_t *last =
		json_array_get(diagnosis->findings, json_array_size(diagnosis->findings) - 1);
	va_list args;

	va_start(args, format);
	json_array_append_new(json_object_get(last, "fix"), format_json(format, args));
	va_end(args);
}

json_t *settle_findings(const struct diagnosis *diagnosis)
{
	/*
	 * If /dev/papi opens, the library uses it and never falls back to perf, even without
	 * rights.
	 */
	bool has_backend =
		diagnosis->device_opens ? diagnosis->device_counts : diagnosis->perf_works;
	const char *const names[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_NOTE] = "note",
		[VERDICT_FAIL] = "fail",
		[VERDICT_BLOCKED] = has_backend || diagnosis->hardware_works ? "note" : "fail",
	};
	json_t *findings = json_deep_copy(diagnosis->findings), *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		json_int_t verdict = integer_in(finding, "status");

		json_object_set_new(finding, "status", json_string(names[verdict]));
	}
	return findings;
}
