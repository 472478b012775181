// SPDX-License-Identifier: BSD-3-Clause
/* Loading the counters of each GPU, and parsing, describing and listing the names of events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "events/native.h"

static struct rocp_catalog *catalogs; /* by device */
static int nr_devices;

struct dimensions {
	int count;
	struct rocp_dimension each[MAX_DIMENSIONS];
};

static int take_counters(struct rocp_id agent maybe_unused, struct rocp_id *ids, size_t count,
			 void *data)
{
	struct rocp_catalog *catalog = data;

	catalog->counters = calloc(count + 1, sizeof(*catalog->counters));
	for (size_t i = 0; catalog->counters && i < count; i++) {
		if (!papi_rocp.query_counter_info(ids[i], ROCP_COUNTER_INFO_VERSION,
						  &catalog->counters[catalog->nr_counters]))
			catalog->nr_counters++;
	}
	return 0;
}

static int load(struct rocp_catalog *catalog)
{
	const struct rocp_agent *agent = &catalog->gpu->agent;
	int status = papi_rocp.iterate_agent_supported_counters(agent->id, take_counters, catalog);

	if (status)
		return papi_rocp_check(status, agent->name);
	return catalog->counters ? PAPI_OK : papi_fail_nomem();
}

int papi_rocp_catalog_init(void)
{
	struct rocp_gpu *gpus[MAX_ROCP_GPUS];
	int count = papi_rocp_find_gpus(gpus), nr_loaded = 0, err = PAPI_OK;

	if (count < 0)
		return count;
	catalogs = calloc(MAX_ROCP_GPUS, sizeof(*catalogs));
	if (!catalogs)
		return papi_fail_nomem();
	for (nr_devices = 0; nr_devices < count && !papi_is_transient(err); nr_devices++) {
		catalogs[nr_devices].gpu = gpus[nr_devices];
		err = load(&catalogs[nr_devices]);
		if (err)
			papi_warn("rocp_sdk: device %d is left out: %s", nr_devices,
				  papi_last_message());
		nr_loaded += !err;
	}
	if (nr_loaded && !papi_is_transient(err))
		return PAPI_OK;
	papi_rocp_catalog_shutdown();
	return err;
}

void papi_rocp_catalog_shutdown(void)
{
	while (nr_devices)
		free(catalogs[--nr_devices].counters);
	free(catalogs);
	catalogs = NULL;
}

struct rocp_gpu *papi_rocp_gpu(int device)
{
	return catalogs[device].gpu;
}

static int take_dimensions(struct rocp_id counter maybe_unused, const struct rocp_dimension *each,
			   size_t count, void *data)
{
	struct dimensions *dimensions = data;

	dimensions->count = count < MAX_DIMENSIONS ? (int)count : MAX_DIMENSIONS;
	memcpy(dimensions->each, each, dimensions->count * sizeof(*each));
	return 0;
}

/* The call fails for a counter that has no dimensions. */
static void get_dimensions(const struct rocp_event *event, struct dimensions *dimensions)
{
	dimensions->count = 0;
	papi_rocp.iterate_counter_dimensions(event->counter->id, take_dimensions, dimensions);
}

/* A qualifier ":KEY=NUMBER" of an event's name. */
struct qualifier {
	char key[64];
	int number;
};

/* Returns the number of the qualifiers in @text, or an error. */
static int parse_qualifiers(const char *text, struct qualifier *qualifiers, int room)
{
	int count = 0;

	for (int length = 0; *text; text += length, count++) {
		char digits[8];

		length = 0;
		if (count == room ||
		    sscanf(text, ":%63[^:=]=%6[0-9]%n", qualifiers[count].key, digits, &length) !=
			    2 ||
		    (text[length] && text[length] != ':'))
			return papi_failf(
				PAPI_ENOEVNT,
				"\"%s\" is wrong; the event takes qualifiers such as :device=0 and :DIMENSION_XCC=1",
				text);
		qualifiers[count].number = (int)strtol(digits, NULL, 10);
		/* The name that upstream's rocm component has for this dimension. */
		if (!strcmp(qualifiers[count].key, "instance"))
			strcpy(qualifiers[count].key, "DIMENSION_INSTANCE");
		for (int i = 0; i < count; i++) {
			if (!strcmp(qualifiers[i].key, qualifiers[count].key))
				return papi_failf(PAPI_ENOEVNT, ":%s is repeated",
						  qualifiers[i].key);
		}
	}
	return count;
}

/* Restrict @event to one position of a dimension, and shrink that dimension to this position. */
static int restrict_to(struct rocp_event *event, struct dimensions *dimensions,
		       const struct qualifier *qualifier)
{
	for (int i = 0; i < dimensions->count; i++) {
		struct rocp_dimension *dimension = &dimensions->each[i];

		if (strcmp(dimension->name, qualifier->key) != 0)
			continue;
		if ((size_t)qualifier->number >= dimension->instance_size)
			return papi_failf(PAPI_ENOEVNT, "the %s of %s goes from 0 to %zu",
					  dimension->name, event->counter->name,
					  dimension->instance_size - 1);
		event->positions[event->nr_positions].dimension = dimension->id;
		event->positions[event->nr_positions++].index = qualifier->number;
		dimension->instance_size = 1;
		return PAPI_OK;
	}
	return papi_failf(PAPI_ENOEVNT, "%s has no %s; papi_native_avail lists its dimensions",
			  event->counter->name, qualifier->key);
}

static int choose_instances(struct rocp_event *event, const struct qualifier *qualifiers, int count)
{
	struct dimensions dimensions;
	int err = PAPI_OK;

	get_dimensions(event, &dimensions);
	for (int i = 0; i < count && !err; i++) {
		if (strcmp(qualifiers[i].key, "device") != 0)
			err = restrict_to(event, &dimensions, &qualifiers[i]);
	}
	for (int i = 0; i < dimensions.count && !err; i++) {
		if (event->kind == ROCP_QUOTIENT && dimensions.each[i].instance_size > 1)
			err = papi_failf(
				PAPI_EATTR,
				"the instances of %s cannot be added up; choose one with :%s=N",
				event->counter->name, dimensions.each[i].name);
	}
	return err;
}

/* The name is "COUNTER[:device=N][:DIMENSION=N]...", with the qualifiers in any order. */
static int parse(const char *name, struct rocp_event *event)
{
	struct qualifier qualifiers[MAX_DIMENSIONS + 1];
	size_t length = strcspn(name, ":");
	int count = parse_qualifiers(name + length, qualifiers, ARRAY_SIZE(qualifiers));
	const struct rocp_catalog *catalog;

	if (count < 0)
		return count;
	for (int i = 0; i < count; i++) {
		if (!strcmp(qualifiers[i].key, "device"))
			event->device = qualifiers[i].number;
	}
	if (event->device >= nr_devices)
		return papi_failf(
			PAPI_ENOEVNT,
			"there is no device %d; ROCm numbers the visible GPUs from 0 to %d",
			event->device, nr_devices - 1);
	catalog = &catalogs[event->device];
	event->counter = papi_rocp_look_up(catalog, name, length);
	if (!event->counter)
		return papi_failf(
			PAPI_ENOEVNT,
			"rocprofiler-sdk has no counter \"%.*s\" for the %s; papi_native_avail lists those that it has",
			(int)length, name, catalog->gpu->agent.name);
	papi_rocp_analyse(catalog, event);
	return choose_instances(event, qualifiers, count);
}

int papi_rocp_find(const char *name, void **encoding)
{
	struct rocp_event *event = calloc(1, sizeof(*event));
	int err = event ? papi_rocp_check_usable() : papi_fail_nomem();

	if (event && !err)
		err = parse(name, event);
	if (err)
		free(event);
	else
		*encoding = event;
	return err;
}

void papi_rocp_describe(const struct native *native, struct event_description *description)
{
	const struct rocp_event *event = native->encoding;

	if (!papi_rocp_check_usable())
		snprintf(description->text, sizeof(description->text), "%s",
			 event->counter->description ?: "");
	if (event->kind != ROCP_ADDITIVE)
		description->value_type = PAPI_VALUETYPE_ABSOLUTE;
	if (event->kind == ROCP_QUOTIENT) {
		description->data_type = PAPI_DATATYPE_FP64;
		description->is_since_read = true;
	}
}

int papi_rocp_list(name_fn *visit, void *context)
{
	char name[PAPI_2MAX_STR_LEN];
	int err = papi_rocp_check_usable();

	for (int device = 0; device < nr_devices; device++) {
		for (size_t i = 0; i < catalogs[device].nr_counters && !err; i++) {
			snprintf(name, sizeof(name), "%s:device=%d",
				 catalogs[device].counters[i].name, device);
			err = visit(context, name);
		}
	}
	return err;
}

int papi_rocp_list_dimensions(const char *name, name_fn *visit, void *context)
{
	struct rocp_event event = { 0 };
	char qualified[PAPI_HUGE_STR_LEN];
	struct dimensions dimensions;
	int err = papi_rocp_check_usable() ?: parse(name, &event);

	if (err || !event.counter || event.nr_positions)
		return err;
	get_dimensions(&event, &dimensions);
	for (int i = 0; i < dimensions.count && !err; i++) {
		snprintf(qualified, sizeof(qualified), "%s:%s=0", name, dimensions.each[i].name);
		err = visit(context, qualified);
	}
	return err;
}
