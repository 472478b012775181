/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/*
 * The "papi" generic netlink family: who may count, and who is counting.
 * Ids are those of the caller's user and pid namespaces. Readers skip
 * attributes that they do not know.
 *
 * PAPI_CMD_GRANT, PAPI_CMD_REVOKE: need CAP_SYS_ADMIN in the initial namespace
 *	PAPI_A_UID or PAPI_A_GID, PAPI_A_RIGHTS
 *   A revoke returns once the sets that depended on those rights have ended.
 *
 * PAPI_CMD_GET_GRANTS: dump; a user sees the grants that apply to that user
 *	PAPI_A_UID or PAPI_A_GID or, for the default rights, neither; PAPI_A_RIGHTS
 *
 * PAPI_CMD_GET_SETS: dump; a user sees that user's sets
 *	PAPI_A_SET_ID, PAPI_A_SET_FLAGS, PAPI_A_SET_STATE, PAPI_A_RIGHTS (in use),
 *	PAPI_A_NAME (the creator's command, or the kernel module),
 *	PAPI_A_UID and PAPI_A_PID (of the creator, unless that is a module),
 *	PAPI_A_TID or PAPI_A_CPU (the target), and a PAPI_A_COUNTER for each counter;
 *	for a user's set also PAPI_A_PAYER and a PAPI_A_QUOTA for each of that user's limits
 *
 * PAPI_CMD_GET_REGIONS: dump; needs the kernel right
 *	PAPI_A_NAME, PAPI_A_CALLS, PAPI_A_DROPPED, and a PAPI_A_COUNTER for each
 *	event, with its PAPI_A_COUNTER_NAME and PAPI_A_COUNTER_TOTAL
 */
#ifndef _UAPI_LINUX_PAPI_NETLINK_H
#define _UAPI_LINUX_PAPI_NETLINK_H

#define PAPI_GENL_NAME "papi"
#define PAPI_GENL_VERSION 1

enum papi_genl_command {
	PAPI_CMD_UNSPEC,
	PAPI_CMD_GRANT,
	PAPI_CMD_REVOKE,
	PAPI_CMD_GET_GRANTS,
	PAPI_CMD_GET_SETS,
	PAPI_CMD_GET_REGIONS,
};

enum papi_genl_attribute {
	PAPI_A_UNSPEC,
	PAPI_A_PAD,
	PAPI_A_UID, /* u32 */
	PAPI_A_GID, /* u32 */
	PAPI_A_RIGHTS, /* u32: PAPI_RIGHT_* */
	PAPI_A_NAME, /* string */
	PAPI_A_PID, /* u32 */
	PAPI_A_TID, /* u32 */
	PAPI_A_CPU, /* u32 */
	PAPI_A_SET_ID, /* u32 */
	PAPI_A_SET_FLAGS, /* u32: PAPI_SET_* */
	PAPI_A_SET_STATE, /* u32: enum papi_genl_set_state */
	PAPI_A_COUNTER, /* nested, repeated: enum papi_genl_counter_attribute */
	PAPI_A_CALLS, /* u64: passes through the region that were measured */
	PAPI_A_DROPPED, /* u64: passes that could not be measured */
	PAPI_A_NR_COUNTERS, /* u32: all of a set's counters; only the first 32 are listed */
	PAPI_A_PAYER, /* u32: the user whose limits the set counts against */
	PAPI_A_QUOTA, /* nested, repeated: enum papi_genl_quota_attribute */
	__PAPI_A_END
};

#define PAPI_A_MAX (__PAPI_A_END - 1)

enum papi_genl_counter_attribute {
	PAPI_A_COUNTER_UNSPEC,
	PAPI_A_COUNTER_PAD,
	PAPI_A_COUNTER_TYPE, /* u32 */
	PAPI_A_COUNTER_CONFIG, /* u64 */
	PAPI_A_COUNTER_NAME, /* string */
	PAPI_A_COUNTER_TOTAL, /* u64 */
	PAPI_A_COUNTER_CONFIG1, /* u64; only for a set's counter, and left out if it is 0 */
	__PAPI_A_COUNTER_END
};

#define PAPI_A_COUNTER_MAX (__PAPI_A_COUNTER_END - 1)

enum papi_genl_quota_attribute {
	PAPI_A_QUOTA_UNSPEC,
	PAPI_A_QUOTA_NAME, /* string: the module parameter's name without "max_user_" */
	PAPI_A_QUOTA_USED, /* u32: by all of the user's sets */
	PAPI_A_QUOTA_LIMIT, /* u32 */
	__PAPI_A_QUOTA_END
};

#define PAPI_A_QUOTA_MAX (__PAPI_A_QUOTA_END - 1)

enum papi_genl_set_state {
	PAPI_SET_STATE_STOPPED,
	PAPI_SET_STATE_RUNNING,
	PAPI_SET_STATE_REVOKED,
	PAPI_SET_STATE_PARKED, /* stopped by its program, but still on the PMU */
};

#endif
