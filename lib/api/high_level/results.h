/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The regions so far, summed by call path for the program itself. results.c sums the threads' logs,
 * and result_values.c turns the sums into the values of events and metrics.
 */
#ifndef PAPI_API_HIGH_LEVEL_RESULTS_H
#define PAPI_API_HIGH_LEVEL_RESULTS_H

#include <papi_ext.h>

#include "event_sum.h"

struct path_sum {
	PAPIX_hl_path_t path;
	int index;
	unsigned long last_thread; /* the number of the thread whose calls were added last */
	bool has_several_threads;
	struct event_sum events[];
};

struct PAPIX_hl_results {
	int nr_paths, nr_values;
	struct path_sum **paths;
};

#endif
