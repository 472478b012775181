// SPDX-License-Identifier: BSD-3-Clause
/* The counters of each GPU; see counting.h. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "counting.h"
#include "driver.h"

#define FIRST_CAPACITY 64

/*
 * The SDK allocates buffers on the GPU for each configuration that it has started, and never frees
 * them. So a configuration is kept, and used again for the same counters.
 */
struct rocp_config {
	struct rocp_config *next;
	struct rocp_id id;
	struct rocp_selection selection;
	struct rocp_id ids[];
};

static struct device_state {
	struct rocp_config *configs;
	const struct rocp_config *running;
	bool holds_lock; /* the component has taken the driver's lock, and not the SDK */
	struct rocp_record *records; /* the latest sample */
	size_t nr_records, capacity;
} states[MAX_ROCP_GPUS];

static bool has_counter(const struct rocp_selection *selection, struct rocp_id id)
{
	for (size_t i = 0; i < selection->count; i++) {
		if (selection->ids[i].handle == id.handle)
			return true;
	}
	return false;
}

static void add_counter(struct rocp_selection *selection, struct rocp_id id)
{
	if (!has_counter(selection, id))
		selection->ids[selection->count++] = id;
}

/*
 * The inputs of a derived counter are selected too, so that a sample shows if one has saturated or
 * gone down. They need no further hardware.
 */
int papi_rocp_select(struct rocp_selection *selection, const struct rocp_event *const *events,
		     int nr_events)
{
	size_t room = selection->count + (size_t)nr_events * (MAX_INPUTS + 1);
	struct rocp_id *ids = reallocarray(selection->ids, room, sizeof(*ids));

	if (!ids)
		return papi_fail_nomem();
	selection->ids = ids;
	for (int i = 0; i < nr_events; i++) {
		if (events[i]->device != selection->device)
			continue;
		add_counter(selection, events[i]->counter->id);
		for (int input = 0; input < events[i]->nr_inputs; input++)
			add_counter(selection, events[i]->inputs[input]);
	}
	return PAPI_OK;
}

static int create_config(const struct rocp_selection *selection, struct rocp_id *id)
{
	struct rocp_id agent = papi_rocp_gpu(selection->device)->agent.id;

	/* The SDK would extend a configuration whose id is passed in. */
	*id = (struct rocp_id){ 0 };
	return papi_rocp_check(
		papi_rocp.create_counter_config(agent, selection->ids, selection->count, id),
		"the GPU cannot count that");
}

int papi_rocp_check_fit(const struct rocp_selection *selection)
{
	struct rocp_id id;
	int err = create_config(selection, &id);

	if (!err)
		papi_rocp.destroy_counter_config(id);
	return err;
}

bool papi_rocp_config_has(const struct rocp_config *config, const struct rocp_selection *selection)
{
	for (size_t i = 0; i < selection->count; i++) {
		if (!has_counter(&config->selection, selection->ids[i]))
			return false;
	}
	return true;
}

int papi_rocp_get_config(const struct rocp_selection *selection, const struct rocp_config **config)
{
	struct device_state *state = &states[selection->device];
	size_t size = selection->count * sizeof(struct rocp_id);
	struct rocp_config *fresh;
	int err;

	for (*config = state->configs; *config; *config = (*config)->next) {
		if ((*config)->selection.count == selection->count &&
		    papi_rocp_config_has(*config, selection))
			return PAPI_OK;
	}
	fresh = malloc(sizeof(*fresh) + size);
	if (!fresh)
		return papi_fail_nomem();
	err = create_config(selection, &fresh->id);
	if (err) {
		free(fresh);
		return err;
	}
	fresh->selection = *selection;
	fresh->selection.ids = memcpy(fresh->ids, selection->ids, size);
	fresh->next = state->configs;
	*config = state->configs = fresh;
	return PAPI_OK;
}

const struct rocp_config *papi_rocp_running_config(int device)
{
	return states[device].running;
}

void papi_rocp_stop_counting(int device)
{
	struct device_state *state = &states[device];
	const struct rocp_gpu *gpu = papi_rocp_gpu(device);

	if (state->running && !papi_rocp_check_usable()) {
		papi_rocp.stop_context(gpu->context);
		if (state->holds_lock)
			papi_rocp_unlock(&gpu->agent);
	}
	state->running = NULL;
	state->holds_lock = false;
}

/*
 * Try the lock before the start, which would disturb the counts of a process that has it. But leave
 * the taking to the SDK, which warns if it finds the lock held, and only then make sure of it.
 */
int papi_rocp_start_counting(const struct rocp_config *config)
{
	int status, err, device = config->selection.device;
	struct rocp_gpu *gpu = papi_rocp_gpu(device);
	bool has_taken;

	papi_rocp_stop_counting(device);
	err = papi_rocp_lock(&gpu->agent, &has_taken);
	if (err)
		return err;
	if (has_taken)
		papi_rocp_unlock(&gpu->agent);
	/* The SDK leaves a context active even if its start has failed. */
	states[device].running = config;
	gpu->config = config->id;
	gpu->config_status = ROCP_PROFILE_NOT_FOUND;
	status = papi_rocp.start_context(gpu->context);
	err = papi_rocp_check(status ?: gpu->config_status, "the GPU's counters do not start");
	err = err ?: papi_rocp_lock(&gpu->agent, &states[device].holds_lock);
	if (err)
		papi_rocp_stop_counting(device);
	return err;
}

static int grow_records(struct device_state *state, size_t capacity)
{
	struct rocp_record *records = reallocarray(state->records, capacity, sizeof(*records));

	if (!records)
		return papi_fail_nomem();
	state->records = records;
	state->capacity = capacity;
	return PAPI_OK;
}

/* A sample does not clear the counters, so one for which there was no room can be repeated. */
int papi_rocp_sample(int device)
{
	struct device_state *state = &states[device];
	size_t count = state->capacity ?: FIRST_CAPACITY;
	int status, err;

	do {
		err = count > state->capacity ? grow_records(state, count) : PAPI_OK;
		if (err)
			return err;
		status = papi_rocp.sample_device_counting_service(papi_rocp_gpu(device)->context,
								  (struct rocp_id){ 0 }, 0,
								  state->records, &count);
	} while (status == ROCP_OUT_OF_RESOURCES && count > state->capacity);
	state->nr_records = status ? 0 : count;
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

int papi_rocp_get_reading(const struct rocp_event *event, struct rocp_reading *reading)
{
	const struct device_state *state = &states[event->device];
	int nr_instances = 0;

	*reading = (struct rocp_reading){ 0 };
	for (size_t i = 0; i < state->nr_records; i++) {
		const struct rocp_record *record = &state->records[i];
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
		if (is_input(event, counter))
			reading->inputs += record->counter_value;
		if (counter.handle == event->counter->id.handle) {
			reading->value += record->counter_value;
			nr_instances++;
		}
	}
	if (event->kind == ROCP_QUOTIENT ? nr_instances == 1 :
					   nr_instances && fabs(reading->value) < 0x1p62)
		return PAPI_OK;
	return papi_failf(PAPI_ECLOST, "the GPU has given no count for %s", event->counter->name);
}

void papi_rocp_counting_shutdown(void)
{
	for (struct device_state *state = states; state < states + MAX_ROCP_GPUS; state++) {
		while (state->configs) {
			struct rocp_config *config = state->configs;

			state->configs = config->next;
			if (!papi_rocp_check_usable())
				papi_rocp.destroy_counter_config(config->id);
			free(config);
		}
		free(state->records);
		*state = (struct device_state){ 0 };
	}
}
