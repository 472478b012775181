/* SPDX-License-Identifier: BSD-3-Clause */
/* How the names in a formula are matched with the names of counted events. */
#ifndef PAPI_METRICS_BINDING_H
#define PAPI_METRICS_BINDING_H

#include <papi_ext.h>
#include <stdbool.h>
#include <string.h>

/* An input with a '*' is a glob, and stands for the sum of all events that match it. */
static inline bool papi_input_is_glob(const char *input)
{
	return strchr(input, '*');
}

bool papi_input_matches(const char *input, const char *event);

bool papi_formula_has_glob(const PAPIX_formula_t *formula);

#endif
