/* SPDX-License-Identifier: GPL-2.0-only */
/* The kprobes by which the module learns of mappings, forks, execs, names and exits. */
#ifndef PAPI_SIDE_BAND_HOOKS_H
#define PAPI_SIDE_BAND_HOOKS_H

#include <linux/types.h>

/*
 * Become a user of the hooks, and install them if need be. May sleep for long, so call it with no
 * lock held. Fails with -EOPNOTSUPP if this kernel cannot be hooked.
 */
int papi_side_band_get(void);
void papi_side_band_put(void);

/* For a user of the hooks: tests them with a call, because root can switch kprobes off. */
bool papi_side_band_works(void);

/* When no user is left, and before the module's workqueue is destroyed. */
void papi_side_band_exit(void);

#endif
