// SPDX-License-Identifier: BSD-3-Clause
/* The infiniband component: the counters in sysfs of the active InfiniBand and RoCE ports. */
#include <stdio.h>
#include <string.h>

#include "polled.h"
#include "system/system.h"

#define DEVICES "/sys/class/infiniband/"
#define PORTS DEVICES "*/ports/*/"
#define PORT_ACTIVE 4

/*
 * The counters of InfiniBand's PortCounters attribute, which saturate at their maximum. The widths
 * are those in the kernel's drivers/infiniband/core/sysfs.c.
 */
static const struct port_counter {
	const char *file;
	int bits;
	const char *units;
} port_counters[] = {
	{ "symbol_error", 16, NULL },
	{ "link_error_recovery", 8, NULL },
	{ "link_downed", 8, NULL },
	{ "port_rcv_errors", 16, "packets" },
	{ "port_rcv_remote_physical_errors", 16, "packets" },
	{ "port_rcv_switch_relay_errors", 16, "packets" },
	{ "port_xmit_discards", 16, "packets" },
	{ "port_xmit_constraint_errors", 8, "packets" },
	{ "port_rcv_constraint_errors", 8, "packets" },
	{ "local_link_integrity_errors", 4, NULL },
	{ "excessive_buffer_overrun_errors", 4, NULL },
	{ "VL15_dropped", 16, "packets" },
	{ "port_xmit_wait", 32, "ticks" },
	/*
	 * Some adapters make these counters 64 bits wide. Such a counter is very unlikely to be
	 * read at exactly the 32-bit maximum, and so to be mistaken for a saturated one.
	 */
	{ "port_xmit_data", 32, "4 bytes" },
	{ "port_rcv_data", 32, "4 bytes" },
	{ "port_xmit_packets", 32, "packets" },
	{ "port_rcv_packets", 32, "packets" },
};

/*
 * Set a standard counter's units and ceiling. Vendors' drivers add "_64" to names in counters_ext.
 */
static void describe_standard(struct polled_event *event, const char *file, bool extended)
{
	for (int i = 0; i < ARRAY_SIZE(port_counters); i++) {
		const struct port_counter *counter = &port_counters[i];
		size_t length = strlen(counter->file);

		if (strncmp(file, counter->file, length) != 0 ||
		    (file[length] && strcmp(file + length, "_64") != 0))
			continue;
		event->units = counter->units;
		if (!extended)
			event->ceiling = (1LL << counter->bits) - 1;
	}
}

/* "lifespan" sets how long the kernel may cache the counters. */
static bool is_counter(const char *file)
{
	return strcmp(file, "lifespan") != 0;
}

static int offer_in_port(struct polled_component *polled, const char *path, bool is_alias)
{
	char device[64], port[8], folder[16], file[64];
	char name[PAPI_2MAX_STR_LEN], text[PAPI_2MAX_STR_LEN];
	struct polled_event event = {
		.name = name, .text = text, .source = path, .is_alias = is_alias
	};
	long long state;
	bool extended;
	int err;

	if (sscanf(path, DEVICES "%63[^/]/ports/%7[^/]/%15[^/]/%63s", device, port, folder, file) !=
	    4)
		return PAPI_OK;
	if (!is_counter(file))
		return PAPI_OK;
	err = papi_read_number(&state, DEVICES "%s/ports/%s/state", device, port);
	if (err || state != PORT_ACTIVE)
		return err;

	extended = strcmp(folder, "counters") != 0;
	describe_standard(&event, file, extended);
	snprintf(name, sizeof(name), "%s_%s%s:%s", device, port, extended || is_alias ? "_ext" : "",
		 file);
	snprintf(text, sizeof(text), "%s/%s of port %s of %s", folder, file, port, device);
	return papi_polled_offer(polled, &event);
}

static int offer_port_counter(struct polled_component *polled, const char *path)
{
	return offer_in_port(polled, path, false);
}

static int offer_ext_alias(struct polled_component *polled, const char *path)
{
	return offer_in_port(polled, path, true);
}

/* Some drivers, such as that of AWS's EFA, have counters for the whole device. */
static int offer_device_counter(struct polled_component *polled, const char *path)
{
	char device[64], file[64], name[PAPI_2MAX_STR_LEN], text[PAPI_2MAX_STR_LEN];
	const struct polled_event event = { .name = name, .text = text, .source = path };

	if (sscanf(path, DEVICES "%63[^/]/hw_counters/%63s", device, file) != 2 ||
	    !is_counter(file))
		return PAPI_OK;
	snprintf(name, sizeof(name), "%s_ext:%s", device, file);
	snprintf(text, sizeof(text), "hw_counters/%s of %s", file, device);
	return papi_polled_offer(polled, &event);
}

/*
 * Upstream PAPI 7 adds "_ext" to traffic counters of the folder "counters" too. Those aliases come
 * last, so that a file of the same name in counters_ext is found first.
 */
static int infiniband_scan(struct polled_component *polled)
{
	int err = papi_polled_glob(polled, PORTS "{counters,counters_ext,hw_counters}/*",
				   offer_port_counter);

	err = err ?: papi_polled_glob(polled, DEVICES "*/hw_counters/*", offer_device_counter);
	return err   ?:
		       papi_polled_glob(polled, PORTS "counters/*_{xmit,rcv}_{data,packets}",
					offer_ext_alias);
}

static struct polled_component infiniband = {
	.scan = infiniband_scan,
	.if_absent = "there is no active port in " DEVICES
		     "; load the adapter's driver, and check the link with ibstat",
};

DEFINE_POLLED_OPS(infiniband_ops, infiniband);

struct component papi_infiniband_component = {
	.name = "infiniband",
	.short_name = "infiniband",
	.description = "Port counters of InfiniBand and RoCE adapters",
	.ops = &infiniband_ops,
	.prefixed = true,
};
