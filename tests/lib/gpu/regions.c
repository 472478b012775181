// SPDX-License-Identifier: BSD-3-Clause
/* Kernels of 4 and 8 blocks in nested regions, for tools.sh. */
#include "check.h"
#include "kernel.h"

int main(void)
{
	CUfunction kernel;

	enter_device(0);
	kernel = load_kernel();
	require(!PAPI_hl_region_begin("outer"));
	launch(kernel, 4, 1);
	require(!PAPI_hl_region_begin("inner"));
	launch(kernel, 8, 1);
	require(!PAPI_hl_region_end("inner") && !PAPI_hl_region_end("outer") && !PAPI_hl_stop());
	leave_device();
	return 0;
}
