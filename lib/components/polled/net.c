// SPDX-License-Identifier: BSD-3-Clause
/* The net component: the columns of /proc/net/dev, fetched over netlink for each interface. */
#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/rtnetlink.h>

#include "base/error.h"
#include "polled.h"

#define MESSAGE_SIZE 1024

/*
 * A column is the sum of some fields of struct rtnl_link_stats64, which are all 64 bits wide.
 * STAT() is a field's bit in the column's mask.
 */
#define STAT(member) (1U << offsetof(struct rtnl_link_stats64, member) / sizeof(uint64_t))
#define STATS_SIZE (offsetof(struct rtnl_link_stats64, tx_compressed) + sizeof(uint64_t))

static const struct column {
	const char *name, *units, *text;
	uint32_t mask;
} columns[] = {
	{ "rx:bytes", "bytes", "bytes received", STAT(rx_bytes) },
	{ "rx:packets", "packets", "packets received", STAT(rx_packets) },
	{ "rx:errors", "packets", "bad packets received", STAT(rx_errors) },
	{ "rx:dropped", "packets", "incoming packets dropped or missed",
	  STAT(rx_dropped) | STAT(rx_missed_errors) },
	{ "rx:fifo", "", "overruns of the receive queue", STAT(rx_fifo_errors) },
	{ "rx:frame", "packets", "packets received with a bad length, checksum or framing",
	  STAT(rx_length_errors) | STAT(rx_over_errors) | STAT(rx_crc_errors) |
		  STAT(rx_frame_errors) },
	{ "rx:compressed", "packets", "compressed packets received", STAT(rx_compressed) },
	{ "rx:multicast", "packets", "multicast packets received", STAT(multicast) },
	{ "tx:bytes", "bytes", "bytes sent", STAT(tx_bytes) },
	{ "tx:packets", "packets", "packets sent", STAT(tx_packets) },
	{ "tx:errors", "packets", "packets that could not be sent", STAT(tx_errors) },
	{ "tx:dropped", "packets", "outgoing packets dropped", STAT(tx_dropped) },
	{ "tx:fifo", "", "underruns of the send queue", STAT(tx_fifo_errors) },
	{ "tx:colls", "", "collisions", STAT(collisions) },
	{ "tx:carrier", "", "sends that failed on the medium",
	  STAT(tx_carrier_errors) | STAT(tx_aborted_errors) | STAT(tx_window_errors) |
		  STAT(tx_heartbeat_errors) },
	{ "tx:compressed", "packets", "compressed packets sent", STAT(tx_compressed) },
};

/*
 * Identify the interface by its index. The counter then follows an interface that is renamed, and
 * does not switch to a new interface that takes the old name.
 */
static int net_open(const struct polled_event *event, long long *index)
{
	int fd;

	*index = if_nametoindex(event->source);
	if (!*index && errno == ENODEV)
		return papi_failf(PAPI_ENOEVNT, "there is no interface %s", event->source);
	fd = *index ? socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE) : -1;
	return fd < 0 ? papi_fail_errno_as(PAPI_ENOSUPP, "opening a netlink socket") : fd;
}

static uint32_t next_sequence(void)
{
	static uint32_t sequence;

	return __atomic_add_fetch(&sequence, 1, __ATOMIC_SEQ_CST);
}

/* Send and receive with raw system calls, because libc's wrappers are cancellation points. */
static bool send_request(const struct snapshot *snapshot, long long index)
{
	const struct {
		struct nlmsghdr header;
		struct if_stats_msg body;
	} request = {
		.header = { .nlmsg_len = sizeof(request),
			    .nlmsg_type = RTM_GETSTATS,
			    .nlmsg_flags = NLM_F_REQUEST,
			    .nlmsg_seq = next_sequence() },
		.body = { .ifindex = (uint32_t)index,
			  .filter_mask = IFLA_STATS_FILTER_BIT(IFLA_STATS_LINK_64) },
	};

	return syscall(SYS_sendto, snapshot->fd, &request, sizeof(request), 0, NULL, 0) > 0;
}

/*
 * The kernel queues the reply before sendto() returns. Threads and signal handlers share the
 * socket, and may receive each other's replies. That is harmless: any reply will do whose request
 * was made after this call began, and a caller that finds the queue empty sends a new request.
 */
static int net_take_snapshot(struct snapshot *snapshot, size_t size, long long index)
{
	const struct nlmsghdr *reply = (const struct nlmsghdr *)snapshot->data;
	uint32_t began = next_sequence();
	long length = -1;

	do {
		if (length < 0 && !send_request(snapshot, index))
			return papi_fail_gone();
		length = syscall(SYS_recvfrom, snapshot->fd, snapshot->data, size, MSG_DONTWAIT,
				 NULL, NULL);
		if (length < 0 ? errno != EAGAIN && errno != ENOBUFS :
				 !NLMSG_OK(reply, (size_t)length))
			return papi_fail_gone();
	} while (length < 0 || (int32_t)(reply->nlmsg_seq - began) < 0);

	snapshot->length = length;
	return reply->nlmsg_type == RTM_NEWSTATS ? PAPI_OK : papi_fail_gone();
}

static int net_parse(const struct polled_event *event, const struct snapshot *snapshot,
		     long long *value)
{
	const struct nlmsghdr *reply = (const struct nlmsghdr *)snapshot->data;
	const struct column *column = event->detail;
	uint64_t stats[STATS_SIZE / sizeof(uint64_t)], sum = 0;
	const struct rtattr *attribute =
		(const struct rtattr *)(snapshot->data + NLMSG_SPACE(sizeof(struct if_stats_msg)));
	int remaining = (int)NLMSG_PAYLOAD(reply, sizeof(struct if_stats_msg));

	for (; RTA_OK(attribute, remaining); attribute = RTA_NEXT(attribute, remaining)) {
		if (attribute->rta_type != IFLA_STATS_LINK_64 ||
		    RTA_PAYLOAD(attribute) < sizeof(stats))
			continue;
		memcpy(stats, RTA_DATA(attribute), sizeof(stats));
		for (int i = 0; i < ARRAY_SIZE(stats); i++)
			sum += column->mask >> i & 1 ? stats[i] : 0;
		*value = (long long)sum;
		return PAPI_OK;
	}
	return papi_fail(PAPI_ESYS, "the kernel's reply has no statistics");
}

static int offer_column(struct polled_component *polled, const char *interface,
			const struct column *column)
{
	char name[PAPI_MAX_STR_LEN], text[PAPI_MAX_STR_LEN];
	const struct polled_event event = {
		.name = name,
		.text = text,
		.units = column->units,
		.source = interface,
		.snapshot_size = MESSAGE_SIZE,
		.parse = net_parse,
		.detail = column,
	};

	snprintf(name, sizeof(name), "%s:%s", interface, column->name);
	snprintf(text, sizeof(text), "%s: %s", interface, column->text);
	return papi_polled_offer(polled, &event);
}

static int net_scan(struct polled_component *polled)
{
	struct if_nameindex *interfaces = if_nameindex();
	int err = PAPI_OK;

	if (!interfaces)
		return papi_fail_errno_as(PAPI_ENOSUPP, "listing the network interfaces");
	for (const struct if_nameindex *interface = interfaces; interface->if_name; interface++) {
		for (int i = 0; i < ARRAY_SIZE(columns) && !err; i++)
			err = offer_column(polled, interface->if_name, &columns[i]);
	}
	if_freenameindex(interfaces);
	return err;
}

static struct polled_component net = {
	.scan = net_scan,
	.if_absent = "there are no network interfaces",
	.changes = true,
	.open = net_open,
	.take_snapshot = net_take_snapshot,
};

DEFINE_POLLED_OPS(net_ops, net);

struct component papi_net_component = {
	.name = "net",
	.short_name = "net",
	.description = "Traffic and errors of network interfaces",
	.ops = &net_ops,
	.prefixed = true,
};
