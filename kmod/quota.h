/* SPDX-License-Identifier: GPL-2.0-only */
/* Limits per user. Kernel counters take no descriptor, and our buffers no mlock allowance. */
#ifndef PAPI_QUOTA_H
#define PAPI_QUOTA_H

#include <linux/types.h>

/* The scheduler walks a target's counters, running or not, with interrupts off. */
#define PAPI_MAX_PER_TARGET 4096

struct papi_set;

enum papi_resource {
	PAPI_QUOTA_SETS,
	PAPI_QUOTA_COUNTERS,
	PAPI_QUOTA_INHERITED, /* counters that each new thread gets a copy of */
	PAPI_QUOTA_KIB,
	PAPI_NR_RESOURCES
};

/* The caller's account, charged with one set. It lasts as long as that charge. */
struct papi_quota *papi_quota_get_set(void);

/* The PAPI_LIMIT_* that the caller has used up. */
u32 papi_quota_limits_reached(void);

/* These accept NULL, the account of kernel code, which has no limits. */
void papi_quota_put_set(struct papi_quota *quota);
int papi_quota_charge(struct papi_quota *quota, enum papi_resource resource, unsigned long amount);
void papi_quota_uncharge(struct papi_quota *quota, enum papi_resource resource,
			 unsigned long amount);
int papi_quota_charge_counter(const struct papi_set *set);
void papi_quota_uncharge_counter(const struct papi_set *set);

#endif
