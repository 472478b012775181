// SPDX-License-Identifier: BSD-3-Clause
/* Regions over several components, of which one is a stand-in with levels and doubles. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "events/component.h"
#include "base/error.h"
#include "events/native.h"
#include "report.h"

#define FAULTS "perf::PAGE-FAULTS"
#define PAGES 1000

enum {
	BYTES,
	LEVEL,
	JOULES,
	NR_SENSORS
};

static const char *const sensor_names[NR_SENSORS] = { "rxBytes", "Level", "Joules" };
static long long sensors[NR_SENSORS];
static bool broken, level_is_broken;

struct sensor_counters {
	struct counters counters;
	int sensors[NR_SENSORS];
};

static int read_sensors(struct counters *counters, long long *out, const long long *base)
{
	const struct sensor_counters *own =
		container_of(counters, struct sensor_counters, counters);

	if (broken)
		return papi_fail(PAPI_ESYS, "the sensor is unplugged");
	for (int i = 0; i < counters->nr_counters; i++) {
		if (level_is_broken && own->sensors[i] == LEVEL)
			return papi_fail(PAPI_ECLOST, "the level is stuck");
		out[i] = sensors[own->sensors[i]] - (own->sensors[i] == BYTES ? base[i] : 0);
	}
	return PAPI_OK;
}

static int start_sensors(struct counters *counters)
{
	return PAPI_OK;
}

static void stop_sensors(struct counters *counters)
{
}

static void close_sensors(struct counters *counters)
{
	free(counters);
}

static int add_sensor(struct counters *counters, const struct native *native, bool sibling_runs)
{
	struct sensor_counters *own = container_of(counters, struct sensor_counters, counters);

	require(counters->nr_counters < NR_SENSORS);
	own->sensors[counters->nr_counters++] = *(int *)native->encoding;
	return PAPI_OK;
}

static int open_sensors(const struct set_options *options, const struct counter_spec *specs,
			int nr_specs, bool sibling_runs, struct counters **counters)
{
	static const struct counters_ops ops = {
		.start = start_sensors,
		.stop = stop_sensors,
		.close = close_sensors,
	};
	struct sensor_counters *own = calloc(1, sizeof(*own));

	require(own);
	own->counters.read = own->counters.read_own = read_sensors;
	own->counters.ops = &ops;
	for (int i = 0; i < nr_specs; i++)
		add_sensor(&own->counters, specs[i].native, sibling_runs);
	*counters = &own->counters;
	return PAPI_OK;
}

static int find_sensor(const char *name, void **encoding)
{
	for (int i = 0; i < NR_SENSORS; i++) {
		if (strcmp(name, sensor_names[i]) != 0)
			continue;
		*encoding = malloc(sizeof(i));
		require(*encoding);
		memcpy(*encoding, &i, sizeof(i));
		return PAPI_OK;
	}
	return PAPI_ENOEVNT;
}

static int list_sensors(name_fn *visit, void *context)
{
	int err = PAPI_OK;

	for (int i = 0; i < NR_SENSORS && !err; i++)
		err = visit(context, sensor_names[i]);
	return err;
}

static const struct component_ops sensor_ops = {
	.find = find_sensor,
	.list = list_sensors,
	.open = open_sensors,
	.add = add_sensor,
};

static struct component sensor_component = {
	.name = "sensor",
	.short_name = "sensor",
	.description = "",
	.ops = &sensor_ops,
	.prefixed = true,
};

/* These three take the place of the static library's own. */
extern struct component papi_cpu_component;
struct component *const papi_components[] = { &papi_cpu_component, &sensor_component };
const int papi_nr_components = NR_OF(papi_components);

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
	memset(info, 0, sizeof(*info));
	require(!PAPI_event_code_to_name(code, info->symbol));
	info->component_index = PAPI_get_event_component(code);
	if (strstr(info->symbol, sensor_names[LEVEL])) {
		info->value_type = PAPI_VALUETYPE_ABSOLUTE;
		info->timescope = PAPI_TIMESCOPE_POINT;
	}
	if (strstr(info->symbol, sensor_names[JOULES]))
		info->data_type = PAPI_DATATYPE_FP64;
	return PAPI_OK;
}

static void set_sensors(long long bytes, long long level, double joules)
{
	sensors[BYTES] = bytes;
	sensors[LEVEL] = level;
	memcpy(&sensors[JOULES], &joules, sizeof(joules));
}

static void change_everything(void)
{
	set_sensors(1000, 40, 1.5);
	BEGIN("all");
	fault_pages(PAGES);
	set_sensors(1234, 35, 4.25);
	END("all");
}

static void each_kind_of_value_is_treated_as_such(void **state)
{
	record("sensor:::rxBytes," FAULTS ",SENSOR:::level,sensor:::JOULES", change_everything);
	assert_int_equal(report_number(REGION "0|sensor:::rxBytes"), 234);
	assert_between(report_number(REGION "0|" FAULTS), PAGES, PAGES + 60);
	assert_int_equal(report_number(REGION "0|sensor:::Level"), 35);
	assert_string_equal(report_text("event_definitions|sensor:::Level|type"), "instant");
	assert_string_equal(report_text("event_definitions|sensor:::Level|component"), "sensor");
	assert_string_equal(report_text(REGION "0|sensor:::Joules"), "3");
	assert_string_equal(report_text("threads|0|unrounded|0|sensor:::Joules"), "2.75");
}

static void a_suffix_overrides_the_kind(void **state)
{
	setenv("PAPI_MULTIPLEX", "1", 1);
	record("sensor:::Level=delta,sensor:::Joules=instant," FAULTS, change_everything);
	assert_int_equal(report_number(REGION "0|sensor:::Level"), -5);
	assert_string_equal(report_text("threads|0|unrounded|0|sensor:::Joules"), "4.25");
	assert_true(report_has("threads|0|coverage|0|" FAULTS));
	assert_false(report_has("threads|0|coverage|0|sensor:::Level"));
}

static void misbehave(void)
{
	BEGIN("unplugged");
	fault_pages(PAGES);
	broken = true;
	require(PAPI_hl_region_end("unplugged") == PAPI_ECLOST);
	BEGIN("still unplugged");
	fault_pages(PAGES);
	require(PAPI_hl_region_end("still unplugged") == PAPI_ECLOST);
	broken = false;
	BEGIN("not a number");
	set_sensors(7, 0, NAN);
	END("not a number");
}

static void one_components_failure_spares_the_others(void **state)
{
	record(FAULTS ",sensor:::rxBytes,sensor:::Joules", misbehave);
	for (int i = 0; i < 2; i++) {
		assert_string_equal(report_text(INCOMPLETE "%d|reason", i),
				    "the sensor is unplugged");
		assert_between(report_number(INCOMPLETE "%d|" FAULTS, i), PAGES, PAGES + 60);
		assert_false(report_has(INCOMPLETE "%d|sensor:::rxBytes", i));
	}
	assert_int_equal(report_number(INCOMPLETE "2|sensor:::rxBytes"), 7);
	assert_false(report_has(INCOMPLETE "2|sensor:::Joules") || report_has("threads|0|regions"));
}

static void change_all_but_the_level(void)
{
	level_is_broken = true;
	change_everything();
}

static void an_event_that_cannot_start_spares_the_rest_of_its_set(void **state)
{
	record("sensor:::Level,sensor:::rxBytes,sensor:::Joules", change_all_but_the_level);
	assert_int_equal(report_number(INCOMPLETE "0|sensor:::rxBytes"), 234);
	assert_string_equal(report_text("threads|0|unrounded|0|sensor:::Joules"), "2.75");
	assert_false(report_has(INCOMPLETE "0|sensor:::Level"));
	assert_string_equal(report_text(INCOMPLETE "0|reason"),
			    "sensor:::Level has no value: the level is stuck");
}

static void change_twice(void)
{
	change_everything();
	BEGIN("all");
	set_sensors(1240, 46, 4.5);
	END("all");
}

static void totals_sum_doubles_and_average_levels(void **state)
{
	setenv("PAPI_HL_TOTALS", "1", 1);
	record("sensor:::Level,sensor:::rxBytes,sensor:::Joules", change_twice);
	assert_int_equal(report_number(REGION "0|sensor:::rxBytes"), 240);
	assert_int_equal(report_number(REGION "0|sensor:::Level"), 41);
	assert_string_equal(report_text("threads|0|unrounded|0|sensor:::Joules"), "3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		report_test(each_kind_of_value_is_treated_as_such),
		report_test(a_suffix_overrides_the_kind),
		report_test(one_components_failure_spares_the_others),
		report_test(an_event_that_cannot_start_spares_the_rest_of_its_set),
		report_test(totals_sum_doubles_and_average_levels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
