// SPDX-License-Identifier: BSD-3-Clause
/* Starting, sampling and stopping the counters of each GPU; see session.h. */
#include <math.h>
#include <stdlib.h>

#include "driver.h"
#include "session.h"

#define FIRST_CAPACITY 64

/* Counters without duplicates, for one GPU. */
struct selection {
	struct rocp_gpu *gpu;
	struct rocp_id *ids;
	size_t count;
	bool has_quotient;
};

static struct session {
	int nr_sets;
	struct selection selection;
	bool holds_lock; /* the component has taken the driver's lock, and not the SDK */
	struct rocp_record *records; /* the latest sample */
	size_t nr_records, capacity;
} * sessions[MAX_ROCP_GPUS];

static bool has_counter(const struct selection *selection, struct rocp_id id)
{
	for (size_t i = 0; i < selection->count; i++) {
		if (selection->ids[i].handle == id.handle)
			return true;
	}
	return false;
}

static void add_counter(struct selection *selection, struct rocp_id id)
{
	if (!has_counter(selection, id))
		selection->ids[selection->count++] = id;
}

/*
 * The inputs of a derived counter are selected too, so that a sample shows if one has saturated.
 * They need no further hardware. The caller frees the ids.
 */
static int select_counters(struct selection *selection, int device,
			   const struct rocp_events *events)
{
	int first = 0;

	while (events->each[first]->device != device)
		first++;
	*selection = (struct selection){
		.gpu = events->each[first]->gpu,
		.ids = calloc((size_t)events->count * (MAX_INPUTS + 1), sizeof(struct rocp_id)),
	};
	if (!selection->ids)
		return papi_fail_nomem();
	for (int i = first; i < events->count; i++) {
		const struct rocp_event *event = events->each[i];

		if (event->device != device)
			continue;
		selection->has_quotient |= event->kind == ROCP_QUOTIENT;
		add_counter(selection, event->counter->id);
		for (int input = 0; input < event->nr_inputs; input++)
			add_counter(selection, event->inputs[input]);
	}
	return PAPI_OK;
}

static int create_config(const struct selection *selection, struct rocp_id *config)
{
	/* The SDK would extend a configuration whose id is passed in. */
	*config = (struct rocp_id){ 0 };
	return papi_rocp_check(papi_rocp.create_counter_config(selection->gpu->agent.id,
							       selection->ids, selection->count,
							       config),
			       "the GPU cannot count that");
}

int papi_rocp_check_fit(int device, const struct rocp_events *events)
{
	struct selection selection;
	struct rocp_id config;
	int err = select_counters(&selection, device, events);

	err = err ?: create_config(&selection, &config);
	if (!err)
		papi_rocp.destroy_counter_config(config);
	free(selection.ids);
	return err;
}

static void stop_counting(struct session *session)
{
	const struct rocp_gpu *gpu = session->selection.gpu;

	papi_rocp.stop_context(gpu->context);
	if (session->holds_lock)
		papi_rocp_unlock(&gpu->agent);
	session->holds_lock = false;
}

/*
 * Try the lock before the start, which would disturb the counts of a process that has it. But leave
 * the taking to the SDK, which warns if it finds the lock held, and only then make sure of it.
 */
static int start_counting(struct session *session)
{
	struct rocp_gpu *gpu = session->selection.gpu;
	bool has_taken;
	int status, err = papi_rocp_lock(&gpu->agent, &has_taken);

	if (err)
		return err;
	if (has_taken)
		papi_rocp_unlock(&gpu->agent);
	gpu->config_status = ROCP_PROFILE_NOT_FOUND;
	status = papi_rocp.start_context(gpu->context);
	err = papi_rocp_check(status ?: gpu->config_status, "the GPU's counters do not start");
	err = err ?: papi_rocp_lock(&gpu->agent, &session->holds_lock);
	/* The SDK leaves a context active even if its start has failed. */
	if (err)
		stop_counting(session);
	return err;
}

static void session_free(int device)
{
	if (sessions[device]) {
		free(sessions[device]->selection.ids);
		free(sessions[device]->records);
		free(sessions[device]);
		sessions[device] = NULL;
	}
}

/* On success the session takes the ids of @selection over. */
static int open_session(int device, struct selection *selection)
{
	struct rocp_gpu *gpu = selection->gpu;
	struct session *session = calloc(1, sizeof(*session));
	int err;

	if (!session)
		return papi_fail_nomem();
	session->selection = *selection;
	err = papi_rocp_check_power_state(&gpu->agent) ?: create_config(selection, &gpu->config);
	if (!err) {
		err = start_counting(session);
		if (err)
			papi_rocp.destroy_counter_config(gpu->config);
	}
	if (err) {
		free(session);
		return err;
	}
	sessions[device] = session;
	selection->ids = NULL;
	return PAPI_OK;
}

static int check_can_share(int device, const struct selection *selection)
{
	const struct selection *running = &sessions[device]->selection;

	if (selection->has_quotient || running->has_quotient)
		return papi_failf(
			PAPI_ECNFLCT,
			"another set counts on device %d, and a set with a ratio or a maximum needs the GPU to itself",
			device);
	for (size_t i = 0; i < selection->count; i++) {
		if (!has_counter(running, selection->ids[i]))
			return papi_failf(
				PAPI_ECNFLCT,
				"another set counts other events on device %d, and the GPU cannot change its counters without losing counts; put all the events in the set that starts first",
				device);
	}
	return PAPI_OK;
}

int papi_rocp_join(int device, const struct rocp_events *events)
{
	struct selection selection;
	int err = select_counters(&selection, device, events);

	if (!err)
		err = sessions[device] ? check_can_share(device, &selection) :
					 open_session(device, &selection);
	if (!err)
		sessions[device]->nr_sets++;
	free(selection.ids);
	return err;
}

void papi_rocp_leave(int device)
{
	struct session *session = sessions[device];

	if (--session->nr_sets)
		return;
	if (!papi_rocp_check_usable()) {
		stop_counting(session);
		papi_rocp.destroy_counter_config(session->selection.gpu->config);
	}
	session_free(device);
}

int papi_rocp_restart(int device)
{
	stop_counting(sessions[device]);
	return start_counting(sessions[device]);
}

static int grow_records(struct session *session, size_t capacity)
{
	struct rocp_record *records = reallocarray(session->records, capacity, sizeof(*records));

	if (!records)
		return papi_fail_nomem();
	session->records = records;
	session->capacity = capacity;
	return PAPI_OK;
}

/* A sample does not clear the counters, so one for which there was no room can be repeated. */
int papi_rocp_sample(int device)
{
	struct session *session = sessions[device];
	size_t count = session->capacity ?: FIRST_CAPACITY;
	int status, err;

	do {
		err = count > session->capacity ? grow_records(session, count) : PAPI_OK;
		if (err)
			return err;
		status = papi_rocp.sample_device_counting_service(session->selection.gpu->context,
								  (struct rocp_id){ 0 }, 0,
								  session->records, &count);
	} while (status == ROCP_OUT_OF_RESOURCES && count > session->capacity);
	session->nr_records = status ? 0 : count;
	return papi_rocp_check(status, "the GPU's counters cannot be read");
}

static bool is_input(const struct rocp_event *event, struct rocp_id counter)
{
	for (int i = 0; i < event->nr_inputs; i++) {
		if (event->inputs[i].handle == counter.handle)
			return true;
	}
	return false;
}

static bool is_at_positions(const struct rocp_event *event, const struct rocp_record *record)
{
	for (int i = 0; i < event->nr_positions; i++) {
		size_t index;

		if (papi_rocp.query_record_dimension_position(
			    record->id, event->positions[i].dimension, &index) ||
		    index != event->positions[i].index)
			return false;
	}
	return true;
}

int papi_rocp_value(const struct rocp_event *event, double *value)
{
	const struct session *session = sessions[event->device];
	int nr_instances = 0;

	*value = 0;
	for (size_t i = 0; i < session->nr_records; i++) {
		const struct rocp_record *record = &session->records[i];
		struct rocp_id counter;

		if (papi_rocp.query_record_counter_id(record->id, &counter) ||
		    !is_at_positions(event, record))
			continue;
		/* Some GPUs have counters of 32 bits, which stay at their maximum. */
		if (record->counter_value == UINT32_MAX && is_input(event, counter))
			return papi_failf(
				PAPI_ECLOST,
				"a hardware counter of %s is stuck at its maximum of 32 bits; start and stop around less work",
				event->counter->name);
		if (counter.handle == event->counter->id.handle) {
			*value += record->counter_value;
			nr_instances++;
		}
	}
	if (event->kind == ROCP_QUOTIENT ? nr_instances == 1 :
					   nr_instances && fabs(*value) < 0x1p62)
		return PAPI_OK;
	return papi_failf(PAPI_ECLOST, "the GPU has given no count for %s", event->counter->name);
}

void papi_rocp_sessions_shutdown(void)
{
	for (int device = 0; device < MAX_ROCP_GPUS; device++)
		session_free(device);
}
