/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether a preset counts what its name promises. */
#ifndef PAPI_ANALYZE_PRESET_CHECK_H
#define PAPI_ANALYZE_PRESET_CHECK_H

#include <jansson.h>

#include "fit.h"

/*
 * Add the keys "expected", "status" and "note" to @row. @note is the note in the preset's
 * definition, or NULL; a preset with a note is allowed to be approximate. Returns false if the
 * status is "error", "dead" or "differs".
 */
bool check_preset(json_t *row, const struct subject *subject, const struct finding *finding,
		  const char *note);

#endif
