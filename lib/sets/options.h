/* SPDX-License-Identifier: BSD-3-Clause */
/* The options of one event set, as PAPI_get_opt() and PAPI_set_opt() pass them on. */
#ifndef PAPI_SETS_OPTIONS_H
#define PAPI_SETS_OPTIONS_H

#include "events/component.h"

/* What is reported as a multiplexed event's turn; the kernel's is at most this. */
#define MULTIPLEX_NS 10000000

bool papi_is_set_option(int option);
int papi_set_option_get(int option, PAPI_option_t *value);
int papi_set_option_set(int option, const PAPI_option_t *value);

/* The lock is held. @domain becomes what is available if it is PAPI_DOM_ALL. */
int papi_check_domain(struct component *component, int *domain, int code_if_unavailable);
int papi_check_granularity(struct component *component, int granularity);

#endif
