// SPDX-License-Identifier: BSD-3-Clause
/* One region, in which a created counter goes up by 42. */
#include <papi.h>
#include <sde_lib.h>

int main(void)
{
	void *counter;

	return papi_sde_create_counter(papi_sde_init("L"), "A", PAPI_SDE_DELTA, &counter) ||
	       papi_sde_inc_counter(counter, 100) || PAPI_hl_region_begin("work") ||
	       papi_sde_inc_counter(counter, 42) || PAPI_hl_region_end("work");
}
