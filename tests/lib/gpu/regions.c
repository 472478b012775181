// SPDX-License-Identifier: BSD-3-Clause
/*
 * For tools.sh: kernels of 4 and 8 blocks in nested regions. With an argument, instead, a region
 * inside the capture of a graph of 3 blocks, between regions around a kernel and the graph.
 */
#include "check.h"
#include "kernel.h"

static void capture_in_region(CUfunction kernel)
{
	CUgraphExec graph;
	CUstream stream;

	require(!PAPI_hl_region_begin("before"));
	launch(kernel, 4, 1);
	require(!PAPI_hl_region_end("before"));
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
	enter_device(0);
	(argc > 1 ? capture_in_region : nest_regions)(load_kernel());
	leave_device();
	return 0;
}
