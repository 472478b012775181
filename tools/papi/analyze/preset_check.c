// SPDX-License-Identifier: BSD-3-Clause
/* "papi analyze --presets": comparing what a preset counted with the signature of its name. */
#include "document.h"
#include "preset_check.h"

/* Whether @signature is among the best fits, with a factor of 1. */
static bool counts(const struct finding *finding, const struct signature *signature)
{
	for (size_t i = 0; i < finding->nr_fits; i++)
		if (finding->fits[i].signature == signature)
			return has_unit_factor(&finding->fits[i]);
	return false;
}

bool check_preset(json_t *row, const struct subject *subject, const struct finding *finding,
		  const char *note)
{
	const struct signature *expected = preset_signature(subject->event);
	const char *status, *fault = NULL;

	if (subject->error)
		status = fault = "error";
	else if (!expected || !fit_signature(expected, subject).signature)
		status = "untested";
	else if (counts(finding, expected))
		status = "ok";
	else if (finding->verdict == VERDICT_DEAD || finding->verdict == VERDICT_RARE)
		status = fault = "dead";
	else if (note)
		status = "approximate";
	else
		status = fault = "differs";

	json_object_set_new(row, "expected", json_text(expected ? expected->name : NULL));
	json_object_set_new(row, "status", json_string(status));
	json_object_set_new(row, "note", json_text(note));
	return !fault;
}
