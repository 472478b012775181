/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Loading rocprofiler-sdk, and registering with it as a tool. The SDK accepts a tool only once, and
 * only before the HSA runtime starts, so the registration outlasts PAPI_shutdown().
 */
#ifndef PAPI_ROCP_SDK_H
#define PAPI_ROCP_SDK_H

#include <stdbool.h>

#include "declarations.h"

#define MAX_ROCP_GPUS 64

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define ROCP_POINTER(result, name, parameters) result(*name) parameters;

struct rocp_functions {
	ROCP_FUNCTIONS(ROCP_POINTER)
};

extern struct rocp_functions papi_rocp;

struct rocp_gpu {
	struct rocp_agent agent;
	struct rocp_id context; /* of the SDK's device counting service, for this GPU alone */
	struct rocp_id config; /* what the context will count from its next start */
	int config_status; /* the SDK's answer when it was given @config at that start */
};

/*
 * Register unless that has been done, start the HSA runtime, and fill in @gpus in the runtime's
 * order. Returns their number (> 0) or an error. Needs the library lock.
 */
int papi_rocp_find_gpus(struct rocp_gpu *gpus[MAX_ROCP_GPUS]);

/* Fails in a forked child, and once the SDK has shut down at the exit. It must then not be called. */
int papi_rocp_check_usable(void);

/* Returns PAPI_OK if @status is success; otherwise fails with the message "@doing: cause". */
int papi_rocp_check(int status, const char *doing);

#endif
