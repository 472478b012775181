/* SPDX-License-Identifier: BSD-3-Clause */
/* Cleaning up when a thread exits. The whole library uses one pthread key for that. */
#ifndef PAPI_BASE_THREAD_EXIT_H
#define PAPI_BASE_THREAD_EXIT_H

#include <stdbool.h>

/* The cleanup steps, in the order in which they run. A step may use what later steps free. */
enum exit_step {
	EXIT_REGIONS,
	EXIT_HIGH_LEVEL_SET,
	EXIT_SETS,
	EXIT_THREAD_RECORD,
	EXIT_ERROR_BUFFER,
	NR_EXIT_STEPS
};

/*
 * Call @clean_up once when the calling thread exits. Every caller passes the same function for
 * a step. Returns false, without recording an error, if there is no key or no memory left.
 */
bool papi_at_thread_exit(enum exit_step step, void (*clean_up)(void));

#endif
