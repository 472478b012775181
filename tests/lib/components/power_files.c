// SPDX-License-Identifier: BSD-3-Clause
/* powercap, powercap_ppc and sensors_ppc, on files written from the documented formats. */
#include <endian.h>
#include <sys/resource.h>

#include "tree.h"

#define ZONE "/sys/class/powercap/intel-rapl:0"
#define CAP "/sys/firmware/opal/powercap/system-powercap/powercap-"
#define SENSORS "/sys/firmware/opal/exports/occ_inband_sensors"

static void put_zones(void)
{
	put(ZONE "/name", "package-0\n");
	put(ZONE "/enabled", "1\n");
	put(ZONE "/energy_uj", "262143328000\n");
	put(ZONE "/max_energy_range_uj", "262143328850\n");
	put(ZONE "/constraint_0_max_power_uw", "150000000\n");
	put(ZONE "/constraint_0_power_limit_uw", "120000000\n");
	put(ZONE "/constraint_1_time_window_us", "2440\n");
	put(ZONE ":a/name", "dram\n");
	put(ZONE ":a/energy_uj", "900\n");
	put(ZONE ":a/max_energy_range_uj", "999999\n");
}

static void energy_is_a_delta_across_wraps(void **state)
{
	long long name = 0;
	int set;

	put_zones();
	assert_int_equal(component("powercap")->num_native_events, 10);
	memcpy(&name, "dram", 4);
	set = started("powercap:::ENERGY_UJ:ZONE0", "powercap:::MAX_POWER_A_UW:ZONE0",
		      "powercap:::NAME:ZONE0_SUBZONE10");
	assert_reads(set, 0, 150000000, name);
	put(ZONE "/energy_uj", "49\n");
	assert_reads(set, 900, 150000000, name);
	put(ZONE "/energy_uj", "48\n");
	assert_reads(set, 899 + 262143328851, 150000000, name);
	put(ZONE "/energy_uj", "262143328851\n");
	assert_read_fails(set, PAPI_ESYS, "garbled");
}

/* At the package's 150 W, this range lasts half a second. */
static void a_wrap_that_could_go_unseen_is_an_error(void **state)
{
	int set;

	put_zones();
	put(ZONE ":a/max_energy_range_uj", "75000000\n");
	set = started("powercap:::ENERGY_UJ:ZONE0_SUBZONE10");
	usleep(510000);
	assert_read_fails(set, PAPI_ECLOST, "more often");
}

static void limits_are_written_all_or_none(void **state)
{
	int set;

	put_zones();
	set = started("powercap:::ENERGY_UJ:ZONE0", "powercap:::TIME_WINDOW_B:ZONE0",
		      "powercap:::POWER_LIMIT_A_UW:ZONE0", "powercap:::ENABLED:ZONE0");
	assert_ok(PAPI_write(set, (long long[]){ 5, 976, 95000000, 1 }));
	assert_reads(set, 0, 976, 95000000, 1);
	assert_code(PAPI_write(set, (long long[]){ 0, 1, -1, 1 }), PAPI_EINVAL);
	assert_code(PAPI_write(set, (long long[]){ 0, 1, 1, 2 }), PAPI_EINVAL);
	assert_reads(set, 0, 976, 95000000, 1);
}

/* The limit on a file's size lets the first write through, and not the second. */
static void refuse_second_write(void *argument)
{
	int set = started("powercap:::ENABLED:ZONE0", "powercap:::POWER_LIMIT_A_UW:ZONE0");

	require(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2, 2 }));
	require(PAPI_write(set, (long long[]){ 0, 125000000 }) == PAPI_ESYS);
}

static void a_refused_write_undoes_the_others(void **state)
{
	int set;

	put_zones();
	in_child(refuse_second_write, NULL);
	set = started("powercap:::ENABLED:ZONE0", "powercap:::POWER_LIMIT_A_UW:ZONE0");
	assert_reads(set, 1, 120000000);
}

static void a_user_reads_limits_but_no_energy(void **state)
{
	int set;

	put_zones();
	require(!chmod(ZONE "/energy_uj", 0) && !chmod(ZONE "/constraint_0_power_limit_uw", 0444));
	override_modes(false);
	set = events("powercap:::TIME_WINDOW_B:ZONE0", "powercap:::POWER_LIMIT_A_UW:ZONE0");
	assert_code(PAPI_add_named_event(set, "powercap:::ENERGY_UJ:ZONE0"), PAPI_EPERM);
	assert_reason("rapl component");
	assert_code(PAPI_write(start(set), (long long[]){ 1, 1 }), PAPI_EPERM);
	assert_reads(set, 2440, 120000000);
}

static void the_system_cap_stays_within_its_range(void **state)
{
	int set;

	put(CAP "min", "500\n");
	put(CAP "max", "3050\n");
	put(CAP "current", "3050\n");
	set = started("powercap_ppc:::MIN_POWER", "powercap_ppc:::MAX_POWER",
		      "powercap_ppc:::CURRENT_POWER");
	assert_reads(set, 500, 3050, 3050);
	assert_ok(PAPI_write(set, (long long[]){ 0, 0, 500 }));
	assert_code(PAPI_write(set, (long long[]){ 0, 0, 499 }), PAPI_EINVAL);
	assert_code(PAPI_write(set, (long long[]){ 0, 0, 3051 }), PAPI_EINVAL);
	assert_reads(set, 500, 3050, 500);
}

/* As structures, so that the component's offsets are checked against the compiler's. */
struct __attribute__((packed)) occ_buffer {
	uint8_t valid, reserved[7];
	struct __attribute__((packed)) {
		uint16_t id;
		uint64_t time;
		uint16_t samples[9];
		uint64_t sum;
		uint8_t rest[12];
	} full;
	struct __attribute__((packed)) {
		uint16_t id;
		uint64_t time, sum;
		uint8_t sample, rest[5];
	} counter;
	uint8_t rest[0xb000 - 80];
};

static struct __attribute__((packed)) occ {
	uint8_t valid, version;
	uint16_t nr_sensors;
	uint8_t reading_version, pad[3];
	uint32_t names_at;
	uint8_t names_version, name_size, reserved[2];
	uint32_t buffers_at[2];
	uint8_t header_rest[0x400 - 24];
	struct __attribute__((packed)) occ_name {
		char text[16], units[4];
		uint16_t id;
		uint32_t frequency, scale;
		uint16_t type, location;
		uint8_t record_type;
		uint32_t record_at;
		uint8_t rest[9];
	} names[2];
	uint8_t names_rest[0xd800 - 96];
	struct occ_buffer buffers[2];
	uint8_t rest[0x1c00];
} occs[2];

static void fill_buffer(struct occ_buffer *buffer, int time, int value)
{
	buffer->valid = 1;
	buffer->full.id = htobe16(7);
	buffer->counter.id = htobe16(8);
	buffer->full.time = buffer->counter.time = htobe64(time);
	for (int i = 0; i < 9; i++)
		buffer->full.samples[i] = htobe16(value + i);
	buffer->full.sum = htobe64(10000000000 * value);
	buffer->counter.sum = htobe64(3 * value);
	buffer->counter.sample = 1;
	put_bytes(SENSORS, occs, sizeof(occs));
}

static void put_occs(void)
{
	for (int i = 0; i < NR_OF(occs); i++) {
		occs[i] = (struct occ){
			.valid = 1,
			.version = 1,
			.nr_sensors = htobe16(2),
			.reading_version = 1,
			.names_at = htobe32(0x400),
			.names_version = 1,
			.name_size = sizeof(struct occ_name),
			.buffers_at = { htobe32(0xdc00), htobe32(0x18c00) },
			.names = { { "CURVDD", "A", htobe16(7), .scale = htobe32(0x1fe),
				     .record_type = 1, .record_at = htobe32(8) },
				   { "PROCPWRTHROT", "#", htobe16(8), .scale = htobe32(0x100),
				     .record_type = 2, .record_at = htobe32(56) } },
		};
		fill_buffer(&occs[i].buffers[0], 1, 300 + 1000 * i);
	}
}

static void occ_sensors_are_listed_with_their_qualifiers(void **state)
{
	int code, count = 0;

	put_occs();
	assert_int_equal(component("sensors_ppc")->num_native_events, 4);
	assert_string_equal(info_of("sensors_ppc:::CURVDD:occ=1")->units, "1e-2 A");
	assert_string_equal(info_of("sensors_ppc:::PROCPWRTHROT:occ=0")->units, "#");
	code = code_of("sensors_ppc:::CURVDD:occ=1");
	while (PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS) == PAPI_OK)
		count++;
	assert_int_equal(count, 9);
	assert_code(PAPI_query_named_event("sensors_ppc:::CURVDD:occ=2"), PAPI_ENOEVNT);
}

static void occ_readings_come_from_the_newest_valid_buffer(void **state)
{
	struct occ_buffer *ping = &occs[1].buffers[0], *pong = &occs[1].buffers[1];
	int set;

	put_occs();
	set = started("CURVDD:occ=0", "CURVDD:occ=1", "CURVDD:occ=1:job_scheduler_max",
		      "CURVDD:occ=1:accumulator", "PROCPWRTHROT:occ=1",
		      "PROCPWRTHROT:occ=1:accumulator");
	assert_reads(set, 300, 1300, 1308, 0, 1, 0);
	fill_buffer(pong, 2, 1400);
	assert_reads(set, 300, 1400, 1408, 1000000000000, 1, 300);
	fill_buffer(ping, 3, 1500);
	assert_reads(set, 300, 1500, 1508, 2000000000000, 1, 600);

	ping->valid = pong->valid = 0;
	put_bytes(SENSORS, occs, sizeof(occs));
	assert_read_fails(set, PAPI_ECLOST, "does not answer");
	fill_buffer(pong, 4, 1600);
	assert_reads(set, 300, 1600, 1608, 3000000000000, 1, 900);
	put_bytes(SENSORS, occs, sizeof(occs[0]) + 0x18c10);
	assert_read_fails(set, PAPI_ECLOST, "does not answer");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(energy_is_a_delta_across_wraps),
		tree_test(a_wrap_that_could_go_unseen_is_an_error),
		tree_test(limits_are_written_all_or_none),
		tree_test(a_refused_write_undoes_the_others),
		tree_test(a_user_reads_limits_but_no_energy),
		tree_test(the_system_cap_stays_within_its_range),
		tree_test(occ_sensors_are_listed_with_their_qualifiers),
		tree_test(occ_readings_come_from_the_newest_valid_buffer),
	};

	_Static_assert(sizeof(struct occ) == 0x25800, "an OCC's block");
	return enter_namespaces(CLONE_NEWNS) ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
