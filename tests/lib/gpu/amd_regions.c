// SPDX-License-Identifier: BSD-3-Clause
/*
 * For rocp-tools.sh: 4 and 8 units of work in nested regions, after HIP has started and has work
 * queued. With an argument, instead, a first region inside the capture of a graph of 3 units, and a
 * second around that graph's launch.
 */
#include "check.h"
#include "stand-ins/stand_in.h"

static void capture_in_region(void)
{
	require(!hip_begin_capture());
	PAPI_hl_region_begin("captured");
	require(!hip_launch(3, 1, 1));
	PAPI_hl_region_end("captured");
	require(!hip_end_capture());
	require(!PAPI_hl_region_begin("launched") && !hip_launch_graph());
	require(!PAPI_hl_region_end("launched"));
}

static void nest_regions(void)
{
	require(!PAPI_hl_region_begin("outer") && !hip_launch(4, 1, 1));
	require(!PAPI_hl_region_begin("inner") && !hip_launch(8, 1, 1));
	require(!PAPI_hl_region_end("inner") && !PAPI_hl_region_end("outer"));
}

int main(int argc, char **argv)
{
	require(!hipSetDevice(1) && !hip_launch(100, 1, 1));
	(argc > 1 ? capture_in_region : nest_regions)();
	return 0;
}
