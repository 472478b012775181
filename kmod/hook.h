/* SPDX-License-Identifier: GPL-2.0-only */
/* The hook on perf_event_update_userpage() that keeps counter pages true. */
#ifndef PAPI_HOOK_H
#define PAPI_HOOK_H

#include <linux/types.h>

/* A kernel that cannot be hooked is no error: sets then have no page. */
int papi_hook_init(void);
void papi_hook_exit(void);

/* Tries it, because a kprobe can be registered and yet silent. */
bool papi_hook_works(void);

/* It works, and a page stays true even for a reader that cannot check it against the event. */
bool papi_hook_serves_users(void);

bool papi_hook_is_kprobe(void);
unsigned long papi_hook_misses(void);

#endif
