// SPDX-License-Identifier: BSD-3-Clause
/*
 * The coretemp component: the sensors of all hwmon devices.
 * Documentation/hwmon/sysfs-interface.rst in the kernel's source describes the files.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "polled.h"
#include "system/system.h"

#define HWMON "/sys/class/hwmon/"

#define MAX_PATH 256
/* ACPI's mark for an unknown power, in microwatts. Older kernels pass it on as a reading. */
#define UNKNOWN_POWER (1000LL * UINT32_MAX)

static const struct sensor_type {
	const char *prefix, *what, *units;
	enum polled_kind kind;
} types[] = {
	{ "temp", "Temperature", "millidegrees C", POLLED_LEVEL },
	{ "in", "Voltage", "mV", POLLED_LEVEL },
	{ "fan", "Fan speed", "RPM", POLLED_LEVEL },
	{ "curr", "Current", "mA", POLLED_LEVEL },
	{ "power", "Power", "uW", POLLED_LEVEL },
	{ "energy", "Energy used", "uJ", POLLED_COUNT },
};

/* The path of the sensor's fault flag. The event's source must leave room for the new ending. */
static const char *fault_path(const struct polled_event *event, char path[MAX_PATH])
{
	strcpy(path, event->source);
	strcpy(strrchr(path, '_'), "_fault");
	return path;
}

/* While the fault flag is set, the driver still gives a number, but that number means nothing. */
static int parse_unless_faulty(const struct polled_event *event, const struct snapshot *snapshot,
			       long long *value)
{
	char path[MAX_PATH];
	long long is_faulty;
	int err = papi_read_number_file(fault_path(event, path), &is_faulty);

	if (!err && is_faulty)
		return papi_fail(PAPI_ECLOST, "the sensor reports a fault, such as a loose wire");
	return err ?: papi_parse_lone_number(snapshot, value);
}

static int parse_power(const struct polled_event *event maybe_unused,
		       const struct snapshot *snapshot, long long *value)
{
	int err = papi_parse_lone_number(snapshot, value);

	return !err && *value == UNKNOWN_POWER ? papi_fail_gone() : err;
}

/*
 * Read the label of the sensor whose files start with the first @length bytes of @path. ACPI's
 * power meters have no label file, and say what they measure in another.
 */
static int read_label(char *label, size_t size, const char *path, int length)
{
	int err = papi_read_optional(label, size, "%.*s_label", length, path);

	return err || *label ? err : papi_read_optional(label, size, "%.*s_oem_info", length, path);
}

static int offer_sensor(struct polled_component *polled, const char *path)
{
	const char *device = path + strlen(HWMON), *file = strrchr(path, '/') + 1;
	int folder_length = (int)(file - path), sensor_length = (int)strcspn(file, "_");
	char name[PAPI_MAX_STR_LEN], text[PAPI_2MAX_STR_LEN], chip[64], label[64], fault[MAX_PATH];
	struct polled_event event = { .name = name, .text = text, .source = path };
	const struct sensor_type *type = types;
	int err;

	/* "_fault" is no longer than the endings that it replaces. */
	if (strlen(path) >= MAX_PATH)
		return PAPI_OK;
	while (strncmp(file, type->prefix, strlen(type->prefix)) != 0)
		type++;
	err = papi_read_optional(chip, sizeof(chip), "%.*sname", folder_length, path);
	err = err ?: read_label(label, sizeof(label), path, folder_length + sensor_length);
	if (err)
		return err;
	if (!*label)
		snprintf(label, sizeof(label), "%.*s", sensor_length, file);

	snprintf(name, sizeof(name), "%.*s:%s", (int)strcspn(device, "/"), device, file);
	snprintf(text, sizeof(text), "%s: %s, %s", type->what, chip, label);
	event.units = type->units;
	event.kind = type->kind;
	if (!strcmp(type->prefix, "power"))
		event.parse = parse_power;
	else if (!access(fault_path(&event, fault), R_OK))
		event.parse = parse_unless_faulty;
	return papi_polled_offer(polled, &event);
}

/* Older drivers put the sensor files in the parent device's folder, hwmonN/device. */
static int coretemp_scan(struct polled_component *polled)
{
	return papi_polled_glob(polled,
				HWMON
				"hwmon*/{,device/}"
				"{{temp,in,fan,curr,power,energy}[0-9]*_input,power[0-9]*_average}",
				offer_sensor);
}

static struct polled_component coretemp = {
	.scan = coretemp_scan,
	.if_absent =
		"there are no sensors in " HWMON "; load their driver, such as coretemp or k10temp",
};

DEFINE_POLLED_OPS(coretemp_ops, coretemp);

struct component papi_coretemp_component = {
	.name = "coretemp",
	.short_name = "coretemp",
	.description = "Temperature, power, energy and other hwmon sensors",
	.ops = &coretemp_ops,
	.prefixed = true,
};
