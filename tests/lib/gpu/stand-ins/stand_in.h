/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What tests see of the libraries that stand in for the vendors'. Those return the errors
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

/*
 * For rocprofiler-sdk, the HSA runtime, HIP and /dev/kfd. Node 0 is a CPU. HSA shows the nodes 2, 1 and
 * 4 in that order, as ROCR_VISIBLE_DEVICES=1,0,3 would. Node 4 is a gfx1100, the others gfx942s.
 */
extern struct rocp_state {
	int nr_registrations, nr_contexts, nr_active, nr_configs, nr_warnings;
	int nr_buffers; /* one for each configuration that has ever counted */
	enum {
		LOCK_FREE,
		LOCK_OURS,
		LOCK_ANOTHERS
	} locks[5]; /* by node */
	bool lacks_capability;
	bool locks_once; /* as ROCm 7.0, whose SDK does not lock at each start, nor unlock */
	enum {
		DRIVER_IN_LINUX,
		DRIVER_FROM_AMD,
		DRIVER_WITHOUT_LOCKS
	} driver;
	const char *failing; /* a function, which returns @result */
	int result;
	bool gives_no_records, hip_has_started;
	int hip_result; /* of hipDeviceSynchronize() */
	void (*after_stop)(void), (*in_synchronize)(void);
} rocp_state;

/*
 * Let the GPU @node work. Instance i of SQ_WAVES, TCC_HIT and TCC_MISS counts i + 1 times these
 * numbers, and stays at 2^32 - 1 on the gfx1100.
 */
void rocp_work(int node, double waves, double hits, double misses);
int hsa_init(void);

/*
 * HIP's devices 0 and 1 are the nodes 1 and 2. A launch gives work to the thread's device, which does
 * that work when it is waited for, or at hip_do_pending_work(). The graph is the last capture.
 */
int hipGetDevice(int *device);
int hipSetDevice(int device);
int hip_launch(double waves, double hits, double misses);
int hip_launch_graph(void);
int hip_begin_capture(void);
int hip_end_capture(void);
void hip_do_pending_work(int device);

#define HIP_ILLEGAL_ADDRESS 700

#define NR_SQ_INSTANCES 32 /* 8 XCCs with 4 shader engines */
#define NR_TCC_INSTANCES 128 /* 8 XCCs with 16 channels */

/* For each thread of a kernel; a kernel's first parameter is its number of turns. */
#define FMAS_PER_TURN 4
#define BYTES_PER_THREAD 8
#define NR_MULTIPROCESSORS 4

#endif
