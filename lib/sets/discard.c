// SPDX-License-Identifier: BSD-3-Clause
#include "discard.h"

#include "base/error.h"

void papi_discard_set(int *set)
{
	struct saved_error saved;

	if (*set == PAPI_NULL)
		return;
	papi_error_save(&saved);
	PAPI_stop(*set, NULL);
	PAPI_cleanup_eventset(*set);
	PAPI_destroy_eventset(set);
	*set = PAPI_NULL;
	papi_error_restore(&saved);
}
