/* SPDX-License-Identifier: GPL-2.0-only */
/* The hook on perf_event_update_userpage() that keeps counter pages up to date. */
#ifndef PAPI_HOOK_H
#define PAPI_HOOK_H

#include <linux/types.h>

/* A kernel that cannot be hooked is no error: sets then have no page. */
int papi_hook_init(void);
void papi_hook_exit(void);

/* Tests the hook with a call, because a kprobe can be registered and yet never fire. */
bool papi_hook_works(void);

/*
 * Whether user space may have counter pages: the hook works, and either cannot miss a call or has
 * the guard of page_guard.c behind it.
 */
bool papi_hook_serves_users(void);

bool papi_hook_is_kprobe(void);
/* The number of calls that the kprobe has skipped. */
unsigned long papi_hook_misses(void);

#endif
