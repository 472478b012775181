/* SPDX-License-Identifier: GPL-2.0-only */
/* The totals of kernel regions, for netlink to list. */
#ifndef PAPI_REGION_H
#define PAPI_REGION_H

#include "kernel_set.h"

struct papi_region_totals {
	const char *name;
	const struct papi_kset *kset;
	u64 calls, dropped;
	u64 counts[PAPI_KSET_MAX_EVENTS];
};

/*
 * Calls @action for each kernel region from id @next on, until a call returns nonzero. Leaves in
 * @next the id at which to go on.
 */
int papi_regions_for_each(unsigned long *next,
			  int (*action)(const struct papi_region_totals *totals, void *context),
			  void *context);

#endif
