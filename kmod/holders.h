/* SPDX-License-Identifier: GPL-2.0-only */
/* Who has hardware events enabled on a thread or a CPU: PAPI_IOC_HOLDERS. */
#ifndef PAPI_HOLDERS_H
#define PAPI_HOLDERS_H

#include <linux/papi.h>

struct papi_set;

/*
 * Checks that the caller may observe the target of @request, fills in @holders,
 * which has room for PAPI_MAX_HOLDERS, and returns their number or an error.
 * The counters of @except, which may be NULL, are left out.
 */
int papi_holders_list(const struct papi_ioc_holders *request, const struct papi_set *except,
		      struct papi_holder *holders);

#endif
