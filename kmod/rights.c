// SPDX-License-Identifier: GPL-2.0-only
/*
 * The default rights, the grants to users and groups, and the rights that a caller has from them.
 */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/sched/task.h>
#include <linux/xarray.h>

#include "rights.h"

/* In the order of the bits PAPI_RIGHT_*. */
static const char *const right_names[] = { "self", "kernel", "cpu", "uncore" };

static char *default_rights = "self";
module_param(default_rights, charp, 0444);
MODULE_PARM_DESC(default_rights,
		 "Rights of whoever can open the device: none, or any of self,kernel,cpu,uncore");

static u32 everyones_rights;
static const struct cred *trusted_cred;

/*
 * The granted PAPI_RIGHT_* by user id or group id, as value entries. The mutex serialises changes;
 * readers take no lock.
 */
static DEFINE_XARRAY(user_grants);
static DEFINE_XARRAY(group_grants);
static DEFINE_MUTEX(grants_lock);

static struct xarray *grants_for(struct papi_grantee grantee)
{
	return grantee.is_group ? &group_grants : &user_grants;
}

static u32 granted(struct xarray *grants, u32 id)
{
	return xa_to_value(xa_load(grants, id));
}

int papi_rights_parse(const char *list, u32 *rights)
{
	size_t length, i;

	*rights = 0;
	if (!strcmp(list, "none"))
		return 0;
	do {
		length = strcspn(list, ",");
		for (i = 0; i < ARRAY_SIZE(right_names); i++) {
			if (str_has_prefix(list, right_names[i]) == length && length)
				break;
		}
		if (i == ARRAY_SIZE(right_names))
			return -EINVAL;
		*rights |= BIT(i);
		list += length;
	} while (*list++);
	return 0;
}

u32 papi_default_rights(void)
{
	return everyones_rights;
}

u32 papi_rights_of(const struct cred *cred)
{
	u32 rights = everyones_rights | granted(&user_grants, __kuid_val(cred->euid)) |
		     granted(&group_grants, __kgid_val(cred->egid));
	int i;

	for (i = 0; i < cred->group_info->ngroups; i++)
		rights |= granted(&group_grants, __kgid_val(cred->group_info->gid[i]));
	return rights;
}

bool papi_grantee_includes(struct papi_grantee grantee, const struct cred *cred)
{
	int i;

	if (!grantee.is_group)
		return grantee.id == __kuid_val(cred->euid);
	for (i = 0; i < cred->group_info->ngroups; i++) {
		if (grantee.id == __kgid_val(cred->group_info->gid[i]))
			return true;
	}
	return grantee.id == __kgid_val(cred->egid);
}

/* Most callers lack these capabilities and need none, so the test makes no audit record. */
bool papi_caller_is_privileged(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

u32 papi_caller_rights(void)
{
	return papi_caller_is_privileged() ? PAPI_ALL_RIGHTS : papi_rights_of(current_cred());
}

const struct cred *papi_kernel_cred(void)
{
	return trusted_cred;
}

/* Room for all of right_names[], with commas. */
#define RIGHTS_TEXT_SIZE 32

static const char *rights_text(char *text, u32 rights)
{
	size_t used = 0, i;

	for (i = 0; i < ARRAY_SIZE(right_names); i++) {
		if (rights & BIT(i))
			used += scnprintf(text + used, RIGHTS_TEXT_SIZE - used, "%s%s",
					  used ? "," : "", right_names[i]);
	}
	return used ? text : "none";
}

/* The caller's name is left out, because a process chooses it and could forge a line with it. */
static void log_change(struct papi_grantee grantee, bool is_revoke, u32 change, u32 result)
{
	char changed[RIGHTS_TEXT_SIZE], now[RIGHTS_TEXT_SIZE];

	pr_info("pid %d (uid %u) %s %s %s %s %u, whose grant is now %s\n", task_tgid_nr(current),
		__kuid_val(current_uid()), is_revoke ? "revoked" : "granted",
		rights_text(changed, change), is_revoke ? "from" : "to",
		grantee.is_group ? "group" : "user", grantee.id, rights_text(now, result));
}

static int change_grant(struct papi_grantee grantee, bool is_revoke, u32 change)
{
	struct xarray *grants = grants_for(grantee);
	void *old;
	u32 rights;

	mutex_lock(&grants_lock);
	rights = granted(grants, grantee.id);
	rights = is_revoke ? rights & ~change : rights | change;
	old = xa_store(grants, grantee.id, rights ? xa_mk_value(rights) : NULL, GFP_KERNEL);
	if (!xa_is_err(old))
		log_change(grantee, is_revoke, change, rights);
	mutex_unlock(&grants_lock);
	return xa_err(old);
}

int papi_rights_grant(struct papi_grantee grantee, u32 rights)
{
	return change_grant(grantee, false, rights);
}

/* Changing or erasing an entry allocates nothing, so this cannot fail. */
void papi_rights_revoke(struct papi_grantee grantee, u32 rights)
{
	change_grant(grantee, true, rights);
}

u32 papi_rights_next_grant(struct papi_grantee *grantee)
{
	unsigned long id = grantee->id;
	void *entry = xa_find(grants_for(*grantee), &id, U32_MAX, XA_PRESENT);

	grantee->id = id;
	return xa_to_value(entry);
}

int papi_rights_init(void)
{
	if (papi_rights_parse(default_rights, &everyones_rights)) {
		pr_err("invalid default_rights=%s: use none, or a comma-separated list of self, kernel, cpu and uncore\n",
		       default_rights);
		return -EINVAL;
	}
	trusted_cred = prepare_kernel_cred(&init_task);
	return trusted_cred ? 0 : -ENOMEM;
}

void papi_rights_exit(void)
{
	put_cred(trusted_cred);
	xa_destroy(&user_grants);
	xa_destroy(&group_grants);
}
