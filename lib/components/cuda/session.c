// SPDX-License-Identifier: BSD-3-Clause
/* Profiling sessions (see session.h): choosing the CUDA context, and sharing out the counts. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "callbacks.h"
#include "components/gpu/shield.h"
#include "range.h"
#include "session.h"

/* A CUDA context. The driver reuses handles, as after cudaDeviceReset(), but never reuses an id. */
struct context {
	CUcontext handle;
	unsigned long long id;
};

/*
 * One for each GPU. Lock order: the library lock, the session's mutex, then those of gate.c and
 * capture.c.
 */
struct session {
	CUdevice device;
	struct context noted; /* see papi_cuda_note_context(); guarded by the library lock */

	pthread_mutex_t mutex; /* guards the fields below */
	struct context context; /* the handle is NULL unless the session is open */
	bool retained; /* @context is the primary context, and must be released */
	struct gate gate;
	struct config config;
	struct range range;
	struct gpu_set *gpu_sets; /* list of those that are running */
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

/*
 * Choose the context to profile: the thread's current context if it is on this GPU; otherwise the
 * context that was current when an event was added; otherwise the GPU's primary context, which the
 * CUDA runtime will use.
 */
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

static void close_session(struct session *session)
{
	papi_cuda_gate_remove(&session->gate);
	papi_cuda_config_free(&session->config);
	if (session->retained)
		papi_cu.cuDevicePrimaryCtxRelease(session->device);
	session->retained = false;
	session->context.handle = NULL;
}

/* Does nothing to a set that has lost its counts, and so is detached already. */
static void detach(struct session *session, struct gpu_set *gpu_set)
{
	struct gpu_set **link = &session->gpu_sets;

	while (*link && *link != gpu_set)
		link = &(*link)->next;
	if (*link)
		*link = gpu_set->next;
	gpu_set->running = false;
}

/* Stop every gpu_set of the session with PAPI_ECLOST, quoting the thread's last error message. */
static void mark_all_lost(struct session *session)
{
	struct saved_error cause;

	papi_error_save(&cause);
	while (session->gpu_sets) {
		papi_failf(PAPI_ECLOST, "%s; start the set again", cause.message);
		papi_error_save(&session->gpu_sets->loss);
		detach(session, session->gpu_sets);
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
	for (struct gpu_set *gpu_set = session->gpu_sets; gpu_set; gpu_set = gpu_set->next) {
		for (int i = 0; i < gpu_set->nr_metrics && !err; i++)
			err = take_value(session, gpu_set->metrics[i], &gpu_set->values[i]);
	}
	return err;
}

static int wait_for_work(void)
{
	return papi_cuda_check(papi_cu.cuCtxSynchronize(), "waiting for the GPU has failed");
}

/* The core of switch_range(). The session's context is current, and captures are barred. */
static int replace_range(struct session *session, struct config *next)
{
	struct range *range = &session->range;
	bool had_kernels;
	int err;

	/*
	 * Wait once with the gate still open, because a running kernel may depend on work that
	 * another thread has yet to submit. Then wait again for what was submitted meanwhile.
	 */
	err = wait_for_work();
	had_kernels = papi_gate_close(&session->gate);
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
	papi_gate_open(&session->gate);
	if (err)
		mark_all_lost(session);
	return err;
}

/*
 * Wait for the context's work, end the current range, and give its counts to every running gpu_set.
 * Then begin a new range with the configuration @next, which the session takes over. If @next is
 * NULL, no new range begins. During a graph capture the call fails and changes nothing. After any
 * other failure every gpu_set has lost its counts.
 */
static int switch_range(struct session *session, struct config *next)
{
	CUcontext popped;
	int err;

	if (!is_alive(&session->context) || papi_cu.cuCtxPushCurrent(session->context.handle)) {
		/* The profiler object was destroyed with the context. */
		session->range.profiler = NULL;
		papi_fail(PAPI_ECLOST, "the CUDA context was destroyed or reset");
		mark_all_lost(session);
		return PAPI_ECLOST;
	}
	err = papi_cuda_bar_captures();
	if (!err) {
		err = replace_range(session, next);
		papi_captures_allow(&papi_cuda_captures);
	}
	papi_cu.cuCtxPopCurrent(&popped);
	return err;
}

/*
 * A stop during a graph capture has to leave the range open. Such a range is ended here, or the
 * session stays open if the capture still goes on.
 */
static void close_if_unused(struct session *session)
{
	if (session->gpu_sets || !session->context.handle)
		return;
	if (session->range.profiler)
		switch_range(session, NULL);
	if (!session->range.profiler)
		close_session(session);
}

static bool is_additive(const struct gpu_set *gpu_set)
{
	for (int i = 0; i < gpu_set->nr_metrics; i++) {
		if (gpu_set->metrics[i]->kind != METRIC_ADDITIVE)
			return false;
	}
	return true;
}

/* Check that @gpu_set can run together with those that are already running in @session. */
static int check_can_share(const struct session *session, const struct gpu_set *gpu_set)
{
	struct context current;

	if (get_current(session, &current) && current.id != session->context.id)
		return papi_failf(
			PAPI_ECNFLCT,
			"another thread counts another context of device %d, and a GPU counts one at a time",
			gpu_set->device);
	if (!is_additive(gpu_set) || !is_additive(session->gpu_sets))
		return papi_failf(
			PAPI_ECNFLCT,
			"another thread counts on device %d, and only .sum and .avg metrics can share a GPU",
			gpu_set->device);
	return PAPI_OK;
}

/*
 * Build the configuration for all metrics of the list that starts at @first. The metrics of @first
 * come last, because the PAPI_EMULPASS message names the last metric.
 */
static int make_config(const struct gpu_set *first, struct config *config)
{
	const struct metric **metrics;
	int count = 0, at, err;

	for (const struct gpu_set *gpu_set = first; gpu_set; gpu_set = gpu_set->next)
		count += gpu_set->nr_metrics;
	metrics = calloc(count + 1, sizeof(const struct metric *));
	if (!metrics)
		return papi_fail_nomem();
	at = count;
	for (const struct gpu_set *gpu_set = first; gpu_set; gpu_set = gpu_set->next) {
		for (int i = gpu_set->nr_metrics - 1; i >= 0; i--)
			metrics[--at] = gpu_set->metrics[i];
	}
	err = papi_cuda_config_make(config, metrics, count);
	free(metrics);
	return err;
}

static int join(struct session *session, struct gpu_set *gpu_set)
{
	struct config config;
	int err = session->gpu_sets ? check_can_share(session, gpu_set) : choose_context(session);

	if (!err && !session->gpu_sets)
		err = papi_cuda_gate_add(&session->gate, session->context.handle);
	if (err)
		return err;
	gpu_set->next = session->gpu_sets;
	err = make_config(gpu_set, &config);
	if ((err == PAPI_EMULPASS || err == PAPI_ECNFLCT) && session->gpu_sets)
		return papi_failf(err, "another thread counts on device %d too: %s",
				  gpu_set->device, papi_last_message());
	if (err)
		return err;
	err = switch_range(session, &config);
	papi_cuda_config_free(&config);
	if (err)
		return err;
	gpu_set->loss.code = PAPI_OK;
	gpu_set->running = true;
	session->gpu_sets = gpu_set;
	return PAPI_OK;
}

int papi_cuda_gpu_set_start(struct gpu_set *gpu_set)
{
	struct session *session = &sessions[gpu_set->device];
	int err;

	pthread_mutex_lock(&session->mutex);
	/* A read that loses the counts cannot close the session, as it lacks the library lock. */
	close_if_unused(session);
	if (papi_is_capturing(&papi_cuda_captures) ||
	    (session->context.handle && !session->gpu_sets))
		err = papi_fail_capturing(&papi_cuda_captures);
	else
		err = join(session, gpu_set);
	close_if_unused(session);
	pthread_mutex_unlock(&session->mutex);
	return err;
}

int papi_cuda_gpu_set_read(struct gpu_set *gpu_set, double *values)
{
	struct session *session = &sessions[gpu_set->device];
	int state = papi_lock_shielded(&session->mutex);
	int err = gpu_set->running ? switch_range(session, &session->config) : PAPI_OK;

	if (gpu_set->loss.code)
		err = papi_error_restore(&gpu_set->loss);
	for (int i = 0; i < gpu_set->nr_metrics; i++)
		values[i] = gpu_set->values[i];
	papi_unlock_shielded(&session->mutex, state);
	return err;
}

void papi_cuda_gpu_set_stop(struct gpu_set *gpu_set)
{
	struct session *session = &sessions[gpu_set->device];

	pthread_mutex_lock(&session->mutex);
	if (gpu_set->running)
		switch_range(session, session->gpu_sets->next ? &session->config : NULL);
	detach(session, gpu_set);
	close_if_unused(session);
	pthread_mutex_unlock(&session->mutex);
}

void papi_cuda_sessions_tidy(void)
{
	struct saved_error last;

	papi_error_save(&last);
	for (int i = 0; i < nr_sessions; i++) {
		pthread_mutex_lock(&sessions[i].mutex);
		close_if_unused(&sessions[i]);
		pthread_mutex_unlock(&sessions[i].mutex);
	}
	papi_error_restore(&last);
}

/*
 * All sets have stopped, or this is a forked child, in which the sets and the driver's objects
 * belong to the parent. A range that a capture keeps from ending is left to CUPTI, with its data.
 */
void papi_cuda_sessions_shutdown(void)
{
	bool is_child = initialised_by != getpid();

	if (is_child)
		papi_cuda_callbacks_forget();
	else
		papi_cuda_sessions_tidy();
	for (struct session *session = sessions; session < sessions + nr_sessions; session++) {
		if (!is_child && session->context.handle)
			close_session(session);
		else
			free(session->range.data);
		papi_cuda_config_free(&session->config);
	}
	papi_cuda_callbacks_shutdown();
	free(sessions);
	sessions = NULL;
	nr_sessions = 0;
}
