// SPDX-License-Identifier: BSD-3-Clause
/* Launch gates; see gate.h. */
#include <string.h>

#include "base/compiler.h"
#include "gate.h"
#include "shield.h"

/* @mutex guards the list of gates and all their fields. No other lock is taken under it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct gate *gates;

/* The gate that this thread is inside, or has closed. The thread's further calls are not held. */
static per_thread struct gate *current_gate;

/* Matched by name, because each release adds such functions. */
bool papi_submits_work(const char *function)
{
	return strstr(function, "Launch") || strstr(function, "Memcpy") ||
	       strstr(function, "Memset");
}

static struct gate *gate_of(const void *key)
{
	struct gate *gate = gates;

	while (gate && gate->key != key)
		gate = gate->next;
	return gate;
}

/*
 * The library's signals are deferred while the thread is inside. Otherwise a signal handler could
 * wait for the library lock, while the lock's holder waits for this thread to leave.
 */
bool papi_gate_enter(const void *key)
{
	struct gate *gate;
	int state;

	if (current_gate)
		return false;
	state = papi_lock_shielded(&mutex);
	while ((gate = gate_of(key)) && gate->closed)
		pthread_cond_wait(&changed, &mutex);
	if (gate) {
		gate->nr_calls_inside++;
		current_gate = gate;
		papi_signals_defer();
	}
	papi_unlock_shielded(&mutex, state);
	return gate;
}

/* A call that was already under way when the callbacks began has an exit, but has had no entry. */
void papi_gate_leave(bool has_launched_kernel)
{
	if (!current_gate)
		return;
	pthread_mutex_lock(&mutex);
	current_gate->saw_kernel_launch |= has_launched_kernel;
	if (!--current_gate->nr_calls_inside && current_gate->closed)
		pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
	current_gate = NULL;
	papi_signals_resume();
}

void papi_gate_add(struct gate *gate, const void *key)
{
	pthread_mutex_lock(&mutex);
	*gate = (struct gate){ .next = gates, .key = key };
	gates = gate;
	pthread_mutex_unlock(&mutex);
}

static void close_and_wait(struct gate *gate)
{
	gate->closed = true;
	while (gate->nr_calls_inside)
		pthread_cond_wait(&changed, &mutex);
}

void papi_gate_remove(struct gate *gate)
{
	struct gate **link = &gates;

	pthread_mutex_lock(&mutex);
	close_and_wait(gate);
	while (*link != gate)
		link = &(*link)->next;
	*link = gate->next;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
}

bool papi_gate_close(struct gate *gate)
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

void papi_gate_open(struct gate *gate)
{
	pthread_mutex_lock(&mutex);
	gate->closed = false;
	current_gate = NULL;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&mutex);
}

void papi_gates_forget(void)
{
	pthread_mutex_init(&mutex, NULL);
	pthread_cond_init(&changed, NULL);
	gates = NULL;
}
