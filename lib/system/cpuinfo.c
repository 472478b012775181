// SPDX-License-Identifier: BSD-3-Clause
/* The identity of an Arm or POWER processor, and any processor's clock, from /proc/cpuinfo. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

#define ARM_IMPLEMENTER_NVIDIA 0x4e
#define ARM_IMPLEMENTER_APPLE 0x61
#define ARM_IMPLEMENTER_AMPERE 0xc0

static const char *arm_vendor_name(int implementer)
{
	static const char *const names[256] = {
		[PAPI_VENDOR_ARM_ARM] = "ARM_ARM",
		[PAPI_VENDOR_ARM_BROADCOM] = "ARM_BROADCOM",
		[PAPI_VENDOR_ARM_CAVIUM] = "ARM_CAVIUM",
		[PAPI_VENDOR_ARM_FUJITSU] = "ARM_FUJITSU",
		[PAPI_VENDOR_ARM_HISILICON] = "ARM_HISILICON",
		[ARM_IMPLEMENTER_NVIDIA] = "ARM_NVIDIA",
		[PAPI_VENDOR_ARM_APM] = "ARM_APM",
		[PAPI_VENDOR_ARM_QUALCOMM] = "ARM_QUALCOMM",
		[ARM_IMPLEMENTER_APPLE] = "ARM_APPLE",
		[ARM_IMPLEMENTER_AMPERE] = "ARM_AMPERE",
	};

	return names[implementer & 0xff] ?: "ARM";
}

static int number(const struct text_field *field)
{
	return (int)strtol(field->value, NULL, 0);
}

static int identify_arm(const char *path, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	enum {
		IMPLEMENTER,
		ARCHITECTURE,
		VARIANT,
		PART,
		REVISION,
		NR_FIELDS
	};
	struct text_field fields[NR_FIELDS] = {
		[IMPLEMENTER].key = "CPU implementer", [ARCHITECTURE].key = "CPU architecture",
		[VARIANT].key = "CPU variant",	       [PART].key = "CPU part",
		[REVISION].key = "CPU revision",
	};
	int err = papi_read_fields(path, fields, NR_FIELDS);

	if (err || !fields[IMPLEMENTER].value[0])
		return papi_transient_only(err);
	hw->vendor = number(&fields[IMPLEMENTER]);
	hw->cpuid_family = number(&fields[ARCHITECTURE]);
	hw->model = hw->cpuid_model = number(&fields[PART]);
	hw->cpuid_stepping = number(&fields[VARIANT]);
	hw->revision = (float)number(&fields[REVISION]);
	snprintf(hw->vendor_string, sizeof(hw->vendor_string), "%s", arm_vendor_name(hw->vendor));
	snprintf(hw->model_string, sizeof(hw->model_string), "ARMv%d part 0x%03x r%dp%d",
		 hw->cpuid_family, hw->model, hw->cpuid_stepping, number(&fields[REVISION]));
	snprintf(id, CPU_ID_SIZE, "arm-0x%02x-0x%03x", hw->vendor, hw->model);
	return PAPI_OK;
}

/* strtod() would expect the decimal point of the program's locale. */
static double parse_decimal(const char *text)
{
	char *end;
	double value = (double)strtol(text, &end, 10), unit = 1;

	if (*end++ != '.')
		return value;
	for (; *end >= '0' && *end <= '9'; end++) {
		unit /= 10;
		value += (*end - '0') * unit;
	}
	return value;
}

/*
 * Parses lines such as:
 *   cpu      : POWER9 (architected), altivec supported
 *   revision : 2.2 (pvr 004e 1202)
 */
static int identify_power(const char *path, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	struct text_field fields[] = { { .key = "cpu" }, { .key = "revision" } };
	const char *name = fields[0].value, *revision = fields[1].value, *pvr;
	int err = papi_read_fields(path, fields, 2);

	if (err)
		return papi_transient_only(err);
	pvr = strstr(revision, "(pvr ");
	if (!pvr)
		return PAPI_OK;
	hw->vendor = PAPI_VENDOR_IBM;
	snprintf(hw->vendor_string, sizeof(hw->vendor_string), "IBM");
	snprintf(hw->model_string, sizeof(hw->model_string), "%.*s", (int)strcspn(name, " ,"),
		 name);
	hw->model = hw->cpuid_model = (int)strtol(name + strcspn(name, "0123456789"), NULL, 10);
	hw->revision = (float)parse_decimal(revision);
	snprintf(id, CPU_ID_SIZE, "power-0x%04lx", strtoul(pvr + strlen("(pvr "), NULL, 16));
	return PAPI_OK;
}

int papi_cpuinfo_identify(const char *path, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	int err;

	/* Each of the two fills in @id only if it recognises the file. */
	*id = '\0';
	err = identify_arm(path, hw, id);
	if (!err && !*id)
		err = identify_power(path, hw, id);
	if (!*id)
		snprintf(id, CPU_ID_SIZE, "unknown");
	return err;
}

static int parse_mhz(const char *text)
{
	double mhz = parse_decimal(text);

	return mhz > 0 && mhz < INT_MAX ? (int)mhz : 0;
}

int papi_cpuinfo_mhz(const char *path)
{
	/*
	 * Look for one key at a time, because a missing key makes the reader go through every CPU.
	 */
	struct text_field x86 = { .key = "cpu MHz" }, power = { .key = "clock" };
	int err = papi_read_fields(path, &x86, 1);

	if (!err && x86.value[0])
		return parse_mhz(x86.value);
	err = err ?: papi_read_fields(path, &power, 1);
	return err ? papi_transient_only(err) : parse_mhz(power.value);
}
