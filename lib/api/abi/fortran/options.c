// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: domains, granularities and multiplexing. */
#include <stddef.h>

#include "base/error.h"
#include "fortran.h"

static int get_default(int option, int *value)
{
	int result = PAPI_get_opt(option, NULL);

	if (result < 0)
		return result;
	*value = result;
	return PAPI_OK;
}

SUBROUTINE(get_domain, GET_DOMAIN, const int *set, int *domain, const int *mode, int *check)
{
	PAPI_option_t option = { .domain.eventset = *set };

	if (*mode == PAPI_DEFDOM) {
		*check = get_default(PAPI_DEFDOM, domain);
	} else if (*mode == PAPI_DOMAIN) {
		*check = PAPI_get_opt(PAPI_DOMAIN, &option);
		if (!*check)
			*domain = option.domain.domain;
	} else {
		*check = papi_fail(PAPI_EINVAL, "the mode must be PAPI_DOMAIN or PAPI_DEFDOM");
	}
}

SUBROUTINE(set_domain, SET_DOMAIN, const int *domain, int *check)
{
	*check = PAPI_set_domain(*domain);
}

SUBROUTINE(set_cmp_domain, SET_CMP_DOMAIN, const int *domain, const int *component, int *check)
{
	*check = PAPI_set_cmp_domain(*domain, *component);
}

SUBROUTINE(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *check)
{
	PAPI_option_t option = { .domain = { .eventset = *set, .domain = *domain } };

	*check = PAPI_set_opt(PAPI_DOMAIN, &option);
}

SUBROUTINE(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *mode,
	   int *check)
{
	PAPI_option_t option = { .granularity.eventset = *set };

	if (*mode == PAPI_DEFGRN) {
		*check = get_default(PAPI_DEFGRN, granularity);
	} else if (*mode == PAPI_GRANUL) {
		*check = PAPI_get_opt(PAPI_GRANUL, &option);
		if (!*check)
			*granularity = option.granularity.granularity;
	} else {
		*check = papi_fail(PAPI_EINVAL, "the mode must be PAPI_GRANUL or PAPI_DEFGRN");
	}
}

SUBROUTINE(set_granularity, SET_GRANULARITY, const int *granularity, int *check)
{
	*check = PAPI_set_granularity(*granularity);
}

SUBROUTINE(set_cmp_granularity, SET_CMP_GRANULARITY, const int *granularity, const int *component,
	   int *check)
{
	*check = PAPI_set_cmp_granularity(*granularity, *component);
}

SUBROUTINE(multiplex_init, MULTIPLEX_INIT, int *check)
{
	*check = PAPI_multiplex_init();
}

SUBROUTINE(set_multiplex, SET_MULTIPLEX, const int *set, int *check)
{
	*check = PAPI_set_multiplex(*set);
}

SUBROUTINE(get_multiplex, GET_MULTIPLEX, const int *set, int *check)
{
	*check = PAPI_get_multiplex(*set);
}
