// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "papi" generic netlink family: grants, revokes, and the listings of grants, sets and kernel
 * regions. <linux/papi_netlink.h> has the messages.
 */
#include <linux/module.h>
#include <linux/papi_netlink.h>
#include <net/genetlink.h>

#include "counter.h"
#include "netlink.h"
#include "parking.h"
#include "quota.h"
#include "region.h"
#include "registry.h"
#include "rights.h"
#include "set.h"

/* Keeps a set's message within the smallest buffer that a dump gets. */
#define MAX_LISTED_COUNTERS 32

static struct genl_family family;

/* One call of a dump. It runs in the reading process, and shows only what that may see. */
struct dump {
	struct sk_buff *skb;
	struct netlink_callback *cb;
	u8 command;
	bool sees_all;
};

static int parse_grant(struct sk_buff *skb, struct genl_info *info, struct papi_grantee *grantee,
		       u32 *rights)
{
	struct nlattr *uid = info->attrs[PAPI_A_UID], *gid = info->attrs[PAPI_A_GID];

	/* netlink_capable() tests both the sender and whoever opened the socket. */
	if (!netlink_capable(skb, CAP_SYS_ADMIN))
		return -EPERM;
	if (!uid == !gid || !info->attrs[PAPI_A_RIGHTS]) {
		GENL_SET_ERR_MSG(info,
				 "the request needs rights, and either a user id or a group id");
		return -EINVAL;
	}
	*rights = nla_get_u32(info->attrs[PAPI_A_RIGHTS]);
	if (*rights & ~PAPI_ALL_RIGHTS) {
		GENL_SET_ERR_MSG(info, "unknown right");
		return -EOPNOTSUPP;
	}
	grantee->is_group = gid;
	grantee->id = nla_get_u32(gid ?: uid);
	if (grantee->id == U32_MAX) {
		GENL_SET_ERR_MSG(info, "-1 is not a valid user id or group id");
		return -EINVAL;
	}
	return 0;
}

static int grant(struct sk_buff *skb, struct genl_info *info)
{
	struct papi_grantee grantee;
	u32 rights;

	return parse_grant(skb, info, &grantee, &rights) ?: papi_rights_grant(grantee, rights);
}

static bool belongs_to_grantee(const struct papi_set *set, void *grantee)
{
	return !papi_set_is_for_kernel(set) &&
	       papi_grantee_includes(*(struct papi_grantee *)grantee, set->cred);
}

static int enforce_rights(struct papi_set *set, void *context)
{
	papi_set_enforce_rights(set);
	return 0;
}

/*
 * The grant is removed first, and then each set is checked under its mutex. Adding a counter checks
 * the rights under the same mutex, so a concurrent add is either refused or found here.
 */
static int revoke(struct sk_buff *skb, struct genl_info *info)
{
	struct papi_grantee grantee;
	unsigned long next = 0;
	u32 rights;
	int err = parse_grant(skb, info, &grantee, &rights);

	if (err)
		return err;
	papi_rights_revoke(grantee, rights);
	return papi_registry_for_each(&next, belongs_to_grantee, enforce_rights, &grantee);
}

static struct dump dump_for(struct sk_buff *skb, struct netlink_callback *cb, u8 command)
{
	return (struct dump){ skb, cb, command, papi_caller_is_privileged() };
}

static void *message_begin(const struct dump *dump)
{
	return genlmsg_put(dump->skb, NETLINK_CB(dump->cb->skb).portid, dump->cb->nlh->nlmsg_seq,
			   &family, NLM_F_MULTI, dump->command);
}

static int message_end(const struct dump *dump, void *header, bool overflowed)
{
	if (!header)
		return -EMSGSIZE;
	if (overflowed) {
		genlmsg_cancel(dump->skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(dump->skb, header);
	return 0;
}

/* A full buffer is no error: the dump goes on in the next one. */
static int dump_result(const struct dump *dump, int err)
{
	return dump->skb->len ?: err;
}

static int put_uid(struct sk_buff *skb, kuid_t uid)
{
	return nla_put_u32(skb, PAPI_A_UID, from_kuid_munged(current_user_ns(), uid));
}

static int put_grantee(struct sk_buff *skb, const struct papi_grantee *grantee)
{
	if (!grantee->is_group)
		return put_uid(skb, KUIDT_INIT(grantee->id));
	return nla_put_u32(skb, PAPI_A_GID,
			   from_kgid_munged(current_user_ns(), KGIDT_INIT(grantee->id)));
}

static int put_grant(const struct dump *dump, const struct papi_grantee *grantee, u32 rights)
{
	void *header = message_begin(dump);

	return message_end(dump, header,
			   !header || (grantee && put_grantee(dump->skb, grantee)) ||
				   nla_put_u32(dump->skb, PAPI_A_RIGHTS, rights));
}

enum grant_phase {
	PHASE_DEFAULTS,
	PHASE_USERS,
	PHASE_GROUPS,
	PHASE_DONE
};

static int put_grants_of_kind(const struct dump *dump, bool is_group, long *next_id)
{
	struct papi_grantee grantee = { is_group, *next_id };
	u32 rights;
	int err;

	/* parse_grant() refuses the highest id, so the increment cannot wrap. */
	for (; (rights = papi_rights_next_grant(&grantee)); *next_id = ++grantee.id) {
		if (!dump->sees_all && !papi_grantee_includes(grantee, current_cred()))
			continue;
		err = put_grant(dump, &grantee, rights);
		if (err)
			return err;
	}
	*next_id = 0;
	return 0;
}

static int dump_grants(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump dump = dump_for(skb, cb, PAPI_CMD_GET_GRANTS);
	long *phase = &cb->args[0];
	int err = 0;

	while (!err && *phase != PHASE_DONE) {
		if (*phase == PHASE_DEFAULTS)
			err = put_grant(&dump, NULL, papi_default_rights());
		else
			err = put_grants_of_kind(&dump, *phase == PHASE_GROUPS, &cb->args[1]);
		if (!err)
			++*phase;
	}
	return dump_result(&dump, err);
}

/* @name and @total are for a kernel region's counter. For a set's counter, @name is NULL. */
static int put_counter(struct sk_buff *skb, u32 type, u64 config, u64 config1, const char *name,
		       u64 total)
{
	struct nlattr *nest = nla_nest_start(skb, PAPI_A_COUNTER);

	if (!nest || nla_put_u32(skb, PAPI_A_COUNTER_TYPE, type) ||
	    nla_put_u64_64bit(skb, PAPI_A_COUNTER_CONFIG, config, PAPI_A_COUNTER_PAD))
		return -EMSGSIZE;
	if (config1 && nla_put_u64_64bit(skb, PAPI_A_COUNTER_CONFIG1, config1, PAPI_A_COUNTER_PAD))
		return -EMSGSIZE;
	if (name && (nla_put_string(skb, PAPI_A_COUNTER_NAME, name) ||
		     nla_put_u64_64bit(skb, PAPI_A_COUNTER_TOTAL, total, PAPI_A_COUNTER_PAD)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_quotas(struct sk_buff *skb, const struct papi_quota *quota)
{
	struct papi_quota_share share;
	struct nlattr *nest;
	int resource;

	for (resource = 0; resource < PAPI_NR_RESOURCES; resource++) {
		share = papi_quota_share(quota, resource);
		nest = nla_nest_start(skb, PAPI_A_QUOTA);
		if (!nest || nla_put_string(skb, PAPI_A_QUOTA_NAME, share.name) ||
		    nla_put_u32(skb, PAPI_A_QUOTA_USED, share.used) ||
		    nla_put_u32(skb, PAPI_A_QUOTA_LIMIT, share.limit))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return nla_put_u32(skb, PAPI_A_PAYER,
			   from_kuid_munged(current_user_ns(), papi_quota_user(quota)));
}

static u32 set_state(const struct papi_set *set)
{
	if (set->revoked)
		return PAPI_SET_STATE_REVOKED;
	if (!set->running)
		return PAPI_SET_STATE_STOPPED;
	return papi_parking_is_parked(set->parking) ? PAPI_SET_STATE_PARKED :
						      PAPI_SET_STATE_RUNNING;
}

/* Appends the set's attributes to @skb, and returns true if they did not all fit. */
static bool set_overflows_message(struct sk_buff *skb, struct papi_set *set)
{
	struct papi_counter *counter;
	u32 i;

	if (nla_put_u32(skb, PAPI_A_SET_ID, set->id) ||
	    nla_put_u32(skb, PAPI_A_SET_FLAGS, set->flags) ||
	    nla_put_u32(skb, PAPI_A_SET_STATE, set_state(set)) ||
	    nla_put_u32(skb, PAPI_A_RIGHTS, papi_set_rights(set)) ||
	    nla_put_u32(skb, PAPI_A_NR_COUNTERS, set->nr_counters) ||
	    nla_put_string(skb, PAPI_A_NAME, set->name))
		return true;
	if (!papi_set_is_for_kernel(set) &&
	    (put_uid(skb, set->cred->euid) || nla_put_u32(skb, PAPI_A_PID, pid_vnr(set->creator)) ||
	     put_quotas(skb, set->quota)))
		return true;
	if (set->task ? nla_put_u32(skb, PAPI_A_TID, task_pid_vnr(set->task)) :
			nla_put_u32(skb, PAPI_A_CPU, set->cpu))
		return true;

	for_each_counter(set, i, counter) {
		if (i < MAX_LISTED_COUNTERS &&
		    put_counter(skb, counter->attr.type, counter->attr.config,
				counter->attr.config1, NULL, 0))
			return true;
	}
	return false;
}

static bool is_visible(const struct papi_set *set, void *context)
{
	const struct dump *dump = context;

	return dump->sees_all ||
	       (!papi_set_is_for_kernel(set) && uid_eq(set->cred->euid, current_euid()));
}

static int put_set(struct papi_set *set, void *context)
{
	const struct dump *dump = context;
	void *header = message_begin(dump);

	return message_end(dump, header, !header || set_overflows_message(dump->skb, set));
}

static int dump_sets(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump dump = dump_for(skb, cb, PAPI_CMD_GET_SETS);
	unsigned long *next = (unsigned long *)&cb->args[0];

	return dump_result(&dump, papi_registry_for_each(next, is_visible, put_set, &dump));
}

static int put_region(const struct papi_region_totals *totals, void *context)
{
	const struct papi_kset *kset = totals->kset;
	const struct dump *dump = context;
	struct sk_buff *skb = dump->skb;
	void *header = message_begin(dump);
	bool overflowed = !header || nla_put_string(skb, PAPI_A_NAME, totals->name) ||
			  nla_put_u64_64bit(skb, PAPI_A_CALLS, totals->calls, PAPI_A_PAD) ||
			  nla_put_u64_64bit(skb, PAPI_A_DROPPED, totals->dropped, PAPI_A_PAD);
	u32 i;

	for (i = 0; !overflowed && i < kset->nr_events; i++)
		overflowed = put_counter(skb, kset->events[i].type, kset->events[i].config, 0,
					 kset->events[i].name, totals->counts[i]);
	return message_end(dump, header, overflowed);
}

static int dump_regions(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump dump = dump_for(skb, cb, PAPI_CMD_GET_REGIONS);

	if (!(papi_caller_rights() & PAPI_RIGHT_KERNEL))
		return -EACCES;
	return dump_result(&dump,
			   papi_regions_for_each((unsigned long *)&cb->args[0], put_region, &dump));
}

static const struct nla_policy policy[PAPI_A_MAX + 1] = {
	[PAPI_A_UID] = { .type = NLA_U32 },
	[PAPI_A_GID] = { .type = NLA_U32 },
	[PAPI_A_RIGHTS] = { .type = NLA_U32 },
};

static const struct genl_ops operations[] = {
	{ .cmd = PAPI_CMD_GRANT, .doit = grant },
	{ .cmd = PAPI_CMD_REVOKE, .doit = revoke },
	{ .cmd = PAPI_CMD_GET_GRANTS, .dumpit = dump_grants },
	{ .cmd = PAPI_CMD_GET_SETS, .dumpit = dump_sets },
	{ .cmd = PAPI_CMD_GET_REGIONS, .dumpit = dump_regions },
};

static struct genl_family family __ro_after_init = {
	.name = PAPI_GENL_NAME,
	.version = PAPI_GENL_VERSION,
	.maxattr = PAPI_A_MAX,
	.netnsok = true,
	/* A revoke can take a while, and must not hold the lock that all families share. */
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.policy = policy,
};

int __init papi_netlink_init(void)
{
	return genl_register_family(&family);
}

void papi_netlink_exit(void)
{
	genl_unregister_family(&family);
}
