// SPDX-License-Identifier: BSD-3-Clause
/*
 * The coretemp component: the temperature, voltage and fan sensors of all hwmon devices.
 * Documentation/hwmon/sysfs-interface.rst in the kernel's source describes the files.
 */
#include <stdio.h>
#include <string.h>

#include "polled.h"
#include "system/system.h"

#define HWMON "/sys/class/hwmon/"

static const struct sensor_type {
	const char *prefix, *what, *units;
} types[] = {
	{ "temp", "Temperature", "millidegrees C" },
	{ "in", "Voltage", "mV" },
	{ "fan", "Fan speed", "RPM" },
};

static int offer_sensor(struct polled_component *polled, const char *path)
{
	const char *device = path + strlen(HWMON), *file = strrchr(path, '/') + 1;
	int folder_length = (int)(file - path), sensor_length = (int)strcspn(file, "_");
	char name[PAPI_MAX_STR_LEN], text[PAPI_2MAX_STR_LEN], chip[64], label[64];
	const struct sensor_type *type = types;
	struct polled_event event = {
		.name = name,
		.text = text,
		.source = path,
		.kind = POLLED_LEVEL,
	};
	int err;

	while (strncmp(file, type->prefix, strlen(type->prefix)) != 0)
		type++;
	err = papi_read_optional(chip, sizeof(chip), "%.*sname", folder_length, path);
	err = err   ?:
		      papi_read_optional(label, sizeof(label), "%.*s_label",
					 folder_length + sensor_length, path);
	if (err)
		return err;
	if (!*label)
		snprintf(label, sizeof(label), "%.*s", sensor_length, file);

	snprintf(name, sizeof(name), "%.*s:%s", (int)strcspn(device, "/"), device, file);
	snprintf(text, sizeof(text), "%s: %s, %s", type->what, chip, label);
	event.units = type->units;
	return papi_polled_offer(polled, &event);
}

/* Older drivers put the sensor files in the parent device's folder, hwmonN/device. */
static int coretemp_scan(struct polled_component *polled)
{
	return papi_polled_glob(polled, HWMON "hwmon*/{,device/}{temp,in,fan}[0-9]*_input",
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
	.description = "Temperatures, voltages and fan speeds",
	.ops = &coretemp_ops,
	.prefixed = true,
};
