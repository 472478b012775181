// SPDX-License-Identifier: BSD-3-Clause
/* Events whose value is one number: a library's variables and callbacks, and created counters. */
#include "event.h"

int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
			      void *variable)
{
	const struct source source = { KIND_VARIABLE, mode, type, .pointer = variable };

	if (!library)
		return SDE_OK;
	return variable ? papi_sde_define(library, name, &source, NULL) :
			  refuse("the variable is NULL");
}

int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
				 papi_sde_fptr_t callback, void *argument)
{
	const struct source source = { KIND_CALLBACK, mode, type, .pointer = argument,
				       .callback = callback };

	if (!library)
		return SDE_OK;
	return callback ? papi_sde_define(library, name, &source, NULL) :
			  refuse("the callback is NULL");
}

int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter)
{
	const struct source source = { .kind = KIND_CREATED, .mode = mode };

	if (counter)
		*counter = NULL;
	return library ? papi_sde_define(library, name, &source, counter) : SDE_OK;
}

static out_of_line int refuse_handle(const struct event *event)
{
	return refuse("%s is not currently registered as a created counter", event->name);
}

int papi_sde_inc_counter(void *counter, long long increment)
{
	struct event *event = counter;
	long long latest;

	if (unlikely(!event))
		return SDE_OK;
	if (unlikely(READ_ONCE(event->kind) != KIND_CREATED))
		return refuse_handle(event);
	latest = __atomic_add_fetch(&event->count, increment, __ATOMIC_RELAXED);
	if (likely(!READ_ONCE(event->nr_armed)))
		return SDE_OK;
	return papi_sde_report_increment(event, latest, __builtin_return_address(0));
}

int papi_sde_reset_counter(void *counter)
{
	struct event *event = counter;

	if (!event)
		return SDE_OK;
	if (kind_of(event) != KIND_CREATED)
		return refuse_handle(event);
	WRITE_ONCE(event->count, 0);
	return SDE_OK;
}

/* The library may write its variable at any time, so read the variable with a single load. */
static long long load_variable(const volatile void *variable, int type)
{
	switch (type) {
	case PAPI_SDE_int:
		return *(const volatile int *)variable;
	case PAPI_SDE_double:
		return bits_of(*(const volatile double *)variable);
	case PAPI_SDE_float:
		return bits_of(*(const volatile float *)variable);
	default:
		return *(const volatile long long *)variable;
	}
}

static void store_variable(volatile void *variable, int type, long long value)
{
	switch (type) {
	case PAPI_SDE_int:
		*(volatile int *)variable = (int)value;
		break;
	case PAPI_SDE_double:
		*(volatile double *)variable = GET_DOUBLE_SDE(value);
		break;
	case PAPI_SDE_float:
		*(volatile float *)variable = GET_FLOAT_SDE(value);
		break;
	default:
		*(volatile long long *)variable = value;
	}
}

/* A callback always returns a long long. A float or double is in the first bytes of that result. */
static long long call_back(const struct source *source)
{
	union {
		long long integer;
		double real;
		float narrow_real;
	} result = { source->callback(source->pointer) };

	return source->type == PAPI_SDE_int ? (int)result.integer :
					      load_variable(&result, source->type);
}

static long long fetch_raw(struct event *event, const struct source *source)
{
	if (source->kind == KIND_VARIABLE)
		return load_variable(source->pointer, source->type);
	return source->kind == KIND_CALLBACK ? call_back(source) : READ_ONCE(event->count);
}

/*
 * Extend an int to 64 bits by adding its change, modulo 2^32, since the last read by any thread.
 * The result is exact across any number of wraparounds, as long as the int changes by less than
 * 2^31 between two reads.
 *
 * The acquire load pairs with the release in another reader's compare-and-swap, so that the int is
 * read no earlier than that reader read it.
 */
static long long fetch_widened(struct event *event, const struct source *source)
{
	long long before = load_acquire(event->count);
	int change = (int)((unsigned int)fetch_raw(event, source) - (unsigned int)before);
	long long now = before + change;

	/* If the swap fails, another reader has stored a value that is about as recent. */
	__atomic_compare_exchange_n(&event->count, &before, now, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
	return now;
}

long long papi_sde_fetch(struct event *event, const struct source *source)
{
	if (source->type == PAPI_SDE_int && !(source->mode & PAPI_SDE_INSTANT))
		return fetch_widened(event, source);
	return fetch_raw(event, source);
}

int papi_sde_write(uint32_t id, long long value)
{
	struct event *event = papi_sde_event_at(id);
	struct event_ref ref;
	int err = SDE_OK;

	if (!event || !papi_sde_event_get(&ref, event))
		return SDE_ENOEVNT;
	if (!(event->source.mode & PAPI_SDE_RW) || event->source.kind == KIND_CALLBACK)
		err = SDE_EINVAL;
	else if (event->source.kind == KIND_VARIABLE)
		store_variable(event->source.pointer, event->source.type, value);
	else
		WRITE_ONCE(event->count, value);
	papi_sde_event_put(&ref);
	return err;
}
