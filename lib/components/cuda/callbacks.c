// SPDX-License-Identifier: BSD-3-Clause
/* Following the calls of the CUDA driver; see callbacks.h. */
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "callbacks.h"

_Static_assert(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED == CAPTURE_INVALIDATED &&
		       CUDA_ERROR_STREAM_CAPTURE_UNJOINED == CAPTURE_UNJOINED,
	       "capture.h has other numbers than CUDA");

struct captures papi_cuda_captures = { .runtime = "CUDA" };

/* Guarded by the library lock. */
static CUpti_SubscriberHandle subscriber;
static bool is_for_good;
static int nr_gates;

/* A graph's launch counts as one. A launch during a capture may only have been recorded. */
static bool has_launched_kernel(const char *function, int result)
{
	return strstr(function, "Launch") && !strstr(function, "HostFunc") && !result &&
	       !papi_is_capturing(&papi_cuda_captures);
}

static void CUPTIAPI on_driver_call(void *unused maybe_unused, CUpti_CallbackDomain domain,
				    CUpti_CallbackId id maybe_unused, const void *data)
{
	const CUpti_CallbackData *call = data;
	const int *result;

	if (domain != CUPTI_CB_DOMAIN_DRIVER_API)
		return;
	result = call->callbackSite == CUPTI_API_EXIT ? call->functionReturnValue : NULL;
	if (papi_changes_capture(call->functionName))
		papi_captures_follow(&papi_cuda_captures, call->functionName, result);
	if (!papi_submits_work(call->functionName))
		return;
	if (!result)
		*call->correlationData = papi_gate_enter(call->context);
	else if (*call->correlationData)
		papi_gate_leave(has_launched_kernel(call->functionName, *result));
}

int papi_cuda_bar_captures(void)
{
	CUstreamCaptureStatus unused;
	int err = papi_captures_bar(&papi_cuda_captures);

	/* This harmless query finds a capture whose begin was not seen, on a blocking stream. */
	if (err || papi_cu.cuStreamIsCapturing(CU_STREAM_LEGACY, &unused) !=
			   CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
		return err;
	papi_captures_allow(&papi_cuda_captures);
	return papi_fail_capturing(&papi_cuda_captures);
}

static void unsubscribe(void)
{
	if (subscriber)
		papi_cupti.cuptiUnsubscribe(subscriber);
	subscriber = NULL;
	papi_captures_drop(&papi_cuda_captures);
}

bool papi_cuda_subscribe(bool for_good)
{
	const char *wanted = getenv("PAPI_CUDA_HOLD_LAUNCHES");
	CUpti_SubscriberHandle handle;

	if (wanted && !strcmp(wanted, "0")) {
		/* Without the callbacks, a call that is inside a gate would never leave it. */
		if (!nr_gates)
			unsubscribe();
		return true;
	}
	is_for_good |= for_good;
	if (subscriber || papi_cupti.cuptiSubscribe(&handle, on_driver_call, NULL))
		return subscriber;
	subscriber = handle;
	if (papi_cupti.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API))
		unsubscribe();
	return subscriber;
}

int papi_cuda_gate_add(struct gate *gate, CUcontext context)
{
	bool is_safe = papi_cuda_subscribe(false);

	papi_gate_add(gate, context);
	nr_gates++;
	if (is_safe)
		return PAPI_OK;
	return papi_fail(
		PAPI_ECNFLCT,
		"another tool has CUPTI's callbacks, so a kernel that one thread launches while another reads would not be counted; run without that tool, or set PAPI_CUDA_HOLD_LAUNCHES=0 if only the reading thread launches");
}

void papi_cuda_gate_remove(struct gate *gate)
{
	papi_gate_remove(gate);
	nr_gates--;
}

/* During a capture the callbacks are kept, or a set after the next init would not know of it. */
void papi_cuda_callbacks_shutdown(void)
{
	if (!is_for_good && !papi_is_capturing(&papi_cuda_captures))
		unsubscribe();
}

void papi_cuda_callbacks_forget(void)
{
	subscriber = NULL;
	nr_gates = 0;
	papi_gates_forget();
	papi_captures_forget(&papi_cuda_captures);
}
