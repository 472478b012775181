// SPDX-License-Identifier: BSD-3-Clause
/*
 * For tools.sh: kernels of 4 and 8 blocks in nested regions. With an argument, instead, a region
 * inside the capture of a graph of 3 blocks, and then one around the graph's launch. If the argument
 * is "later", a region around a kernel comes before those.
 */
#include <string.h>

#include "check.h"
#include "kernel.h"

static void capture_in_region(CUfunction kernel, bool is_later)
{
	CUgraphExec graph;
	CUstream stream;

	if (is_later) {
		require(!PAPI_hl_region_begin("before"));
		launch(kernel, 4, 1);
		require(!PAPI_hl_region_end("before"));
	}
	stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 3);
	require(!PAPI_hl_region_begin("captured") && PAPI_hl_region_end("captured") == PAPI_ECLOST);
	graph = end_capture(stream);
	require(!PAPI_hl_region_begin("launched") && !cuGraphLaunch(graph, stream));
	require(!PAPI_hl_region_end("launched") && !PAPI_hl_stop());
}

static void nest_regions(CUfunction kernel)
{
	require(!PAPI_hl_region_begin("outer"));
	launch(kernel, 4, 1);
	require(!PAPI_hl_region_begin("inner"));
	launch(kernel, 8, 1);
	require(!PAPI_hl_region_end("inner") && !PAPI_hl_region_end("outer") && !PAPI_hl_stop());
}

int main(int argc, char **argv)
{
	/* The program must still be able to fork, or to choose its GPUs. */
	require(!cuda_state.nr_inits);
	enter_device(0);
	if (argc > 1)
		capture_in_region(load_kernel(), !strcmp(argv[1], "later"));
	else
		nest_regions(load_kernel());
	leave_device();
	return 0;
}
