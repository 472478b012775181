// SPDX-License-Identifier: BSD-3-Clause
/* The program's HIP calls; see hip.h. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "components/gpu/vendor.h"
#include "hip.h"
#include "sdk.h"

/* HIP 7.0 has about 500 functions. */
#define MAX_OPERATIONS 2048

struct captures papi_hip_captures = { .runtime = "HIP" };
struct gate papi_hip_gate;

/* The names of the functions that are followed, by the SDK's number. They belong to the SDK. */
static const char *names[MAX_OPERATIONS];

static struct {
	ROCP_HIP_FUNCTIONS(ROCP_POINTER)
} hip;

#define OF_HIP(result, name, parameters) { "hip" #name, offsetof(__typeof__(hip), name), false },

static const struct vendor_function functions[] = { ROCP_HIP_FUNCTIONS(OF_HIP){ 0 } };

static const struct vendor_library library = {
	.if_too_old = "ROCm 7.0 or later is needed",
	.functions = functions,
	.table = &hip,
};

/* The store of HIP_IS_FOUND releases @hip to the threads that wait. */
static enum {
	HIP_HAS_NO_WORK,
	HIP_IS_FOUND,
	HIP_IS_MISSING
} state;

static int take_if_hip(struct dl_phdr_info *object, size_t size maybe_unused, void *path)
{
	const char *file = strrchr(object->dlpi_name, '/');

	if (!file || !strstr(file, "libamdhip64"))
		return 0;
	*(const char **)path = object->dlpi_name;
	return 1;
}

/*
 * Use the copy of HIP that the program has loaded, whose file name a Python package may have
 * changed. The program's first launch may come from a library's constructor, under the loader's
 * lock, so this takes no lock of its own. Threads that race here store the same values.
 */
static void find_hip(void)
{
	const char *path;
	void *handle = NULL;

	if (dl_iterate_phdr(take_if_hip, &path))
		handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
	store_release(state, handle && !papi_vendor_bind(&library, handle) ? HIP_IS_FOUND :
									     HIP_IS_MISSING);
}

static const int *result_of(const struct rocp_hip_call *call)
{
	return (const int *)((const char *)call + call->size - ROCP_HIP_RESULT_SIZE);
}

/* @is_inside lasts from a call's entry to its exit. */
static void on_hip_call(struct rocp_trace trace, uint64_t *is_inside, void *data maybe_unused)
{
	const int *result = trace.phase == ROCP_PHASE_EXIT ? result_of(trace.payload) : NULL;
	const char *function = names[trace.operation];

	if (papi_changes_capture(function)) {
		papi_captures_follow(&papi_hip_captures, function, result);
	} else if (!result) {
		if (READ_ONCE(state) == HIP_HAS_NO_WORK)
			find_hip();
		*is_inside = papi_gate_enter(&papi_hip_gate);
	} else if (*is_inside) {
		papi_gate_leave(false);
	}
}

struct operations {
	int status;
	size_t count;
	int32_t each[MAX_OPERATIONS];
};

static int take_operation(int kind, int32_t operation, void *data)
{
	struct operations *operations = data;
	const char *name = NULL;

	operations->status =
		papi_rocp.query_callback_tracing_kind_operation_name(kind, operation, &name, NULL);
	if (operations->status || !(papi_changes_capture(name) || papi_submits_work(name)))
		return operations->status;
	if (operation < 0 || operation >= MAX_OPERATIONS)
		return operations->status = ROCP_INCOMPATIBLE_ABI;
	names[operation] = name;
	operations->each[operations->count++] = operation;
	return 0;
}

int papi_hip_follow(void)
{
	struct operations operations = { 0 };
	struct rocp_id context = { 0 };
	int status = papi_rocp.iterate_callback_tracing_kind_operations(
		ROCP_TRACING_HIP_RUNTIME_API, take_operation, &operations);

	status = status ?: operations.status;
	if (status)
		return status;
	/* To the SDK an empty list means all functions. */
	if (!operations.count)
		return ROCP_INCOMPATIBLE_ABI;
	status = papi_rocp.create_context(&context);
	if (!status)
		status = papi_rocp.configure_callback_tracing_service(
			context, ROCP_TRACING_HIP_RUNTIME_API, operations.each, operations.count,
			on_hip_call, NULL);
	return status ?: papi_rocp.start_context(context);
}

/* Returns HIP's status. The thread's current device stays as it is. */
static int synchronize(int device)
{
	int current, status = hip.GetDevice(&current);

	if (status || device == current)
		return status ?: hip.DeviceSynchronize();
	status = hip.SetDevice(device) ?: hip.DeviceSynchronize();
	hip.SetDevice(current);
	return status;
}

/*
 * HIP has its own numbers for the GPUs, so compare PCI addresses. The partitions of a GPU may
 * differ in the address's function or not at all, so this waits for all of them.
 */
int papi_hip_wait(const struct rocp_agent *gpu)
{
	int found = load_acquire(state), count = 0, status;
	char slot[24], address[24];

	if (found == HIP_HAS_NO_WORK)
		return PAPI_OK;
	if (found == HIP_IS_MISSING)
		return papi_fail(
			PAPI_ENOSUPP,
			"PAPI cannot wait for the program's kernels, because it finds no libamdhip64 in the process; link HIP as a shared library");
	snprintf(slot, sizeof(slot), "%04x:%02x:%02x.", gpu->domain, gpu->location_id >> 8 & 0xff,
		 gpu->location_id >> 3 & 0x1f);
	status = hip.GetDeviceCount(&count);
	for (int device = 0; device < count && !status; device++) {
		status = hip.DeviceGetPCIBusId(address, sizeof(address), device);
		if (!status && !strncmp(address, slot, strlen(slot)))
			status = synchronize(device);
	}
	return status ? papi_failf(PAPI_EMISC, "waiting for the GPU has failed: %s (%d)",
				   hip.GetErrorString(status), status) :
			PAPI_OK;
}
