// SPDX-License-Identifier: BSD-3-Clause
/*
 * The powercap component: the energy and power limits of the RAPL zones in sysfs.
 * Documentation/power/powercap/powercap.rst in the kernel's source describes the files.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "polled.h"
#include "system/system.h"

#define ZONES "/sys/class/powercap/intel-rapl:"

/* No processor package draws more than this, in microwatts, when averaged over a minute. */
#define POWER_CEILING 1000000000

struct zone {
	const char *path;
	/* The kernel's number for the zone or, if this is a subzone, for the zone that holds it. */
	unsigned long top;
	char suffix[64], name[64];
};

/* A value must be a number, so a zone's name reads as its first eight bytes in memory order. */
static int parse_name(const struct polled_event *event maybe_unused,
		      const struct snapshot *snapshot, long long *value)
{
	size_t length = strcspn(snapshot->data, "\n");

	*value = 0;
	memcpy(value, snapshot->data, length < sizeof(*value) ? length : sizeof(*value));
	return snapshot->data[length] ? PAPI_OK : papi_fail_garbled();
}

static const struct attribute {
	const char *name, *file, *units, *text;
	enum polled_kind kind;
	long long max;
} attributes[] = {
	{ "ENERGY_UJ", "energy_uj", "uJ", "Energy used", POLLED_COUNT, 0 },
	{ "MAX_ENERGY_RANGE_UJ", "max_energy_range_uj", "uJ", "Range of the energy counter",
	  POLLED_LEVEL, 0 },
	{ "MAX_POWER_A_UW", "constraint_0_max_power_uw", "uW", "Rated power for the first limit",
	  POLLED_LEVEL, 0 },
	{ "POWER_LIMIT_A_UW", "constraint_0_power_limit_uw", "uW", "First power limit",
	  POLLED_SETTING, LLONG_MAX },
	{ "TIME_WINDOW_A_US", "constraint_0_time_window_us", "us", "Window of the first limit",
	  POLLED_SETTING, LLONG_MAX },
	{ "MAX_POWER_B_UW", "constraint_1_max_power_uw", "uW", "Rated power for the second limit",
	  POLLED_LEVEL, 0 },
	{ "POWER_LIMIT_B_UW", "constraint_1_power_limit_uw", "uW", "Second power limit",
	  POLLED_SETTING, LLONG_MAX },
	{ "TIME_WINDOW_B", "constraint_1_time_window_us", "us", "Window of the second limit",
	  POLLED_SETTING, LLONG_MAX },
	{ "ENABLED", "enabled", "", "Whether the limits apply", POLLED_SETTING, 1 },
	{ "NAME", "name", "", "First eight bytes of the name", POLLED_LEVEL, 0 },
};

/*
 * The most that the zone can draw over minutes, in microwatts. That is its rated power, or else its
 * package's, unless the firmware has set the package's limit higher. AMD's zones have no rating.
 */
static int find_highest_power(const struct zone *zone, long long *power)
{
	long long limit = 0;
	int err = papi_read_number(power, "%s/constraint_0_max_power_uw", zone->path);

	if (!err && *power <= 0)
		err = papi_read_number(power, ZONES "%lx/constraint_0_max_power_uw", zone->top);
	err = err ?: papi_read_number(&limit, ZONES "%lx/constraint_0_power_limit_uw", zone->top);
	if (*power <= 0 || limit > POWER_CEILING)
		limit = POWER_CEILING;
	if (limit > *power)
		*power = limit;
	return err;
}

/*
 * Set where the energy counter wraps, and how soon it can. The event's modulus stays 0 if the
 * counter's range is unknown.
 */
static int describe_wrap(struct polled_event *event, const struct zone *zone)
{
	long long range, power;
	int err = papi_read_number(&range, "%s/max_energy_range_uj", zone->path);

	if (err || range <= 0 || range > LLONG_MAX / 2)
		return err;
	err = find_highest_power(zone, &power);
	event->modulus = range + 1;
	if (range / power < INT_MAX)
		event->wrap_ns = (long long)(1e9 * (double)range / (double)power);
	return err;
}

static int offer_attribute(struct polled_component *polled, const struct zone *zone,
			   const struct attribute *attribute)
{
	char name[PAPI_MAX_STR_LEN], text[PAPI_2MAX_STR_LEN], path[PATH_MAX];
	struct polled_event event = {
		.name = name,
		.text = text,
		.units = attribute->units,
		.source = path,
		.kind = attribute->kind,
		.location = PAPI_LOCATION_PACKAGE,
		.max = attribute->max,
	};

	snprintf(path, sizeof(path), "%s/%s", zone->path, attribute->file);
	if (access(path, F_OK))
		return PAPI_OK;
	if (event.kind == POLLED_COUNT) {
		int err = describe_wrap(&event, zone);

		/* Without its range, the counter's wraps could not be corrected. */
		if (err || !event.modulus)
			return err;
	}
	if (!strcmp(attribute->file, "name")) {
		event.parse = parse_name;
		event.data_type = PAPI_DATATYPE_BIT64;
	}
	snprintf(name, sizeof(name), "%s:%s", attribute->name, zone->suffix);
	snprintf(text, sizeof(text), "%s, of the zone %s", attribute->text, zone->name);
	return papi_polled_offer(polled, &event);
}

/*
 * Make the events' suffix from the name of a top-level zone. The kernel's number will not do: it
 * is in order of discovery, and the platform's zone, psys, takes a number between two packages.
 * @suffix stays empty for an unknown name.
 */
static void make_suffix(const char *name, char *suffix, size_t size)
{
	char package[8], die[8];
	int nr_numbers = sscanf(name, "package-%7[0-9]-die-%7[0-9]", package, die);

	if (nr_numbers == 2)
		snprintf(suffix, size, "ZONE%s_DIE%s", package, die);
	else if (nr_numbers == 1)
		snprintf(suffix, size, "ZONE%s", package);
	else if (sscanf(name, "psys-%7[0-9]", package) == 1)
		snprintf(suffix, size, "PSYS%s", package);
	else if (!strcmp(name, "psys"))
		snprintf(suffix, size, "PSYS");
}

/*
 * On AMD processors, whose zones have no power limits, the kernel fills the subzone "core" from a
 * register that covers one core.
 */
static int qualify_single_core(struct zone *zone)
{
	long long limit;
	int err;

	if (strcmp(zone->name, "core") != 0)
		return PAPI_OK;
	err = papi_read_number(&limit, ZONES "%lx/constraint_0_power_limit_uw", zone->top);
	if (limit < 0)
		strcpy(zone->name, "core, which covers only one of the package's cores");
	return err;
}

static int offer_zone(struct polled_component *polled, const char *path)
{
	struct zone zone = { .path = path };
	size_t length;
	char *end;
	int err;

	/* The kernel numbers zones in hexadecimal. */
	zone.top = strtoul(path + strlen(ZONES), &end, 16);
	err = papi_read_optional(zone.name, sizeof(zone.name), ZONES "%lx/name", zone.top);
	make_suffix(zone.name, zone.suffix, sizeof(zone.suffix));
	length = strlen(zone.suffix);
	if (err || !length)
		return err;
	if (*end == ':') {
		snprintf(zone.suffix + length, sizeof(zone.suffix) - length, "_SUBZONE%lu",
			 strtoul(end + 1, NULL, 16));
		err = papi_read_optional(zone.name, sizeof(zone.name), "%s/name", path);
		err = err ?: qualify_single_core(&zone);
	}
	for (int i = 0; i < ARRAY_SIZE(attributes) && !err; i++)
		err = offer_attribute(polled, &zone, &attributes[i]);
	return err;
}

static int powercap_scan(struct polled_component *polled)
{
	return papi_polled_glob(polled, ZONES "*", offer_zone);
}

static struct polled_component powercap = {
	.scan = powercap_scan,
	.if_absent =
		"there is no " ZONES
		"0; on an x86 machine, modprobe intel_rapl_msr, or on a Xeon 6 or later, intel_rapl_tpmi",
	.if_denied = "the kernel lets only root read it, but the rapl component needs only a grant",
};

DEFINE_POLLED_OPS(powercap_ops, powercap);

struct component papi_powercap_component = {
	.name = "powercap",
	.short_name = "powercap",
	.description = "Energy and power limits of x86 processors",
	.ops = &powercap_ops,
	.prefixed = true,
};
