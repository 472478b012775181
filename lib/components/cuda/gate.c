// SPDX-License-Identifier: BSD-3-Clause
/* Launch gates (see gate.h), built on CUPTI's callbacks at the entry and exit of driver calls. */
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "capture.h"
#include "gate.h"
#include "base/signals.h"

/* @mutex guards the list of gates and all their fields. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct gate *gates;

/* Guarded by the library lock. */
static CUpti_SubscriberHandle subscriber;
static int nr_watchers;

/* The gate that this thread is inside, or has closed. Its further driver calls are not held. */
static per_thread struct gate *current_gate;

static struct gate *gate_of(CUcontext context)
{
	struct gate *gate = gates;

	while (gate && gate->context != context)
		gate = gate->next;
	return gate;
}

/*
 * Wait until the gate of @context is open, and enter it. Returns true if the caller must later call
 * leave().
 *
 * The library's signals are deferred while the thread is inside. Otherwise a signal handler could
 * wait for the library lock, while the lock's holder waits for this thread to leave.
 */
static bool enter(CUcontext context)
{
	struct gate *gate;

	if (current_gate)
		return false;
	while ((gate = gate_of(context)) && gate->closed)
		pthread_cond_wait(&changed, &mutex);
	if (!gate)
		return false;
	gate->nr_calls_inside++;
	current_gate = gate;
	papi_signals_defer();
	return true;
}

static void leave(bool with_kernel)
{
	current_gate->saw_kernel_launch |= with_kernel;
	if (!--current_gate->nr_calls_inside && current_gate->closed)
		pthread_cond_broadcast(&changed);
	current_gate = NULL;
	papi_signals_resume();
}

/* A graph's launch counts as one. A launch during a capture may only have been recorded. */
static bool has_launched_kernel(const CUpti_CallbackData *call)
{
	return strstr(call->functionName, "Launch") && !strstr(call->functionName, "HostFunc") &&
	       !*(CUresult *)call->functionReturnValue && !papi_cuda_is_capturing();
}

/*
 * Does this driver function submit work to the GPU? Matched by name, because each CUDA release adds
 * such functions. The CUDA runtime calls the driver, so the runtime's calls are covered too.
 */
static bool submits_work(const char *function)
{
	return strstr(function, "Launch") || strstr(function, "Memcpy") ||
	       strstr(function, "Memset");
}

static void CUPTIAPI on_driver_call(void *unused maybe_unused, CUpti_CallbackDomain domain,
				    CUpti_CallbackId id maybe_unused, const void *data)
{
	const CUpti_CallbackData *call = data;
	int cancel_state;

	if (domain != CUPTI_CB_DOMAIN_DRIVER_API)
		return;
	papi_cuda_captures_follow(call);
	if (!submits_work(call->functionName))
		return;
	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	if (call->callbackSite == CUPTI_API_ENTER)
		*call->correlationData = enter(call->context);
	else if (current_gate && *call->correlationData)
		leave(has_launched_kernel(call));
	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
	papi_signals_resume();
}

static void unsubscribe(void)
{
	if (subscriber)
		papi_cupti.cuptiUnsubscribe(subscriber);
	subscriber = NULL;
	papi_cuda_captures_drop();
}

/* During a capture the callbacks are kept, or the next event set would not know of that capture. */
static void unsubscribe_if_unused(void)
{
	if (!gates && !nr_watchers && !papi_cuda_is_capturing())
		unsubscribe();
}

/*
 * CUPTI allows one subscriber in a process, so subscribe only while there is an event set. Returns
 * false if the callbacks are wanted, but another tool has them.
 */
static bool subscribe(void)
{
	const char *wanted = getenv("PAPI_CUDA_HOLD_LAUNCHES");
	CUpti_SubscriberHandle handle;

	if (wanted && !strcmp(wanted, "0")) {
		if (!gates)
			unsubscribe();
		return true;
	}
	if (subscriber || papi_cupti.cuptiSubscribe(&handle, on_driver_call, NULL))
		return subscriber;
	subscriber = handle;
	if (papi_cupti.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API))
		unsubscribe();
	return subscriber;
}

int papi_cuda_gate_add(struct gate *gate, CUcontext context)
{
	bool is_safe = subscribe();

	pthread_mutex_lock(&mutex);
	*gate = (struct gate){ .next = gates, .context = context };
	gates = gate;
	pthread_mutex_unlock(&mutex);
	if (is_safe)
		return PAPI_OK;
	return papi_fail(
		PAPI_ECNFLCT,
		"another tool has CUPTI's callbacks, so a kernel that one thread launches while another reads would not be counted; run without that tool, or set PAPI_CUDA_HOLD_LAUNCHES=0 if only the reading thread launches");
}

static void close_and_wait(struct gate *gate)
{
	gate->closed = true;
	while (gate->nr_calls_inside)
		pthread_cond_wait(&changed, &mutex);
}

void papi_cuda_gate_remove(struct gate *gate)
{
	struct gate **link = &gates;

	pthread_mutex_lock(&mutex);
	/* Drain the gate first: after unsubscribe(), a call inside would get no exit callback. */
	close_and_wait(gate);
	while (*link != gate)
		link = &(*link)->next;
	*link = gate->next;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
	unsubscribe_if_unused();
}

/* If another tool has the callbacks, the start will say so. */
void papi_cuda_watcher_add(void)
{
	nr_watchers++;
	subscribe();
}

void papi_cuda_watcher_remove(void)
{
	nr_watchers--;
	unsubscribe_if_unused();
}

void papi_cuda_gates_shutdown(void)
{
	unsubscribe();
}

bool papi_cuda_gate_close(struct gate *gate)
{
	bool had_kernels;

	pthread_mutex_lock(&mutex);
	close_and_wait(gate);
	had_kernels = gate->saw_kernel_launch;
	gate->saw_kernel_launch = false;
	current_gate = gate;
	pthread_mutex_unlock(&mutex);
	return had_kernels;
}

void papi_cuda_gate_open(struct gate *gate)
{
	pthread_mutex_lock(&mutex);
	gate->closed = false;
	current_gate = NULL;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
}

void papi_cuda_gates_forget(void)
{
	pthread_mutex_init(&mutex, NULL);
	pthread_cond_init(&changed, NULL);
	gates = NULL;
	subscriber = NULL;
	nr_watchers = 0;
	papi_cuda_captures_forget();
}
