// SPDX-License-Identifier: BSD-3-Clause
/* Following the program's graph captures; see capture.h. */
#include <papi.h>
#include <pthread.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "capture.h"
#include "shield.h"

/* No other lock is taken under @mutex. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t allowed = PTHREAD_COND_INITIALIZER;

/* This thread is in a call that begins a capture, and @nr_active includes that capture. */
static per_thread bool is_beginning;

static bool begins_capture(const char *function)
{
	return strstr(function, "StreamBegin");
}

bool papi_changes_capture(const char *function)
{
	return begins_capture(function) || strstr(function, "StreamEndCapture");
}

static void note_end(struct captures *captures)
{
	/* A capture that began before the calls were followed was never counted. */
	if (captures->nr_active)
		captures->nr_active--;
}

static void follow_begin(struct captures *captures, const int *result)
{
	if (!result) {
		captures->nr_active++;
		is_beginning = true;
		while (captures->nr_bars)
			pthread_cond_wait(&allowed, &mutex);
		return;
	}
	if (is_beginning && *result)
		note_end(captures);
	else if (!is_beginning && !*result)
		captures->nr_active++;
	is_beginning = false;
}

/* A capture that was invalid ends too, although with an error. */
static bool has_ended(int result)
{
	return !result || result == CAPTURE_INVALIDATED || result == CAPTURE_UNJOINED;
}

void papi_captures_follow(struct captures *captures, const char *function, const int *result)
{
	int state = papi_lock_shielded(&mutex);

	if (begins_capture(function))
		follow_begin(captures, result);
	else if (result && has_ended(*result))
		note_end(captures);
	papi_unlock_shielded(&mutex, state);
}

bool papi_is_capturing(const struct captures *captures)
{
	int state = papi_lock_shielded(&mutex);
	bool is_capturing = captures->nr_active;

	papi_unlock_shielded(&mutex, state);
	return is_capturing;
}

int papi_fail_capturing(const struct captures *captures)
{
	return papi_failf(
		PAPI_ECNFLCT,
		"the program is capturing a %s graph, and using the GPU's counters now would break that capture; start, read and stop outside the capture, around the graph's launch",
		captures->runtime);
}

int papi_captures_bar(struct captures *captures)
{
	bool is_capturing;

	pthread_mutex_lock(&mutex);
	is_capturing = captures->nr_active;
	captures->nr_bars += !is_capturing;
	pthread_mutex_unlock(&mutex);
	return is_capturing ? papi_fail_capturing(captures) : PAPI_OK;
}

void papi_captures_allow(struct captures *captures)
{
	pthread_mutex_lock(&mutex);
	if (!--captures->nr_bars)
		pthread_cond_broadcast(&allowed);
	pthread_mutex_unlock(&mutex);
}

void papi_captures_drop(struct captures *captures)
{
	pthread_mutex_lock(&mutex);
	captures->nr_active = 0;
	pthread_mutex_unlock(&mutex);
}

void papi_captures_forget(struct captures *captures)
{
	pthread_mutex_init(&mutex, NULL);
	pthread_cond_init(&allowed, NULL);
	captures->nr_active = captures->nr_bars = 0;
}
