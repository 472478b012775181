/* SPDX-License-Identifier: BSD-3-Clause */
/* Talking to the module's netlink family. Calls print what went wrong, and return an exit status. */
#ifndef PAPI_TOOL_NETLINK_H
#define PAPI_TOOL_NETLINK_H

#include <jansson.h>
#include <libmnl/libmnl.h>
#include <linux/papi_netlink.h>
#include <stdbool.h>
#include <stdint.h>

/* A message's attributes by type; those that it lacks, or that are malformed, read as 0 or "". */
struct attributes {
	const struct nlmsghdr *message;
	const struct nlattr *of[PAPI_A_MAX + 1];
};

struct counter_attributes {
	uint32_t type;
	uint64_t config, total;
	const char *name;
};

typedef json_t *message_fn(const struct attributes *attributes);

/* Prints nothing. Any other failure to reach the module is not its absence. */
bool netlink_module_is_absent(void);

/* @grantee_type is PAPI_A_UID or PAPI_A_GID. */
int netlink_change_rights(uint8_t command, uint16_t grantee_type, uint32_t id, uint32_t rights);

/* Append what @handle makes of each message to @rows. */
int netlink_dump(uint8_t command, message_fn *handle, json_t *rows);

uint32_t attribute_u32(const struct nlattr *attribute);
uint64_t attribute_u64(const struct nlattr *attribute);
const char *attribute_string(const struct nlattr *attribute);

/* An array of what @describe makes of each counter. */
json_t *counters_of(const struct attributes *attributes,
		    json_t *(*describe)(const struct counter_attributes *counter));

#endif
