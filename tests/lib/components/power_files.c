// SPDX-License-Identifier: BSD-3-Clause
/* powercap, powercap_ppc and sensors_ppc, on files written from the documented formats. */
#include <endian.h>
#include <sys/resource.h>

#include "tree.h"

#define ZONES "/sys/class/powercap/intel-rapl:"
#define ZONE ZONES "0"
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

/* A zone as AMD's are, with no limit and no rating. */
static void put_bare_zone(const char *number, const char *name, long long energy, long long range)
{
	char path[128], text[32];

	snprintf(path, sizeof(path), ZONES "%s/name", number);
	snprintf(text, sizeof(text), "%s\n", name);
	put(path, text);
	snprintf(path, sizeof(path), ZONES "%s/energy_uj", number);
	snprintf(text, sizeof(text), "%lld\n", energy);
	put(path, text);
	snprintf(path, sizeof(path), ZONES "%s/max_energy_range_uj", number);
	snprintf(text, sizeof(text), "%lld\n", range);
	put(path, text);
}

/* Each zone has used @step times its place in the list. */
static void put_mixed_zones(long long step)
{
	static const char *const zones[][2] = {
		{ "0", "package-0" },	    { "1", "psys" },   { "2", "package-1" },
		{ "2:0", "dram" },	    { "3", "psys-1" }, { "4", "package-2-die-0" },
		{ "a", "package-2-die-1" },
	};

	for (int i = 0; i < NR_OF(zones); i++)
		put_bare_zone(zones[i][0], zones[i][1], step * (i + 1), 262143328850);
}

static void zones_are_found_by_name(void **state)
{
	int set;

	put_mixed_zones(0);
	set = started("powercap:::ENERGY_UJ:ZONE0", "powercap:::ENERGY_UJ:PSYS",
		      "powercap:::ENERGY_UJ:ZONE1", "powercap:::ENERGY_UJ:ZONE1_SUBZONE0",
		      "powercap:::ENERGY_UJ:PSYS1", "powercap:::ENERGY_UJ:ZONE2_DIE0",
		      "powercap:::ENERGY_UJ:ZONE2_DIE1");
	put_mixed_zones(10);
	assert_reads(set, 10, 20, 30, 40, 50, 60, 70);
	assert_code(PAPI_query_named_event("powercap:::ENERGY_UJ:ZONE2"), PAPI_ENOEVNT);
}

/* These ranges last 50 ms at 1 kW and at 500 W, and 2.5 s at the rating of 10 W. */
static void a_wrap_is_suspected_without_a_rating_or_above_it(void **state)
{
	int set;

	put_bare_zone("0", "package-0", 0, 50000000);
	put_bare_zone("1", "package-1", 0, 25000000);
	put(ZONES "1/constraint_0_max_power_uw", "10000000\n");
	put(ZONES "1/constraint_0_power_limit_uw", "500000000\n");
	for (int package = 0; package < 2; package++) {
		set = events(package ? "powercap:::ENERGY_UJ:ZONE1" : "powercap:::ENERGY_UJ:ZONE0");
		start(set);
		usleep(60000);
		assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
		assert_reason("more often");
	}
}

static void amds_core_zone_is_described_as_one_core(void **state)
{
	put_zones();
	put_bare_zone("0:0", "core", 0, 65532610987);
	put_bare_zone("1", "package-1", 0, 65532610987);
	put_bare_zone("1:0", "core", 0, 65532610987);
	assert_null(strstr(info_of("powercap:::ENERGY_UJ:ZONE0_SUBZONE0")->long_descr, "only one"));
	assert_non_null(
		strstr(info_of("powercap:::ENERGY_UJ:ZONE1_SUBZONE0")->long_descr, "only one"));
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
		uint32_t update_tag;
		uint8_t rest[8];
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
	assert_int_equal(count, 10);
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

/* 300 W for 2 s, sampled at 2 kHz, while the number of samples wraps. */
static void a_power_sensor_gives_energy_and_a_mean(void **state)
{
	struct occ_buffer *ping = &occs[0].buffers[0];
	int set;

	put_occs();
	occs[0].names[0] = (struct occ_name){ "PWRSYS",		"W",
					      htobe16(7),	htobe32(0x203),
					      htobe32(0x100),	htobe16(0x80),
					      .record_type = 1, .record_at = htobe32(8) };
	ping->full.update_tag = htobe32(UINT32_MAX - 999);
	put_bytes(SENSORS, occs, sizeof(occs));
	assert_string_equal(info_of("PWRSYS:occ=0:accumulator")->units, "W * samples");
	assert_string_equal(info_of("PWRSYS:occ=0:energy")->units, "uJ");
	assert_code(PAPI_query_named_event("sensors_ppc:::CURVDD:occ=1:energy"), PAPI_ENOEVNT);

	set = started("PWRSYS:occ=0:energy", "PWRSYS:occ=0:accumulator", "PWRSYS:occ=0:update_tag");
	ping->full.sum = htobe64(be64toh(ping->full.sum) + 300 * 4000);
	ping->full.update_tag = htobe32(3000);
	put_bytes(SENSORS, occs, sizeof(occs));
	assert_reads(set, 600000000, 300 * 4000, 4000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(energy_is_a_delta_across_wraps),
		tree_test(a_wrap_that_could_go_unseen_is_an_error),
		tree_test(zones_are_found_by_name),
		tree_test(a_wrap_is_suspected_without_a_rating_or_above_it),
		tree_test(amds_core_zone_is_described_as_one_core),
		tree_test(limits_are_written_all_or_none),
		tree_test(a_refused_write_undoes_the_others),
		tree_test(a_user_reads_limits_but_no_energy),
		tree_test(the_system_cap_stays_within_its_range),
		tree_test(occ_sensors_are_listed_with_their_qualifiers),
		tree_test(occ_readings_come_from_the_newest_valid_buffer),
		tree_test(a_power_sensor_gives_energy_and_a_mean),
	};

	_Static_assert(sizeof(struct occ) == 0x25800, "an OCC's block");
	return enter_namespaces(CLONE_NEWNS) ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
