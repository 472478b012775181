/* SPDX-License-Identifier: BSD-3-Clause */
/* What the stand-in for rocprofiler-sdk offers to the one for HIP. */
#ifndef PAPI_TEST_TRACING_H
#define PAPI_TEST_TRACING_H

#include <stdint.h>

#include "stand_in.h"

/* A GPU's PCI bus is this plus the GPU's node. */
#define FIRST_BUS 0xc0
#define PCI_DOMAIN 0x1a

enum hip_operation {
	HIP_MALLOC,
	HIP_LAUNCH_KERNEL,
	HIP_GRAPH_LAUNCH,
	HIP_BEGIN_CAPTURE,
	HIP_END_CAPTURE,
	NR_HIP_OPERATIONS
};

struct hip_work {
	double waves, hits, misses;
};

struct traced_call {
	enum hip_operation operation;
	uint64_t tools_data;
	/* As a structure, so that the component's offset of the result is checked. */
	struct {
		uint64_t size;
		uint64_t arguments[13];
		union {
			int error;
			int channel_format[5];
			void *pointer;
		} result;
	} payload;
};

void trace_entry(struct traced_call *call, enum hip_operation operation);
/* Returns @result. */
int trace_exit(struct traced_call *call, int result);

#endif
