/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Limits per user. The kernel's usual limits do not apply here: kernel counters use no file
 * descriptors, and the module's buffers do not count as locked memory.
 */
#ifndef PAPI_QUOTA_H
#define PAPI_QUOTA_H

#include <linux/types.h>
#include <linux/uidgid.h>

/*
 * The most counters of one user on one thread or CPU. The perf core walks a target's events,
 * enabled or not, with interrupts off.
 */
#define PAPI_MAX_PER_TARGET 4096

struct papi_set;

enum papi_resource {
	PAPI_QUOTA_SETS,
	PAPI_QUOTA_COUNTERS,
	PAPI_QUOTA_INHERITED, /* counters that each new thread gets a copy of */
	PAPI_QUOTA_KIB,
	PAPI_NR_RESOURCES
};

/*
 * Charges one set to the caller's account, and returns the account. An account exists for as long
 * as it has a set.
 */
struct papi_quota *papi_quota_get_set(void);

/* The PAPI_LIMIT_* that the caller has used up. */
u32 papi_quota_limits_reached(void);

/* Kernel code has no limits. Its account is NULL, which the functions below accept. */
void papi_quota_put_set(struct papi_quota *quota);
int papi_quota_charge(struct papi_quota *quota, enum papi_resource resource, unsigned long amount);
void papi_quota_uncharge(struct papi_quota *quota, enum papi_resource resource,
			 unsigned long amount);
int papi_quota_charge_counter(const struct papi_set *set);
void papi_quota_uncharge_counter(const struct papi_set *set);

/* For a listing: whose account it is, and how much of a resource the account uses. */
struct papi_quota_share {
	const char *name;
	u32 used, limit;
};

kuid_t papi_quota_user(const struct papi_quota *quota);
struct papi_quota_share papi_quota_share(const struct papi_quota *quota,
					 enum papi_resource resource);

#endif
