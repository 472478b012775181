/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Requests to the module over generic netlink. The netlink_*() functions that return an int print
 * any error, and return an exit status.
 */
#ifndef PAPI_TOOL_NETLINK_H
#define PAPI_TOOL_NETLINK_H

#include <jansson.h>
#include <libmnl/libmnl.h>
#include <linux/papi_netlink.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * A message's attributes, indexed by type. attribute_u32() and its siblings give 0 or "" for an
 * attribute that is missing or malformed.
 */
struct attributes {
	const struct nlmsghdr *message;
	const struct nlattr *of[PAPI_A_MAX + 1];
};

struct counter_attributes {
	uint32_t type;
	uint64_t config, config1, total;
	const char *name;
};

typedef json_t *message_fn(const struct attributes *attributes);

/* True only if the module's netlink family does not exist, not on other errors. Prints nothing. */
bool netlink_module_is_absent(void);

/* @grantee_type is PAPI_A_UID or PAPI_A_GID. */
int netlink_change_rights(uint8_t command, uint16_t grantee_type, uint32_t id, uint32_t rights);

/* Request a dump, convert each of its messages with @handle, and append the results to @rows. */
int netlink_dump(uint8_t command, message_fn *handle, json_t *rows);

uint32_t attribute_u32(const struct nlattr *attribute);
uint64_t attribute_u64(const struct nlattr *attribute);
const char *attribute_string(const struct nlattr *attribute);

/* Returns a new array with the result of @describe for each counter in the message. */
json_t *counters_of(const struct attributes *attributes,
		    json_t *(*describe)(const struct counter_attributes *counter));

/* Returns a new object with {"used": N, "limit": N} under the name of each quota in the message. */
json_t *quotas_of(const struct attributes *attributes);

#endif
