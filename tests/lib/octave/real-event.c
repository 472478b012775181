// SPDX-License-Identifier: BSD-3-Clause
/* Preloaded, to give the interpreter a floating-point event. */
#include <sde_lib.h>

static double ratio = 0.5;

static __attribute__((constructor)) void offer_ratio(void)
{
	papi_sde_register_counter(papi_sde_init("test"), "RATIO", PAPI_SDE_RO | PAPI_SDE_INSTANT,
				  PAPI_SDE_double, &ratio);
}
