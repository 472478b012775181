// SPDX-License-Identifier: BSD-3-Clause
/* Following the program's graph captures; see capture.h. */
#include <pthread.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "base/signals.h"
#include "capture.h"

/* @mutex guards both numbers. No other lock is taken under it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t allowed = PTHREAD_COND_INITIALIZER;
static int nr_captures; /* also those that wait to begin, so that reads cannot starve them */
static int nr_bars;

/* This thread is in a call that begins a capture, and @nr_captures includes that capture. */
static per_thread bool is_beginning;

static void note_end(void)
{
	/* A capture that began before the calls were followed was never counted. */
	if (nr_captures)
		nr_captures--;
}

static void follow_begin(const CUpti_CallbackData *call)
{
	bool has_begun;

	if (call->callbackSite == CUPTI_API_ENTER) {
		nr_captures++;
		is_beginning = true;
		while (nr_bars)
			pthread_cond_wait(&allowed, &mutex);
		return;
	}
	has_begun = !*(CUresult *)call->functionReturnValue;
	if (is_beginning && !has_begun)
		note_end();
	else if (!is_beginning && has_begun)
		nr_captures++;
	is_beginning = false;
}

/* A capture that was invalid ends too, although with an error. */
static bool has_ended(CUresult result)
{
	return result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
	       result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

void papi_cuda_captures_follow(const CUpti_CallbackData *call)
{
	bool is_begin = strstr(call->functionName, "BeginCapture");
	int cancel_state;

	if (!is_begin && !strstr(call->functionName, "EndCapture"))
		return;
	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	if (is_begin)
		follow_begin(call);
	else if (call->callbackSite == CUPTI_API_EXIT &&
		 has_ended(*(CUresult *)call->functionReturnValue))
		note_end();
	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
	papi_signals_resume();
}

bool papi_cuda_is_capturing(void)
{
	bool is_capturing;

	pthread_mutex_lock(&mutex);
	is_capturing = nr_captures;
	pthread_mutex_unlock(&mutex);
	return is_capturing;
}

int papi_cuda_fail_capturing(void)
{
	return papi_fail(
		PAPI_ECNFLCT,
		"the program is capturing a CUDA graph, and using the GPU's counters now would break that capture; start, read and stop outside the capture, around the graph's launch");
}

int papi_cuda_captures_bar(void)
{
	CUstreamCaptureStatus unused;
	bool is_capturing;

	pthread_mutex_lock(&mutex);
	is_capturing = nr_captures;
	nr_bars++;
	pthread_mutex_unlock(&mutex);
	/* This harmless query also finds a capture whose begin was not seen, on a blocking stream. */
	if (!is_capturing && papi_cu.cuStreamIsCapturing(CU_STREAM_LEGACY, &unused) !=
				     CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
		return PAPI_OK;
	papi_cuda_captures_allow();
	return papi_cuda_fail_capturing();
}

void papi_cuda_captures_allow(void)
{
	pthread_mutex_lock(&mutex);
	if (!--nr_bars)
		pthread_cond_broadcast(&allowed);
	pthread_mutex_unlock(&mutex);
}

void papi_cuda_captures_drop(void)
{
	pthread_mutex_lock(&mutex);
	nr_captures = 0;
	pthread_mutex_unlock(&mutex);
}

void papi_cuda_captures_forget(void)
{
	pthread_mutex_init(&mutex, NULL);
	pthread_cond_init(&allowed, NULL);
	nr_captures = nr_bars = 0;
}
