// SPDX-License-Identifier: BSD-3-Clause
/*
 * A library is finalised inside the regions "outer" and "inner", and "after" follows them. Its
 * created counter C and its variable V go up by 55 in the first and by 5 in the second. It also
 * has a level I and a recorder R.
 */
#include <papi.h>
#include <sde_lib.h>

static long long count, level = 9;

int main(void)
{
	papi_handle_t library = papi_sde_init("L");
	void *counter, *recorder;

	if (papi_sde_register_counter(library, "V", PAPI_SDE_DELTA, PAPI_SDE_long_long, &count) ||
	    papi_sde_register_counter(library, "I", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level) ||
	    papi_sde_create_counter(library, "C", PAPI_SDE_DELTA, &counter) ||
	    papi_sde_create_recorder(library, "R", sizeof(level), NULL, &recorder) ||
	    papi_sde_record(recorder, sizeof(level), &level) || PAPI_hl_region_begin("outer"))
		return 1;
	count += 50;
	papi_sde_inc_counter(counter, 50);
	if (PAPI_hl_region_begin("inner"))
		return 1;
	count += 5;
	papi_sde_inc_counter(counter, 5);
	papi_sde_shutdown(library);
	PAPI_hl_region_end("inner");
	PAPI_hl_region_end("outer");
	return PAPI_hl_region_begin("after") || PAPI_hl_region_end("after");
}
