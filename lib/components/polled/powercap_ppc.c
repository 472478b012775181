// SPDX-License-Identifier: BSD-3-Clause
/*
 * The powercap_ppc component: the power cap of a POWER system. The kernel's
 * Documentation/ABI/testing/sysfs-firmware-opal-powercap describes the files.
 */
#include "polled.h"
#include "system/system.h"

#define CAP "/sys/firmware/opal/powercap/system-powercap/powercap-"

static const struct polled_event caps[] = {
	{ .name = "MIN_POWER",
	  .text = "Lowest power cap that the system accepts",
	  .source = CAP "min",
	  .kind = POLLED_LEVEL },
	{ .name = "MAX_POWER",
	  .text = "Highest power cap that the system accepts",
	  .source = CAP "max",
	  .kind = POLLED_LEVEL },
	{ .name = "CURRENT_POWER",
	  .text = "The system's power cap",
	  .source = CAP "current",
	  .kind = POLLED_SETTING },
};

static int powercap_ppc_scan(struct polled_component *polled)
{
	long long min, max;
	int err = papi_read_number(&min, CAP "min") ?: papi_read_number(&max, CAP "max");

	if (err || min < 0 || max < 0)
		return err;
	for (int i = 0; i < ARRAY_SIZE(caps) && !err; i++) {
		struct polled_event event = caps[i];

		event.units = "W";
		event.min = min;
		event.max = max;
		err = papi_polled_offer(polled, &event);
	}
	return err;
}

static struct polled_component powercap_ppc = {
	.scan = powercap_ppc_scan,
	.if_absent = "there is no readable " CAP
		     "{min,max}; this component needs a POWER machine that runs on OPAL firmware",
};

DEFINE_POLLED_OPS(powercap_ppc_ops, powercap_ppc);

struct component papi_powercap_ppc_component = {
	.name = "powercap_ppc",
	.short_name = "powercap_ppc",
	.description = "The power cap of a POWER system",
	.ops = &powercap_ppc_ops,
	.prefixed = true,
};
