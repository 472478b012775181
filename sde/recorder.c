// SPDX-License-Identifier: BSD-3-Clause
/*
 * Recorders, which store a sequence of values. A recorder R comes with summary events: R:CNT, the
 * number of values, and, if R has a comparator, the quartiles R:MIN to R:MAX.
 */
#include <stdlib.h>
#include <string.h>

#include "event.h"

#define LAST_QUARTILE 4

struct records {
	struct event *count_event;
	char *values;
	/* Sorted copy of @values, made when a quartile is read; NULL after a change. */
	char *sorted;
	size_t count, capacity;
};

/* Indexes into suffixes[]. */
enum {
	RECORDER_INDEX,
	COUNT_INDEX,
	FIRST_QUARTILE_INDEX
};
static const char *const suffixes[] = { "", ":CNT", ":MIN", ":Q1", ":MED", ":Q3", ":MAX" };

static struct source source_at(int index, struct event *recorder, const struct source *own)
{
	struct source source = { KIND_RECORD_COUNT, PAPI_SDE_INSTANT, .pointer = recorder };

	if (index >= FIRST_QUARTILE_INDEX) {
		source.kind = KIND_QUARTILE;
		source.quartile = index - FIRST_QUARTILE_INDEX;
	}
	return index == RECORDER_INDEX ? *own : source;
}

/* Register a recorder and its summary events. All names are checked before any is registered. */
static int define_events(const void *library, const char *name, const struct source *own,
			 void **handle)
{
	int nr_events = own->compare ? ARRAY_SIZE(suffixes) : FIRST_QUARTILE_INDEX;
	struct event *events[ARRAY_SIZE(suffixes)];
	struct source sources[ARRAY_SIZE(suffixes)];
	struct records *records;

	for (int i = 0; i < nr_events; i++) {
		int err = papi_sde_intern_in(library, name, suffixes[i], &events[i]);

		if (err)
			return err;
		sources[i] = source_at(i, events[RECORDER_INDEX], own);
		err = papi_sde_check_free(events[i], &sources[i]);
		if (err)
			return err;
	}
	if (!is_registered(events[RECORDER_INDEX])) {
		records = calloc(1, sizeof(*records));
		if (!records)
			return SDE_ENOMEM;
		records->count_event = events[COUNT_INDEX];
		events[RECORDER_INDEX]->data = records;
		/* Publish the recorder last, so that R:CNT exists before the first record. */
		while (nr_events--)
			papi_sde_publish(events[nr_events], library, &sources[nr_events]);
	}
	if (handle)
		*handle = events[RECORDER_INDEX];
	return SDE_OK;
}

int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t size,
			     papi_sde_compare_t compare, void **recorder)
{
	const struct source source = { KIND_RECORDER, PAPI_SDE_INSTANT, .size = size,
				       .compare = compare };
	int err;

	if (recorder)
		*recorder = NULL;
	if (!library)
		return SDE_OK;
	if (!size)
		return refuse("a record cannot have a size of 0");
	papi_sde_lock();
	err = define_events(library, name, &source, recorder);
	papi_sde_unlock();
	return err;
}

void papi_sde_free_records(void *data)
{
	struct records *records = data;

	free(records->values);
	free(records->sorted);
	free(records);
}

/*
 * Set the number of records. Returns the event R:CNT, or NULL if the library has unregistered it.
 */
static struct event *set_count(struct records *records, size_t count)
{
	free(records->sorted);
	records->sorted = NULL;
	records->count = count;
	if (kind_of(records->count_event) != KIND_RECORD_COUNT)
		return NULL;
	WRITE_ONCE(records->count_event->count, (long long)count);
	return records->count_event;
}

static int append(struct records *records, size_t size, const void *value)
{
	if (records->count == records->capacity) {
		size_t capacity = 2 * records->capacity + 16;
		char *values = reallocarray(records->values, capacity, size);

		if (!values)
			return SDE_ENOMEM;
		records->values = values;
		records->capacity = capacity;
	}
	memcpy(records->values + records->count * size, value, size);
	return SDE_OK;
}

static int lock_recorder(const struct event *event)
{
	int err = papi_sde_lock_data(event, KIND_RECORDER);

	return err == SDE_EINVAL ?
		       refuse("%s is not currently registered as a recorder", event->name) :
		       err;
}

int papi_sde_record(void *recorder, size_t size, const void *value)
{
	struct event *event = recorder, *count_event = NULL;
	struct records *records;
	size_t count;
	int err;

	if (!event)
		return SDE_OK;
	err = lock_recorder(event);
	if (err)
		return err;
	records = event->data;
	count = records->count + 1;
	if (!value || size != event->source.size)
		err = refuse("%s records values of %zu bytes", event->name, event->source.size);
	err = err ?: append(records, size, value);
	if (!err)
		count_event = set_count(records, count);
	papi_sde_unlock_data(event);

	if (count_event && READ_ONCE(count_event->nr_armed))
		papi_sde_report_increment(count_event, (long long)count,
					  __builtin_return_address(0));
	return err;
}

int papi_sde_reset_recorder(void *recorder)
{
	struct event *event = recorder;
	int err;

	if (!event)
		return SDE_OK;
	err = lock_recorder(event);
	if (err)
		return err;
	set_count(event->data, 0);
	papi_sde_unlock_data(event);
	return SDE_OK;
}

static void *duplicate(const void *bytes, size_t size)
{
	void *copy = malloc(size ?: 1);

	return copy && size ? memcpy(copy, bytes, size) : copy;
}

int papi_sde_copy_records(struct event *recorder, void **copy)
{
	const struct records *records;
	int err = papi_sde_lock_data(recorder, KIND_RECORDER);

	if (err)
		return err;
	records = recorder->data;
	*copy = duplicate(records->values, records->count * recorder->source.size);
	papi_sde_unlock_data(recorder);
	return *copy ? SDE_OK : SDE_ENOMEM;
}

static void *pick_quartile(struct records *records, const struct source *source, int quartile)
{
	size_t rank = quartile == LAST_QUARTILE ? records->count - 1 :
						  records->count * quartile / LAST_QUARTILE;

	if (!records->sorted) {
		records->sorted = duplicate(records->values, records->count * source->size);
		if (!records->sorted)
			return NULL;
		qsort(records->sorted, records->count, source->size, source->compare);
	}
	return duplicate(records->sorted + rank * source->size, source->size);
}

int papi_sde_copy_quartile(struct event *recorder, int quartile, void **copy)
{
	struct records *records;
	int err = papi_sde_lock_data(recorder, KIND_RECORDER);

	if (err)
		return err;
	records = recorder->data;
	*copy = NULL;
	if (records->count && recorder->source.compare) {
		*copy = pick_quartile(records, &recorder->source, quartile);
		err = *copy ? SDE_OK : SDE_ENOMEM;
	}
	papi_sde_unlock_data(recorder);
	return err;
}

/* Sort NaNs last, because qsort() needs a total order. */
static int compare_reals(double left, double right)
{
	if (__builtin_isunordered(left, right))
		return !!__builtin_isnan(left) - !!__builtin_isnan(right);
	return (left > right) - (left < right);
}

static int compare_integers(long long left, long long right)
{
	return (left > right) - (left < right);
}

int papi_sde_compare_long_long(const void *left, const void *right)
{
	return compare_integers(*(const long long *)left, *(const long long *)right);
}

int papi_sde_compare_int(const void *left, const void *right)
{
	return compare_integers(*(const int *)left, *(const int *)right);
}

int papi_sde_compare_double(const void *left, const void *right)
{
	return compare_reals(*(const double *)left, *(const double *)right);
}

int papi_sde_compare_float(const void *left, const void *right)
{
	return compare_reals(*(const float *)left, *(const float *)right);
}
