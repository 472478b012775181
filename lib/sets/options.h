/* SPDX-License-Identifier: BSD-3-Clause */
/* The options of one event set, as PAPI_get_opt() and PAPI_set_opt() pass them on. */
#ifndef PAPI_SETS_OPTIONS_H
#define PAPI_SETS_OPTIONS_H

#include "events/component.h"

/* The multiplexing interval that PAPI_get_opt() reports. The kernel's own is at most this long. */
#define MULTIPLEX_NS 10000000

/* Does the PAPI_set_opt() code @option apply to one set? Only such codes may be got or set here. */
bool papi_is_set_option(int option);
int papi_set_option_get(int option, PAPI_option_t *value);
int papi_set_option_set(int option, const PAPI_option_t *value);

/* See set_options.background. The set must be bound to a component. */
int papi_set_make_background(int handle);

/*
 * Check a domain or a granularity against what @component offers. A *@domain of PAPI_DOM_ALL is
 * replaced by the available domains. The caller holds the library lock.
 */
int papi_check_domain(struct component *component, int *domain, int code_if_unavailable);
int papi_check_granularity(struct component *component, int granularity);

#endif
