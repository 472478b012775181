// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "gate.h"
#include "range.h"
#include "session.h"
#include "base/signals.h"

/* The driver uses a handle again, as after cudaDeviceReset(), but never an id. */
struct context {
	CUcontext handle;
	unsigned long long id;
};

/* Lock order: the library's lock, the session's mutex, the gates'. */
struct session {
	CUdevice device;
	struct context noted; /* under the library's lock */

	pthread_mutex_t mutex; /* guards the rest */
	struct context context; /* NULL unless the session is open */
	bool retained;
	struct gate gate;
	struct config config;
	struct range range;
	struct share *shares;
};

static struct session *sessions;
static int nr_sessions;
static pid_t initialised_by;

int papi_cuda_sessions_init(int nr_devices)
{
	int err = PAPI_OK;

	sessions = calloc(nr_devices, sizeof(*sessions));
	if (!sessions)
		return papi_fail_nomem();
	initialised_by = getpid();
	for (nr_sessions = 0; nr_sessions < nr_devices && !err; nr_sessions++) {
		pthread_mutex_init(&sessions[nr_sessions].mutex, NULL);
		err = papi_cuda_check(
			papi_cu.cuDeviceGet(&sessions[nr_sessions].device, nr_sessions),
			"CUDA cannot open a GPU");
	}
	if (err)
		papi_cuda_sessions_shutdown();
	return err;
}

/* The sets have stopped; or else they are a parent's, like all that the driver has made. */
void papi_cuda_sessions_shutdown(void)
{
	if (initialised_by != getpid())
		papi_cuda_gates_forget();
	while (nr_sessions--) {
		papi_cuda_config_free(&sessions[nr_sessions].config);
		free(sessions[nr_sessions].range.data);
	}
	free(sessions);
	sessions = NULL;
}

int papi_cuda_sessions_check(void)
{
	return papi_cuda_check(initialised_by == getpid() ? CUDA_SUCCESS :
							    CUDA_ERROR_NOT_INITIALIZED,
			       "the GPU cannot be used");
}

static bool is_alive(const struct context *context)
{
	unsigned long long id;

	return context->handle && !papi_cu.cuCtxGetId(context->handle, &id) && id == context->id;
}

static bool get_current(const struct session *session, struct context *context)
{
	struct context current = { 0 };
	CUdevice device;

	if (papi_cu.cuCtxGetCurrent(&current.handle) || !current.handle ||
	    papi_cu.cuCtxGetDevice(&device) || device != session->device ||
	    papi_cu.cuCtxGetId(current.handle, &current.id))
		return false;
	*context = current;
	return true;
}

void papi_cuda_note_context(int device)
{
	get_current(&sessions[device], &sessions[device].noted);
}

/* Failing all else, the primary context is the one that the CUDA runtime will use. */
static int choose_context(struct session *session)
{
	struct context *context = &session->context;
	CUresult result;

	if (get_current(session, context))
		return PAPI_OK;
	if (is_alive(&session->noted)) {
		*context = session->noted;
		return PAPI_OK;
	}
	result = papi_cu.cuDevicePrimaryCtxRetain(&context->handle, session->device);
	if (!result) {
		result = papi_cu.cuCtxGetId(context->handle, &context->id);
		if (result)
			papi_cu.cuDevicePrimaryCtxRelease(session->device);
	}
	if (result)
		context->handle = NULL;
	session->retained = !result;
	return papi_cuda_check(result, "CUDA cannot make a context on the GPU");
}

static void close_if_unused(struct session *session)
{
	if (session->shares || !session->context.handle)
		return;
	papi_cuda_gate_remove(&session->gate);
	papi_cuda_config_free(&session->config);
	if (session->retained)
		papi_cu.cuDevicePrimaryCtxRelease(session->device);
	session->retained = false;
	session->context.handle = NULL;
}

static void detach(struct session *session, struct share *share)
{
	struct share **link = &session->shares;

	while (*link != share)
		link = &(*link)->next;
	*link = share->next;
	share->running = false;
}

/* The last failure is the cause. */
static void lose_all(struct session *session)
{
	struct saved_error cause;

	papi_error_save(&cause);
	while (session->shares) {
		papi_failf(PAPI_ECLOST, "%s; start the set again", cause.message);
		papi_error_save(&session->shares->loss);
		detach(session, session->shares);
	}
	papi_error_restore(&cause);
}

static int take_value(const struct session *session, const struct metric *metric, double *value)
{
	const struct range *range = &session->range;
	double found = metric->kind == METRIC_QUOTIENT ? NAN : 0;
	int err = range->is_empty ? PAPI_OK :
				    papi_cuda_evaluate(&session->config, range->data, range->size,
						       metric, &found);

	if (err)
		return err;
	if (metric->kind != METRIC_QUOTIENT && !(fabs(found) < 0x1p62))
		return papi_failf(PAPI_ECLOST, "the GPU has given no count for %s", metric->name);
	*value = metric->kind == METRIC_ADDITIVE ? *value + found : found;
	return PAPI_OK;
}

static int end_range(struct session *session, bool had_kernels)
{
	int err = papi_cuda_range_end(&session->range);

	if (!err && had_kernels && session->range.is_empty)
		return papi_fail(PAPI_ECLOST, "CUPTI has recorded nothing for a kernel that ran");
	for (struct share *share = session->shares; share; share = share->next) {
		for (int i = 0; i < share->nr_metrics && !err; i++)
			err = take_value(session, share->metrics[i], &share->values[i]);
	}
	return err;
}

static int wait_for_work(void)
{
	return papi_cuda_check(papi_cu.cuCtxSynchronize(), "the GPU's work has failed");
}

/*
 * Wait for the context's work and hand out its counts. Then go on with the schedule
 * @next, which is taken over, or end if there is none. A failure is a loss for all.
 */
static int cut(struct session *session, struct config *next)
{
	struct range *range = &session->range;
	CUcontext popped;
	bool had_kernels;
	int err;

	if (!is_alive(&session->context) || papi_cu.cuCtxPushCurrent(session->context.handle)) {
		/* Its profiler has gone with it. */
		range->profiler = NULL;
		papi_fail(PAPI_ECLOST, "the CUDA context was destroyed or reset");
		lose_all(session);
		return PAPI_ECLOST;
	}
	/* First with the gate open, since a kernel may be waiting for another thread's work. */
	err = wait_for_work();
	had_kernels = papi_cuda_gate_close(&session->gate);
	err = err ?: wait_for_work();
	if (!err && range->profiler)
		err = end_range(session, had_kernels);
	if (!err && next && next != &session->config) {
		papi_cuda_config_free(&session->config);
		session->config = *next;
		*next = (struct config){ 0 };
	}
	if (!err && next)
		err = papi_cuda_range_begin(range, session->context.handle, &session->config);
	if (err)
		papi_cuda_range_abandon(range);
	papi_cu.cuCtxPopCurrent(&popped);
	papi_cuda_gate_open(&session->gate);
	if (err)
		lose_all(session);
	return err;
}

static bool is_additive(const struct share *share)
{
	for (int i = 0; i < share->nr_metrics; i++) {
		if (share->metrics[i]->kind != METRIC_ADDITIVE)
			return false;
	}
	return true;
}

static int check_company(const struct session *session, const struct share *share)
{
	struct context current;

	if (get_current(session, &current) && current.id != session->context.id)
		return papi_failf(
			PAPI_ECNFLCT,
			"another thread counts another context of device %d, and a GPU counts one at a time",
			share->device);
	if (!is_additive(share) || !is_additive(session->shares))
		return papi_failf(
			PAPI_ECNFLCT,
			"another thread counts on device %d, and only .sum and .avg metrics can share a GPU",
			share->device);
	return PAPI_OK;
}

/* For the list of shares that begins with @first, whose metrics come last. */
static int make_config(const struct share *first, struct config *config)
{
	const struct metric **metrics;
	int count = 0, at, err;

	for (const struct share *share = first; share; share = share->next)
		count += share->nr_metrics;
	metrics = calloc(count + 1, sizeof(const struct metric *));
	if (!metrics)
		return papi_fail_nomem();
	at = count;
	for (const struct share *share = first; share; share = share->next) {
		for (int i = share->nr_metrics - 1; i >= 0; i--)
			metrics[--at] = share->metrics[i];
	}
	err = papi_cuda_config_make(config, metrics, count);
	free(metrics);
	return err;
}

static int join(struct session *session, struct share *share)
{
	struct config config;
	int err = session->shares ? check_company(session, share) : choose_context(session);

	if (!err && !session->shares)
		err = papi_cuda_gate_add(&session->gate, session->context.handle);
	if (err)
		return err;
	share->next = session->shares;
	err = make_config(share, &config);
	if (err == PAPI_EMULPASS && session->shares)
		return papi_failf(err, "another thread counts on device %d too: %s", share->device,
				  papi_last_message());
	if (err)
		return err;
	err = cut(session, &config);
	papi_cuda_config_free(&config);
	if (err)
		return err;
	share->loss.code = PAPI_OK;
	share->running = true;
	session->shares = share;
	return PAPI_OK;
}

int papi_cuda_share_start(struct share *share)
{
	struct session *session = &sessions[share->device];
	int err;

	pthread_mutex_lock(&session->mutex);
	/* A read that finds a loss lacks the library's lock, and leaves this to us. */
	close_if_unused(session);
	err = join(session, share);
	close_if_unused(session);
	pthread_mutex_unlock(&session->mutex);
	return err;
}

int papi_cuda_share_read(struct share *share, double *values)
{
	struct session *session = &sessions[share->device];
	int cancel_state, err;

	/* A handler may take the library's lock, whose holder may be waiting for the mutex. */
	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&session->mutex);
	if (share->running)
		cut(session, &session->config);
	err = share->loss.code ? papi_error_restore(&share->loss) : PAPI_OK;
	for (int i = 0; i < share->nr_metrics; i++)
		values[i] = share->values[i];
	pthread_mutex_unlock(&session->mutex);
	pthread_setcancelstate(cancel_state, NULL);
	papi_signals_resume();
	return err;
}

void papi_cuda_share_stop(struct share *share)
{
	struct session *session = &sessions[share->device];

	pthread_mutex_lock(&session->mutex);
	if (share->running && !cut(session, session->shares->next ? &session->config : NULL))
		detach(session, share);
	close_if_unused(session);
	pthread_mutex_unlock(&session->mutex);
}
