/* SPDX-License-Identifier: GPL-2.0-only */
/* Every live set, by id. */
#ifndef PAPI_REGISTRY_H
#define PAPI_REGISTRY_H

#include <linux/types.h>

struct papi_set;

int papi_registry_add(struct papi_set *set);
void papi_registry_remove(struct papi_set *set);

/*
 * Calls @action, with the set's mutex held, for each set from id @next on that @wants accepts.
 * @wants runs without the mutex, and may look only at the set's constant fields. Stops at the first
 * error, and leaves in @next the id at which to go on.
 */
int papi_registry_for_each(unsigned long *next,
			   bool (*wants)(const struct papi_set *, void *context),
			   int (*action)(struct papi_set *, void *context), void *context);

#endif
