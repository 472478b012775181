// SPDX-License-Identifier: GPL-2.0-only
/* The table of all live sets, for listings and revokes. */
#include <linux/xarray.h>

#include "registry.h"
#include "set.h"

/*
 * A set leaves this array before its creator's reference is dropped, so whoever finds a set under
 * the array's lock may take a reference.
 */
static DEFINE_XARRAY_ALLOC1(sets);

int papi_registry_add(struct papi_set *set)
{
	static u32 next_id;
	int err = xa_alloc_cyclic(&sets, &set->id, set, xa_limit_31b, &next_id, GFP_KERNEL);

	return err < 0 ? -ENOMEM : 0;
}

void papi_registry_remove(struct papi_set *set)
{
	xa_erase(&sets, set->id);
}

static struct papi_set *get_next(unsigned long *id)
{
	struct papi_set *set;

	xa_lock(&sets);
	set = xa_find(&sets, id, ULONG_MAX, XA_PRESENT);
	if (set)
		refcount_inc(&set->references);
	xa_unlock(&sets);
	return set;
}

int papi_registry_for_each(unsigned long *next,
			   bool (*wants)(const struct papi_set *, void *context),
			   int (*action)(struct papi_set *, void *context), void *context)
{
	struct papi_set *set;
	int err = 0;

	while (!err && (set = get_next(next))) {
		if (wants(set, context)) {
			err = mutex_lock_killable(&set->mutex);
			if (!err) {
				err = action(set, context);
				mutex_unlock(&set->mutex);
			}
		}
		papi_set_put(set);
		if (!err)
			++*next;
		cond_resched();
	}
	return err;
}
