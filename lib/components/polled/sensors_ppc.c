// SPDX-License-Identifier: BSD-3-Clause
/*
 * The sensors_ppc component: the sensors of a POWER system's on-chip controllers (OCCs).
 *
 * Each OCC has a block in the file SENSORS: a header, the sensors' names, and two buffers of
 * readings, "ping" and "pong", which the OCC fills alternately. All numbers are big-endian. The
 * layout is that of skiboot's include/occ.h.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "polled.h"

#define SENSORS "/sys/firmware/opal/exports/occ_inband_sensors"
#define ROOT_ONLY "the kernel lets only root read it; an administrator can change its mode"

#define MAX_OCCS 8
#define OCC_BLOCK_SIZE 0x25800UL
#define HEADER_SIZE 24
#define NAME_SIZE 48
#define VALID 1
#define FORMAT_VERSION 1
#define FULL_RECORD 1
#define COUNTER_RECORD 2
#define FULL_RECORD_SIZE 48
#define COUNTER_RECORD_SIZE 24
#define POWER_SENSOR 0x80

struct field {
	int offset, size;
};

static const struct field header_valid = { 0, 1 }, header_version = { 1, 1 };
static const struct field header_nr_sensors = { 2, 2 }, header_reading_version = { 4, 1 };
static const struct field header_names = { 8, 4 }, header_names_version = { 12, 1 };
static const struct field header_name_size = { 13, 1 };
static const struct field header_ping = { 16, 4 }, header_pong = { 20, 4 };

static const struct field name_text = { 0, 16 }, name_units = { 16, 4 }, name_id = { 20, 2 };
static const struct field name_frequency = { 22, 4 }, name_scale = { 26, 4 }, name_type = { 30, 2 };
static const struct field name_record_type = { 34, 1 }, name_record_offset = { 35, 4 };

static const struct field record_id = { 0, 2 }, record_time = { 2, 8 };

enum meaning {
	SAMPLE,
	SUM_OF_SAMPLES,
	NR_SAMPLES,
	ENERGY, /* the sum of a power sensor's samples, divided by their frequency */
	OCCURRENCES,
};

static const struct reading {
	const char *qualifier, *text;
	struct field field;
	int record_type;
	enum meaning meaning;
} readings[] = {
	{ "", "Latest sample", { 10, 2 }, FULL_RECORD, SAMPLE },
	{ ":min", "Minimum since the OCC's reset", { 12, 2 }, FULL_RECORD, SAMPLE },
	{ ":max", "Maximum since the OCC's reset", { 14, 2 }, FULL_RECORD, SAMPLE },
	{ ":csm_min", "CSM's minimum", { 16, 2 }, FULL_RECORD, SAMPLE },
	{ ":csm_max", "CSM's maximum", { 18, 2 }, FULL_RECORD, SAMPLE },
	{ ":profiler_min", "The profiler's minimum", { 20, 2 }, FULL_RECORD, SAMPLE },
	{ ":profiler_max", "The profiler's maximum", { 22, 2 }, FULL_RECORD, SAMPLE },
	{ ":job_scheduler_min", "The scheduler's minimum", { 24, 2 }, FULL_RECORD, SAMPLE },
	{ ":job_scheduler_max", "The scheduler's maximum", { 26, 2 }, FULL_RECORD, SAMPLE },
	{ ":accumulator", "Sum of the samples", { 28, 8 }, FULL_RECORD, SUM_OF_SAMPLES },
	{ ":update_tag", "Number of samples", { 36, 4 }, FULL_RECORD, NR_SAMPLES },
	{ ":energy", "Energy used", { 28, 8 }, FULL_RECORD, ENERGY },
	{ "", "Latest sample", { 18, 1 }, COUNTER_RECORD, SAMPLE },
	{ ":accumulator", "Sum of the samples", { 10, 8 }, COUNTER_RECORD, OCCURRENCES },
};

/*
 * Indexes into an event's arguments[]. ARG_PING and ARG_PONG are the offsets of the two buffers in
 * the file, ARG_RECORD is the offset of the sensor's record in a buffer, and ARG_ID is the sensor's
 * id.
 */
enum {
	ARG_PING,
	ARG_PONG,
	ARG_RECORD,
	ARG_ID
};

static uint64_t get(const unsigned char *data, struct field field)
{
	uint64_t value = 0;

	for (int i = 0; i < field.size; i++)
		value = value << 8 | data[field.offset + i];
	return value;
}

/* One call is enough: sysfs returns up to a page at a time, and every read here is smaller. */
static bool read_whole(int fd, void *data, size_t size, unsigned long offset)
{
	return papi_read_at(fd, data, size, offset) == (long)size;
}

static bool is_valid(int fd, unsigned long offset)
{
	unsigned char flag;

	return read_whole(fd, &flag, 1, offset) && flag == VALID;
}

/* The OCC clears a buffer's valid flag while it writes, so check the flag before and after. */
static bool read_record(const struct polled_event *event, int fd, int which, unsigned char *record)
{
	const struct reading *reading = event->detail;
	unsigned long buffer = event->arguments[which];

	return is_valid(fd, buffer) &&
	       read_whole(fd, record,
			  reading->record_type == FULL_RECORD ? FULL_RECORD_SIZE :
								COUNTER_RECORD_SIZE,
			  buffer + event->arguments[ARG_RECORD]) &&
	       is_valid(fd, buffer) && get(record, record_id) == (uint64_t)event->arguments[ARG_ID];
}

static int scale_to_energy(const struct polled_event *event, long long *value)
{
	double microjoules = (double)*value * event->scale;

	if (!(microjoules >= 0 && microjoules < 0x1p62))
		return papi_fail_garbled();
	*value = (long long)microjoules;
	return PAPI_OK;
}

static int sensors_ppc_parse(const struct polled_event *event, const struct snapshot *snapshot,
			     long long *value)
{
	unsigned long block = event->arguments[ARG_PING] / OCC_BLOCK_SIZE * OCC_BLOCK_SIZE;
	unsigned char ping[FULL_RECORD_SIZE], pong[FULL_RECORD_SIZE];
	const struct reading *reading = event->detail;

	/* Retry, because the OCC may be writing ping at the first read and pong at the second. */
	for (int attempts = 0; attempts < 3 && is_valid(snapshot->fd, block); attempts++) {
		bool has_ping = read_record(event, snapshot->fd, ARG_PING, ping);
		bool has_pong = read_record(event, snapshot->fd, ARG_PONG, pong);

		if (has_ping && has_pong)
			has_ping = get(ping, record_time) > get(pong, record_time);
		if (has_ping || has_pong) {
			*value = (long long)get(has_ping ? ping : pong, reading->field);
			return reading->meaning == ENERGY ? scale_to_energy(event, value) : PAPI_OK;
		}
	}
	return papi_fail_gone();
}

/* The file is too large for a snapshot, so each event reads its own record. */
static int take_no_snapshot(struct snapshot *snapshot maybe_unused, size_t size maybe_unused,
			    long long cookie maybe_unused)
{
	return PAPI_OK;
}

/* A scale or a frequency is a mantissa of 24 bits, and then a signed decimal exponent of 8 bits. */
static int mantissa_of(const unsigned char *sensor, struct field field)
{
	return (int)(get(sensor, field) >> 8);
}

static int exponent_of(const unsigned char *sensor, struct field field)
{
	return (int)((get(sensor, field) & 0xff) ^ 0x80) - 0x80;
}

static double value_of(const unsigned char *sensor, struct field field)
{
	int exponent = exponent_of(sensor, field);
	double power = 1;

	for (int i = 0; i < abs(exponent); i++)
		power *= 10;
	return exponent < 0 ? mantissa_of(sensor, field) / power :
			      mantissa_of(sensor, field) * power;
}

static bool sensor_has(const unsigned char *sensor, const struct reading *reading)
{
	if (reading->record_type != (int)get(sensor, name_record_type))
		return false;
	return reading->meaning != ENERGY ||
	       (get(sensor, name_type) == POWER_SENSOR && mantissa_of(sensor, name_frequency));
}

/* Samples stay integers, and the sensor's scale becomes part of their unit, as in "1e-2 A". */
static void format_units(char *units, size_t size, const unsigned char *sensor,
			 enum meaning meaning)
{
	int mantissa = mantissa_of(sensor, name_scale), exponent = exponent_of(sensor, name_scale);
	char scale[24] = "";

	if (mantissa != 1 || exponent)
		snprintf(scale, sizeof(scale), "%de%d ", mantissa, exponent);
	if (meaning == ENERGY || meaning == NR_SAMPLES)
		snprintf(units, size, meaning == ENERGY ? "uJ" : "samples");
	else
		snprintf(units, size, "%s%.*s%s", scale, name_units.size,
			 sensor + name_units.offset, meaning == SUM_OF_SAMPLES ? " * samples" : "");
}

static void describe_count(struct polled_event *event, const unsigned char *sensor,
			   enum meaning meaning)
{
	double hertz = value_of(sensor, name_frequency);

	event->kind = meaning == SAMPLE ? POLLED_LEVEL : POLLED_COUNT;
	event->scale = meaning == ENERGY ? 1e6 * value_of(sensor, name_scale) / hertz : 0;
	event->modulus = meaning == NR_SAMPLES ? 1LL << 32 : 0;
	/* Below 1 Hz, a wrap takes more than a century. */
	event->wrap_ns = hertz >= 1 ? (long long)(1e9 * (double)event->modulus / hertz) : 0;
}

static int offer_sensor(struct polled_component *polled, int occ, const unsigned char *header,
			const unsigned char *sensor)
{
	char name[PAPI_MAX_STR_LEN], text[PAPI_MAX_STR_LEN], units[PAPI_MIN_STR_LEN];
	struct polled_event event = {
		.name = name,
		.text = text,
		.units = units,
		.source = SENSORS,
		.parse = sensors_ppc_parse,
		.arguments = {
			[ARG_PING] = (long long)(occ * OCC_BLOCK_SIZE + get(header, header_ping)),
			[ARG_PONG] = (long long)(occ * OCC_BLOCK_SIZE + get(header, header_pong)),
			[ARG_RECORD] = (long long)get(sensor, name_record_offset),
			[ARG_ID] = (long long)get(sensor, name_id),
		},
	};
	int err = PAPI_OK;

	for (int i = 0; i < ARRAY_SIZE(readings) && !err; i++) {
		if (!sensor_has(sensor, &readings[i]))
			continue;
		snprintf(name, sizeof(name), "%.*s:occ=%d%s", name_text.size, sensor, occ,
			 readings[i].qualifier);
		snprintf(text, sizeof(text), "%s, of the sensor %.*s of OCC %d", readings[i].text,
			 name_text.size, sensor, occ);
		format_units(units, sizeof(units), sensor, readings[i].meaning);
		describe_count(&event, sensor, readings[i].meaning);
		event.is_qualified = *readings[i].qualifier;
		event.detail = &readings[i];
		err = papi_polled_offer(polled, &event);
	}
	return err;
}

static bool is_usable(const unsigned char *header)
{
	return get(header, header_valid) == VALID &&
	       get(header, header_version) == FORMAT_VERSION &&
	       get(header, header_reading_version) == FORMAT_VERSION &&
	       get(header, header_names_version) == FORMAT_VERSION &&
	       get(header, header_name_size) == NAME_SIZE &&
	       get(header, header_ping) < OCC_BLOCK_SIZE &&
	       get(header, header_pong) < OCC_BLOCK_SIZE;
}

static int offer_occ(struct polled_component *polled, int fd, int occ)
{
	unsigned char header[HEADER_SIZE], sensor[NAME_SIZE];
	unsigned long block = occ * OCC_BLOCK_SIZE;
	int err = PAPI_OK;

	if (!read_whole(fd, header, sizeof(header), block) || !is_usable(header))
		return PAPI_OK;
	for (unsigned long i = 0; i < get(header, header_nr_sensors) && !err; i++) {
		if (!read_whole(fd, sensor, sizeof(sensor),
				block + get(header, header_names) + i * NAME_SIZE))
			return papi_fail(PAPI_ENOSUPP, SENSORS " is cut short");
		err = offer_sensor(polled, occ, header, sensor);
	}
	return err;
}

static int sensors_ppc_scan(struct polled_component *polled)
{
	int err = PAPI_OK, fd = open(SENSORS, O_RDONLY | O_CLOEXEC);

	if (fd < 0 && errno == EACCES)
		return papi_fail(PAPI_EPERM, "this user may not read " SENSORS "; " ROOT_ONLY);
	if (fd < 0)
		return errno == ENOENT ? PAPI_OK : papi_fail_errno_as(PAPI_ENOSUPP, SENSORS);
	for (int occ = 0; occ < MAX_OCCS && !err; occ++)
		err = offer_occ(polled, fd, occ);
	close(fd);
	return err;
}

static struct polled_component sensors_ppc = {
	.scan = sensors_ppc_scan,
	.if_absent = "there is no valid " SENSORS
		     "; this component needs a POWER9 or later machine that runs on OPAL firmware",
	.if_denied = ROOT_ONLY,
	.take_snapshot = take_no_snapshot,
};

DEFINE_POLLED_OPS(sensors_ppc_ops, sensors_ppc);

struct component papi_sensors_ppc_component = {
	.name = "sensors_ppc",
	.short_name = "sensors_ppc",
	.description = "Sensors of a POWER system's on-chip controllers",
	.ops = &sensors_ppc_ops,
	.prefixed = true,
};
