// SPDX-License-Identifier: BSD-3-Clause
/* Sharing the counters of each GPU among the running sets; see session.h. */
#include <stdlib.h>
#include <string.h>

#include "components/gpu/shield.h"
#include "driver.h"
#include "hip.h"
#include "session.h"

#define BIT_OF(device) (1ULL << (device))

#define for_each_device(device, mask)                          \
	for (int device = 0; device < MAX_ROCP_GPUS; device++) \
		if ((mask)&BIT_OF(device))

/* The sets that count on @device, and have lost nothing. */
#define for_each_sharer(set, device)                               \
	for (struct rocp_set *set = running; set; set = set->next) \
		if ((set)->joined & BIT_OF(device) && !(set)->loss.code)

/* Lock order: the library lock, @mutex, then those of gate.c and capture.c. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* The sets that have joined a session. The gate exists while there is one. */
static struct rocp_set *running;

/*
 * Make the error @err, which is the thread's last, the reason why every read of @set fails until
 * its next start. A lack of memory loses nothing, since the GPU counts on.
 */
static void note_loss(struct rocp_set *set, int err)
{
	struct saved_error cause;

	if (!err || err == PAPI_ENOMEM || set->loss.code)
		return;
	papi_error_save(&cause);
	papi_failf(PAPI_ECLOST, "%s; start the set again", cause.message);
	papi_error_save(&set->loss);
	papi_error_restore(&cause);
}

/* Take the readings of the set's events on @device from that GPU's latest sample. */
static int take_readings(struct rocp_set *set, int device)
{
	for (int i = 0; i < set->nr_events; i++) {
		double inputs = set->readings[i].inputs;
		int err;

		if (set->events[i]->device != device)
			continue;
		err = papi_rocp_get_reading(set->events[i], &set->readings[i]);
		if (err)
			return err;
		if (set->readings[i].inputs < inputs)
			return papi_failf(
				PAPI_ECLOST,
				"a hardware counter of %s has gone down, so it has wrapped, or the GPU or another profiler has reset it",
				set->events[i]->counter->name);
	}
	return PAPI_OK;
}

static void carry_over(struct rocp_set *set, int device)
{
	for (int i = 0; i < set->nr_events; i++) {
		if (set->events[i]->device != device)
			continue;
		set->readings[i].inputs = 0;
		if (set->events[i]->kind != ROCP_ADDITIVE)
			continue;
		set->earlier[i] += set->readings[i].value;
		set->readings[i].value = 0;
	}
}

static int sample_and_restart(int device, const struct rocp_config *config)
{
	int err = papi_rocp_sample(device);

	if (err)
		return err;
	for_each_sharer(set, device) {
		note_loss(set, take_readings(set, device));
		carry_over(set, device);
	}
	err = papi_rocp_start_counting(config);
	/* The GPU has stopped counting, so here even a lack of memory is a loss. */
	for_each_sharer(set, device)
		note_loss(set, err ? PAPI_ECLOST : PAPI_OK);
	return err;
}

/*
 * Give the GPU's counts to all the sets that share it, and let it count @config from zero. The
 * caller has waited once with the gate still open, because a running kernel may depend on work that
 * another thread has yet to submit. This waits again, for what was submitted meanwhile.
 */
static int restart(int device, const struct rocp_config *config)
{
	int err;

	papi_gate_close(&papi_hip_gate);
	err = papi_hip_wait(&papi_rocp_gpu(device)->agent) ?: sample_and_restart(device, config);
	papi_gate_open(&papi_hip_gate);
	return err;
}

/* Select the counters of @set and of the sets that it would share the GPU with, and count those. */
static int select_with_sharers(const struct rocp_set *set, struct rocp_selection *selection,
			       int *nr_sharers)
{
	int err = papi_rocp_select(selection, set->events, set->nr_events);

	for_each_sharer(other, selection->device) {
		if ((set->devices_with_quotients | other->devices_with_quotients) &
		    BIT_OF(selection->device))
			return papi_failf(
				PAPI_ECNFLCT,
				"another set counts on device %d, and a set with a ratio or a maximum needs the GPU to itself",
				selection->device);
		err = err ?: papi_rocp_select(selection, other->events, other->nr_events);
		++*nr_sharers;
	}
	return err;
}

/* Let the GPU count @selection, which has the counters of all the sets that share it. */
static int count_selection(const struct rocp_selection *selection, bool is_shared)
{
	const struct rocp_config *config = papi_rocp_running_config(selection->device);
	int err;

	if (is_shared && papi_rocp_config_has(config, selection))
		return PAPI_OK;
	err = papi_rocp_get_config(selection, &config);
	if (err == PAPI_ECNFLCT && is_shared)
		return papi_failf(err, "another set counts on device %d too: %s", selection->device,
				  papi_last_message());
	if (err)
		return err;
	return is_shared ? restart(selection->device, config) : papi_rocp_start_counting(config);
}

static int join(struct rocp_set *set, int device)
{
	struct rocp_selection selection = { .device = device };
	int nr_sharers = 0, err = papi_rocp_check_power_state(&papi_rocp_gpu(device)->agent);

	err = err ?: select_with_sharers(set, &selection, &nr_sharers);
	err = err ?: count_selection(&selection, nr_sharers);
	free(selection.ids);
	if (err)
		return err;
	if (!running)
		papi_gate_add(&papi_hip_gate, &papi_hip_gate);
	if (!set->joined) {
		set->next = running;
		running = set;
	}
	set->joined |= BIT_OF(device);
	return PAPI_OK;
}

/* Call without the mutex, so that the threads which count on other GPUs can go on. */
static int wait_for_gpus(const struct rocp_set *set)
{
	int err = papi_rocp_check_usable();

	for_each_device(device, set->devices)
		err = err ?: papi_hip_wait(&papi_rocp_gpu(device)->agent);
	return err;
}

int papi_rocp_set_start(struct rocp_set *set)
{
	int err = papi_captures_bar(&papi_hip_captures);

	if (err)
		return err;
	err = wait_for_gpus(set);
	pthread_mutex_lock(&mutex);
	set->loss.code = PAPI_OK;
	memset(set->readings, 0, sizeof(set->readings));
	memset(set->earlier, 0, sizeof(set->earlier));
	for_each_device(device, set->devices)
		err = err ?: join(set, device);
	pthread_mutex_unlock(&mutex);
	papi_captures_allow(&papi_hip_captures);
	return err;
}

static int update(struct rocp_set *set, int device)
{
	if (set->devices_with_quotients & BIT_OF(device))
		return restart(device, papi_rocp_running_config(device));
	return papi_rocp_sample(device) ?: take_readings(set, device);
}

static int wait_and_read(struct rocp_set *set, double *values)
{
	int err = wait_for_gpus(set);

	pthread_mutex_lock(&mutex);
	for_each_device(device, set->joined) {
		if (!err && !set->loss.code)
			err = update(set, device);
	}
	note_loss(set, err);
	if (set->loss.code)
		err = papi_error_restore(&set->loss);
	for (int i = 0; i < set->nr_events; i++)
		values[i] = set->earlier[i] + set->readings[i].value;
	pthread_mutex_unlock(&mutex);
	return err;
}

int papi_rocp_set_read(struct rocp_set *set, double *values)
{
	int state = papi_shield(), err = papi_captures_bar(&papi_hip_captures);

	if (!err) {
		err = wait_and_read(set, values);
		papi_captures_allow(&papi_hip_captures);
	}
	papi_unshield(state);
	return err;
}

static void leave(struct rocp_set *set)
{
	struct rocp_set **link = &running;
	uint64_t unused = set->joined;

	while (*link != set)
		link = &(*link)->next;
	*link = set->next;
	set->joined = 0;
	for (const struct rocp_set *other = running; other; other = other->next)
		unused &= ~other->joined;
	for_each_device(device, unused)
		papi_rocp_stop_counting(device);
	if (!running)
		papi_gate_remove(&papi_hip_gate);
}

/* The final values have been read, so this need not wait, and works during a capture too. */
void papi_rocp_set_stop(struct rocp_set *set)
{
	pthread_mutex_lock(&mutex);
	if (set->joined)
		leave(set);
	pthread_mutex_unlock(&mutex);
}

void papi_rocp_sessions_shutdown(void)
{
	running = NULL;
	papi_rocp_counting_shutdown();
}
