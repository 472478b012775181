// SPDX-License-Identifier: BSD-3-Clause
/* For tools.sh: 4 and 8 units of work in nested regions, after HSA has started, as it does for HIP. */
#include "check.h"
#include "stand-ins/stand_in.h"

int main(void)
{
	hsa_init();
	require(!PAPI_hl_region_begin("outer"));
	rocp_work(2, 4, 1, 1);
	require(!PAPI_hl_region_begin("inner"));
	rocp_work(2, 8, 1, 1);
	require(!PAPI_hl_region_end("inner") && !PAPI_hl_region_end("outer"));
	return 0;
}
