// SPDX-License-Identifier: BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "gate.h"
#include "base/signals.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct gate *gates;

/* Under the library's lock. */
static CUpti_SubscriberHandle subscriber;

/* The gate that this thread is in, or has closed. */
static per_thread struct gate *passing;

static struct gate *gate_of(CUcontext context)
{
	struct gate *gate = gates;

	while (gate && gate->context != context)
		gate = gate->next;
	return gate;
}

/*
 * Returns whether there is a gate to leave. Signals are put off within it: a handler
 * may take the library's lock, whose holder may be waiting to close the gate.
 */
static bool enter(CUcontext context)
{
	struct gate *gate;

	if (passing)
		return false;
	while ((gate = gate_of(context)) && gate->closed)
		pthread_cond_wait(&changed, &mutex);
	if (!gate)
		return false;
	gate->nr_passing++;
	passing = gate;
	papi_signals_defer();
	return true;
}

static void leave(bool with_kernel)
{
	passing->has_passed_kernel |= with_kernel;
	if (!--passing->nr_passing && passing->closed)
		pthread_cond_broadcast(&changed);
	passing = NULL;
	papi_signals_resume();
}

static bool has_launched_kernel(const CUpti_CallbackData *call)
{
	return strstr(call->functionName, "Launch") && strstr(call->functionName, "Kernel") &&
	       !*(CUresult *)call->functionReturnValue;
}

/* By name, since each release adds more of them. The runtime's calls end in the driver's. */
static bool gives_work(const char *function)
{
	return strstr(function, "Launch") || strstr(function, "Memcpy") ||
	       strstr(function, "Memset");
}

static void CUPTIAPI on_driver_call(void *unused maybe_unused, CUpti_CallbackDomain domain,
				    CUpti_CallbackId id maybe_unused, const void *data)
{
	const CUpti_CallbackData *call = data;
	int cancel_state;

	if (domain != CUPTI_CB_DOMAIN_DRIVER_API || !gives_work(call->functionName))
		return;
	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	if (call->callbackSite == CUPTI_API_ENTER)
		*call->correlationData = enter(call->context);
	else if (passing && *call->correlationData)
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
}

/* CUPTI takes one subscriber, so we are that only while we count. */
static int subscribe(void)
{
	const char *wanted = getenv("PAPI_CUDA_HOLD_LAUNCHES");
	CUpti_SubscriberHandle handle;

	if (subscriber || (wanted && !strcmp(wanted, "0")))
		return PAPI_OK;
	if (!papi_cupti.cuptiSubscribe(&handle, on_driver_call, NULL)) {
		subscriber = handle;
		if (!papi_cupti.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API))
			return PAPI_OK;
		unsubscribe();
	}
	return papi_fail(
		PAPI_ECNFLCT,
		"another tool has CUPTI's callbacks, so a kernel that one thread launches while another reads would not be counted; run without that tool, or set PAPI_CUDA_HOLD_LAUNCHES=0 if only the reading thread launches");
}

int papi_cuda_gate_add(struct gate *gate, CUcontext context)
{
	int err = subscribe();

	pthread_mutex_lock(&mutex);
	*gate = (struct gate){ .next = gates, .context = context };
	gates = gate;
	pthread_mutex_unlock(&mutex);
	return err;
}

static void close_and_wait(struct gate *gate)
{
	gate->closed = true;
	while (gate->nr_passing)
		pthread_cond_wait(&changed, &mutex);
}

void papi_cuda_gate_remove(struct gate *gate)
{
	struct gate **link = &gates;

	pthread_mutex_lock(&mutex);
	/* Without a subscriber, a call that is in the gate would never leave it. */
	close_and_wait(gate);
	while (*link != gate)
		link = &(*link)->next;
	*link = gate->next;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
	if (!gates)
		unsubscribe();
}

bool papi_cuda_gate_close(struct gate *gate)
{
	bool had_kernels;

	pthread_mutex_lock(&mutex);
	close_and_wait(gate);
	had_kernels = gate->has_passed_kernel;
	gate->has_passed_kernel = false;
	passing = gate;
	pthread_mutex_unlock(&mutex);
	return had_kernels;
}

void papi_cuda_gate_open(struct gate *gate)
{
	pthread_mutex_lock(&mutex);
	gate->closed = false;
	passing = NULL;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
}

void papi_cuda_gates_forget(void)
{
	pthread_mutex_init(&mutex, NULL);
	pthread_cond_init(&changed, NULL);
	gates = NULL;
	subscriber = NULL;
}
