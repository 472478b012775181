/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What tests see of the libraries that stand in for NVIDIA's. Those return the errors
 * that the headers document, and abort where the real ones would do something undefined.
 */
#ifndef PAPI_TEST_STAND_IN_H
#define PAPI_TEST_STAND_IN_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define rule(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "%s needs %s\n", __func__, #condition), abort()))

/* Device 0 is a server's GPU, 1 is another job's, and 2 has a fan but no ECC or energy. */
extern struct nvml_state {
	int nr_users, nr_inits;
	int init_result, read_result; /* an nvmlReturn_t */
	bool is_root;
	unsigned int power, limits[3], refused_limit;
	unsigned long long energy;
} nvml_state;

/* Device 0 is a GH100, 1 a GA100, and 2 a chip that CUPTI does not know. */
extern struct cuda_state {
	int nr_inits, nr_retained, nr_profilers;
	long nr_launches;
	bool subscribed;
	const char *failing; /* a function, which returns @result */
	int result;
	bool drops_ranges, gives_nan, skips_empty_ranges, skips_ranges;
	/* What the availability image says: a metric is missing; the unknown chip is a GH100. */
	const char *unavailable;
	bool describes_new_chip;
	int nr_availability_queries;
	bool is_volta;
	/* The offset of a mode in CUpti_Profiler_DeviceSupported_Params that device 1 is in, or 0. */
	size_t bad_mode;
	void (*between_ranges)(void), (*in_launch)(void), (*in_synchronize)(void);
} cuda_state;

/* For each thread of a kernel; a kernel's first parameter is its number of turns. */
#define FMAS_PER_TURN 4
#define BYTES_PER_THREAD 8
#define NR_MULTIPROCESSORS 4

#endif
