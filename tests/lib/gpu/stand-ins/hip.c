// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for HIP, with one stream that can be captured. Its launches are asynchronous. */
#include <pthread.h>

#include "tracing.h"

#define NR_DEVICES 2
#define INVALID_DEVICE 101
#define ILLEGAL_STATE 401
#define CAPTURE_UNSUPPORTED 900
#define CAPTURE_INVALIDATED 901

/* In another order than HSA's, as HIP_VISIBLE_DEVICES=1,0 makes it. */
static const int nodes[NR_DEVICES] = { 1, 2 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct hip_work pending[NR_DEVICES], captured;
static bool is_capturing, is_invalid;
static __thread int current;

static void start_hip(void)
{
	hsa_init();
	__atomic_store_n(&rocp_state.hip_has_started, true, __ATOMIC_RELAXED);
}

const char *hipGetErrorString(int status)
{
	return status == HIP_ILLEGAL_ADDRESS ? "an illegal memory access" : "unknown error";
}

int hipGetDeviceCount(int *count)
{
	start_hip();
	*count = NR_DEVICES;
	return 0;
}

int hipDeviceGetPCIBusId(char *address, int size, int device)
{
	rule(size > 12 && device >= 0 && device < NR_DEVICES);
	snprintf(address, size, "%04x:%02x:00.0", PCI_DOMAIN, FIRST_BUS + nodes[device]);
	return 0;
}

int hipGetDevice(int *device)
{
	start_hip();
	*device = current;
	return 0;
}

int hipSetDevice(int device)
{
	start_hip();
	if (device < 0 || device >= NR_DEVICES)
		return INVALID_DEVICE;
	current = device;
	return 0;
}

void hip_do_pending_work(int device)
{
	pthread_mutex_lock(&mutex);
	rocp_work(nodes[device], pending[device].waves, pending[device].hits,
		  pending[device].misses);
	pending[device] = (struct hip_work){ 0 };
	pthread_mutex_unlock(&mutex);
}

/* As the real one, this breaks every capture of the process. */
int hipDeviceSynchronize(void)
{
	start_hip();
	if (rocp_state.in_synchronize)
		rocp_state.in_synchronize();
	if (is_capturing) {
		is_invalid = true;
		return CAPTURE_UNSUPPORTED;
	}
	hip_do_pending_work(current);
	return rocp_state.hip_result;
}

static int submit(enum hip_operation operation, struct hip_work work)
{
	struct traced_call call;
	struct hip_work *total;

	start_hip();
	trace_entry(&call, operation);
	pthread_mutex_lock(&mutex);
	total = is_capturing ? &captured : &pending[current];
	total->waves += work.waves;
	total->hits += work.hits;
	total->misses += work.misses;
	pthread_mutex_unlock(&mutex);
	return trace_exit(&call, 0);
}

int hip_launch(double waves, double hits, double misses)
{
	return submit(HIP_LAUNCH_KERNEL, (struct hip_work){ waves, hits, misses });
}

int hip_launch_graph(void)
{
	return submit(HIP_GRAPH_LAUNCH, captured);
}

int hip_begin_capture(void)
{
	struct traced_call call;

	start_hip();
	trace_entry(&call, HIP_BEGIN_CAPTURE);
	if (is_capturing)
		return trace_exit(&call, ILLEGAL_STATE);
	captured = (struct hip_work){ 0 };
	is_capturing = true;
	is_invalid = false;
	return trace_exit(&call, 0);
}

int hip_end_capture(void)
{
	struct traced_call call;

	trace_entry(&call, HIP_END_CAPTURE);
	if (!is_capturing)
		return trace_exit(&call, ILLEGAL_STATE);
	is_capturing = false;
	return trace_exit(&call, is_invalid ? CAPTURE_INVALIDATED : 0);
}
