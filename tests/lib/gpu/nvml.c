// SPDX-License-Identifier: BSD-3-Clause
/* The nvml component, on the stand-in. */
#include <nvml.h>

#include "readings.h"
#include "stand-ins/stand_in.h"

#define H100 "nvml:::NVIDIA_H100_80GB_HBM3:device_0:"
#define GTX "nvml:::NVIDIA_GeForce_GTX_1080:device_2:"

static struct nvml_state pristine;

static int set_up(void **state)
{
	nvml_state = pristine;
	return init_papi(state);
}

static int tear_down(void **state)
{
	shut_papi_down(state);
	return nvml_state.nr_users;
}

static void each_event_has_its_own_reading(void **state)
{
	static const struct reading all[] = {
		{ H100 "power", 71000 },
		{ H100 "power_management_limit", 650000 },
		{ H100 "power_management_limit_constraint_min", 200000 },
		{ H100 "power_management_limit_constraint_max", 700000 },
		{ H100 "total_energy_consumption", 5000000000 },
		{ H100 "graphics_clock", 1410 },
		{ H100 "graphics_max_clock", 1980 },
		{ H100 "sm_clock", 1420 },
		{ H100 "sm_max_clock", 1990 },
		{ H100 "memory_clock", 2600 },
		{ H100 "memory_max_clock", 2619 },
		{ H100 "total_memory", 80LL << 30 },
		{ H100 "allocated_memory", 5LL << 30 },
		{ H100 "unallocated_memory", 75LL << 30 },
		{ H100 "gpu_utilization", 87 },
		{ H100 "memory_utilization", 23 },
		{ H100 "temperature", 44 },
		{ H100 "pstate", 2 },
		{ H100 "l1_single_ecc_errors", 100 },
		{ H100 "1l_double_ecc_errors", 200 },
		{ H100 "l2_double_ecc_errors", 201 },
		{ H100 "memory_single_ecc_errors", 102 },
		{ H100 "regfile_double_ecc_errors", 203 },
		{ H100 "total_single_ecc_errors", 1000 },
		{ H100 "total_double_ecc_errors", 2000 },
		{ H100 "total_ecc_errors", 3000 },
		{ GTX "fan_speed", 31 },
		{ GTX "power", 9000 },
	};

	assert_readings(all, NR_OF(all));
}

static void only_what_a_gpu_has_is_offered(void **state)
{
	assert_code(PAPI_query_named_event(H100 "fan_speed"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(GTX "total_ecc_errors"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(GTX "pstate"), PAPI_ENOEVNT);
	assert_int_equal(component("nvml")->num_native_events, 29 + 17);
	assert_non_null(strstr(PAPIX_warning(0), "device_1 is left out"));
}

static void a_reset_leaves_levels_and_energy_alone(void **state)
{
	int set = started(H100 "power", H100 "total_energy_consumption");

	nvml_state.power = 350000;
	nvml_state.energy += 77;
	assert_ok(PAPI_reset(set));
	assert_reads(set, 350000, 5000000077);
	assert_int_equal(info_of(H100 "power")->value_type, PAPI_VALUETYPE_ABSOLUTE);
	assert_string_equal(info_of(H100 "power")->units, "mW");
	assert_int_equal(info_of(H100 "total_energy_consumption")->value_type,
			 PAPI_VALUETYPE_RUNNING_SUM);
}

static void failures_are_errors_and_not_numbers(void **state)
{
	int set = started(H100 "power", H100 "total_energy_consumption");

	nvml_state.read_result = NVML_ERROR_GPU_IS_LOST;
	assert_read_fails(set, PAPI_ECLOST, "fallen off the bus");
	nvml_state.read_result = NVML_ERROR_UNKNOWN;
	assert_read_fails(set, PAPI_EMISC, "Unknown Error (999)");
	nvml_state.read_result = NVML_SUCCESS;
	nvml_state.power = NVML_VALUE_NOT_AVAILABLE;
	assert_read_fails(set, PAPI_ENOSUPP, "gives no value");
	nvml_state.power = 1;
	nvml_state.energy = 5;
	assert_read_fails(set, PAPI_ECLOST, "reset the counter");
	PAPI_stop(set, NULL);
	assert_reads(start(set), 1, 5);
}

static void limits_are_written_all_or_none(void **state)
{
	int set =
		started(H100 "power_management_limit", H100 "power", GTX "power_management_limit");

	assert_code(PAPI_write(set, (long long[]){ 300000, 0, 450000 }), PAPI_EPERM);
	assert_reason("only root");
	nvml_state.is_root = true;
	assert_code(PAPI_write(set, (long long[]){ (1LL << 32) + 300000, 0, 450000 }), PAPI_EINVAL);
	nvml_state.refused_limit = 250000;
	assert_code(PAPI_write(set, (long long[]){ 300000, 0, 250000 }), PAPI_EINVAL);
	assert_reads(set, 650000, 71000, 450000);
	assert_ok(PAPI_write(set, (long long[]){ 300000, 0, 260000 }));
	assert_reads(set, 300000, 71000, 260000);
}

static void it_starts_only_for_one_of_its_events(void **state)
{
	const PAPI_component_info_t *info = component("nvml");
	int code = PAPI_NATIVE_MASK;

	assert_int_equal(info->disabled, PAPI_EDELAY_INIT);
	assert_code(PAPI_query_named_event("NO_SUCH_EVENT"), PAPI_ENOEVNT);
	assert_int_equal(nvml_state.nr_inits, 0);

	/* Programs look again through the pointer that they have. */
	assert_ok(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, info->CmpIdx));
	assert_int_equal(info->disabled, PAPI_OK);
	assert_int_equal(nvml_state.nr_inits, 1);
}

static void the_prefix_is_optional(void **state)
{
	assert_reads(started("NVIDIA_H100_80GB_HBM3:device_0:temperature"), 44);
}

static void a_driver_that_does_not_start_gives_the_reason(void **state)
{
	nvml_state.init_result = NVML_ERROR_LIB_RM_VERSION_MISMATCH;
	assert_code(PAPI_query_named_event(H100 "power"), PAPI_ENOEVNT);
	assert_reason("different releases");
	assert_int_equal(component("nvml")->disabled, PAPI_ENOSUPP);
}

static void gpus_that_cannot_be_opened_give_the_reason(void **state)
{
	nvml_state.read_result = NVML_ERROR_NO_PERMISSION;
	assert_code(PAPI_query_named_event(H100 "power"), PAPI_ENOEVNT);
	assert_reason("no GPU can be opened: this user may not");
	assert_int_equal(nvml_state.nr_users, 0);
}

static void never_called(int set, void *address, long long vector, void *context)
{
	abort();
}

static void overflow_is_refused(void **state)
{
	int set = events(H100 "total_energy_consumption");

	assert_code(PAPI_overflow(set, code_of(H100 "total_energy_consumption"), 1,
				  PAPI_OVERFLOW_FORCE_SW, never_called),
		    PAPI_ECMP);
	assert_reason("signal handler");
}

static void shut_down(void *unused)
{
	PAPI_shutdown();
	require(nvml_state.nr_users == 1);
}

static void a_child_leaves_its_parents_session_alone(void **state)
{
	int set = started(H100 "power");

	in_child(shut_down, NULL);
	assert_reads(set, 71000);
}

#define nvml_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		nvml_test(each_event_has_its_own_reading),
		nvml_test(only_what_a_gpu_has_is_offered),
		nvml_test(a_reset_leaves_levels_and_energy_alone),
		nvml_test(failures_are_errors_and_not_numbers),
		nvml_test(limits_are_written_all_or_none),
		nvml_test(it_starts_only_for_one_of_its_events),
		nvml_test(the_prefix_is_optional),
		nvml_test(a_driver_that_does_not_start_gives_the_reason),
		nvml_test(gpus_that_cannot_be_opened_give_the_reason),
		nvml_test(overflow_is_refused),
		nvml_test(a_child_leaves_its_parents_session_alone),
	};

	pristine = nvml_state;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
