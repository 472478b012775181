// SPDX-License-Identifier: GPL-2.0-only
/* Each user's account of sets, counters and memory, and the module parameters that limit them. */
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>
#include <linux/xarray.h>

#include "quota.h"
#include "set.h"

struct papi_quota {
	struct list_head node;
	kuid_t uid;
	unsigned long used[PAPI_NR_RESOURCES];
	/* the number of counters by papi_set.target_id, as value entries */
	struct xarray per_target;
};

/* Guards the list and every account on it. */
static DEFINE_MUTEX(quota_lock);
static LIST_HEAD(quotas);

static unsigned int limits[PAPI_NR_RESOURCES] = {
	[PAPI_QUOTA_SETS] = 8192,
	[PAPI_QUOTA_COUNTERS] = 262144,
	[PAPI_QUOTA_INHERITED] = 32768,
	[PAPI_QUOTA_KIB] = SZ_1G / SZ_1K,
};
module_param_named(max_user_sets, limits[PAPI_QUOTA_SETS], uint, 0644);
MODULE_PARM_DESC(max_user_sets, "Maximum number of counter sets per user");
module_param_named(max_user_counters, limits[PAPI_QUOTA_COUNTERS], uint, 0644);
MODULE_PARM_DESC(max_user_counters,
		 "Maximum number of counters per user, in sets that are not inherited");
module_param_named(max_user_inherited, limits[PAPI_QUOTA_INHERITED], uint, 0644);
MODULE_PARM_DESC(max_user_inherited, "Maximum number of counters per user, in inherited sets");
module_param_named(max_user_kib, limits[PAPI_QUOTA_KIB], uint, 0644);
MODULE_PARM_DESC(max_user_kib, "Maximum KiB of counter pages, rings and histograms per user");

/*
 * The user whose account the caller uses. An ordinary user who creates a user namespace pays for
 * all the ids in it, and so cannot multiply the limits.
 */
static kuid_t paying_user(void)
{
	const struct user_namespace *ns = current_user_ns();
	kuid_t uid = current_euid();

	for (; ns->parent; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return uid;
}

static int charge_locked(struct papi_quota *quota, enum papi_resource resource,
			 unsigned long amount)
{
	lockdep_assert_held(&quota_lock);

	if ((u64)quota->used[resource] + amount > READ_ONCE(limits[resource]))
		return -EDQUOT;
	quota->used[resource] += amount;
	return 0;
}

static struct papi_quota *find(kuid_t uid)
{
	struct papi_quota *quota;

	list_for_each_entry(quota, &quotas, node) {
		if (uid_eq(quota->uid, uid))
			return quota;
	}
	return NULL;
}

u32 papi_quota_limits_reached(void)
{
	static const u32 bits[] = {
		[PAPI_QUOTA_SETS] = PAPI_LIMIT_SETS,
		[PAPI_QUOTA_COUNTERS] = PAPI_LIMIT_COUNTERS,
		[PAPI_QUOTA_INHERITED] = PAPI_LIMIT_INHERITED,
	};
	struct papi_quota *quota;
	u32 i, reached = 0;

	mutex_lock(&quota_lock);
	quota = find(paying_user());
	for (i = 0; i < ARRAY_SIZE(bits); i++) {
		if ((quota ? quota->used[i] : 0) >= READ_ONCE(limits[i]))
			reached |= bits[i];
	}
	mutex_unlock(&quota_lock);
	return reached;
}

kuid_t papi_quota_user(const struct papi_quota *quota)
{
	return quota->uid;
}

/* The amount fits in 32 bits, because no charge takes it beyond a limit. */
struct papi_quota_share papi_quota_share(const struct papi_quota *quota,
					 enum papi_resource resource)
{
	static const char *const names[PAPI_NR_RESOURCES] = {
		[PAPI_QUOTA_SETS] = "sets",
		[PAPI_QUOTA_COUNTERS] = "counters",
		[PAPI_QUOTA_INHERITED] = "inherited",
		[PAPI_QUOTA_KIB] = "kib",
	};
	struct papi_quota_share share = { names[resource], 0, READ_ONCE(limits[resource]) };

	mutex_lock(&quota_lock);
	share.used = quota->used[resource];
	mutex_unlock(&quota_lock);
	return share;
}

static struct papi_quota *find_or_create(kuid_t uid)
{
	struct papi_quota *quota = find(uid);

	if (quota)
		return quota;
	quota = kzalloc(sizeof(*quota), GFP_KERNEL);
	if (quota) {
		quota->uid = uid;
		xa_init(&quota->per_target);
		list_add(&quota->node, &quotas);
	}
	return quota;
}

static void free_if_unused(struct papi_quota *quota)
{
	if (!quota->used[PAPI_QUOTA_SETS]) {
		list_del(&quota->node);
		xa_destroy(&quota->per_target);
		kfree(quota);
	}
}

struct papi_quota *papi_quota_get_set(void)
{
	struct papi_quota *quota;
	int err = -ENOMEM;

	mutex_lock(&quota_lock);
	quota = find_or_create(paying_user());
	if (quota) {
		err = charge_locked(quota, PAPI_QUOTA_SETS, 1);
		if (err)
			free_if_unused(quota);
	}
	mutex_unlock(&quota_lock);
	return err ? ERR_PTR(err) : quota;
}

void papi_quota_put_set(struct papi_quota *quota)
{
	if (!quota)
		return;
	mutex_lock(&quota_lock);
	quota->used[PAPI_QUOTA_SETS]--;
	free_if_unused(quota);
	mutex_unlock(&quota_lock);
}

int papi_quota_charge(struct papi_quota *quota, enum papi_resource resource, unsigned long amount)
{
	int err;

	if (!quota)
		return 0;
	mutex_lock(&quota_lock);
	err = charge_locked(quota, resource, amount);
	mutex_unlock(&quota_lock);
	return err;
}

void papi_quota_uncharge(struct papi_quota *quota, enum papi_resource resource,
			 unsigned long amount)
{
	if (!quota)
		return;
	mutex_lock(&quota_lock);
	quota->used[resource] -= amount;
	mutex_unlock(&quota_lock);
}

/*
 * Adds @change to the user's number of counters on the set's target. A decrease allocates nothing,
 * and so cannot fail.
 */
static int count_on_target(const struct papi_set *set, int change)
{
	struct xarray *per_target = &set->quota->per_target;
	unsigned long count;
	int err = -EDQUOT;

	mutex_lock(&quota_lock);
	count = xa_to_value(xa_load(per_target, set->target_id)) + change;
	if (count <= PAPI_MAX_PER_TARGET)
		err = xa_err(xa_store(per_target, set->target_id, count ? xa_mk_value(count) : NULL,
				      GFP_KERNEL));
	mutex_unlock(&quota_lock);
	return err;
}

static enum papi_resource resource_of_counters(const struct papi_set *set)
{
	return set->flags & PAPI_SET_INHERIT ? PAPI_QUOTA_INHERITED : PAPI_QUOTA_COUNTERS;
}

int papi_quota_charge_counter(const struct papi_set *set)
{
	int err = set->quota ? count_on_target(set, 1) : 0;

	if (err)
		return err;
	err = papi_quota_charge(set->quota, resource_of_counters(set), 1);
	if (err)
		count_on_target(set, -1);
	return err;
}

void papi_quota_uncharge_counter(const struct papi_set *set)
{
	if (set->quota)
		count_on_target(set, -1);
	papi_quota_uncharge(set->quota, resource_of_counters(set), 1);
}
