// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a target thread, checks that the caller may observe it, and looks for the traces of a
 * privileged exec. ptrace_may_access() is not exported, so this file applies that function's rules
 * itself, except for the security modules' hook, which a module cannot call.
 */
#include <linux/cred.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "set.h"
#include "target.h"

struct task_struct *papi_target_find(u32 tid)
{
	struct task_struct *task;

	if (!tid)
		return get_task_struct(current);
	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	return task ?: ERR_PTR(-ESRCH);
}

static bool has_only_ids(const struct cred *target, kuid_t uid, kgid_t gid)
{
	return uid_eq(uid, target->uid) && uid_eq(uid, target->euid) && uid_eq(uid, target->suid) &&
	       gid_eq(gid, target->gid) && gid_eq(gid, target->egid) && gid_eq(gid, target->sgid);
}

bool papi_cred_covers(const struct cred *observer, const struct cred *target)
{
	return has_only_ids(target, observer->uid, observer->gid) &&
	       target->user_ns == observer->user_ns &&
	       cap_issubset(target->cap_permitted, observer->cap_permitted);
}

static bool may_access_ids(struct task_struct *task)
{
	const struct cred *target;
	bool allowed;

	rcu_read_lock();
	target = __task_cred(task);
	allowed = ns_capable_noaudit(target->user_ns, CAP_SYS_PTRACE) ||
		  papi_cred_covers(current_cred(), target);
	rcu_read_unlock();
	return allowed;
}

static int check_access(struct task_struct *task)
{
	struct user_namespace *hidden_in;
	int err = 0;

	if (same_thread_group(task, current) || ns_capable_noaudit(&init_user_ns, CAP_PERFMON))
		return 0;
	if (!may_access_ids(task))
		return -EPERM;

	/*
	 * Pairs with the smp_wmb() in commit_creds(): whoever sees the new ids also sees the new
	 * dumpability.
	 */
	smp_rmb();
	task_lock(task);
	hidden_in = task->mm ? papi_undumpable_in(task) : NULL;
	if (!task->mm)
		err = task->flags & PF_EXITING ? -ESRCH : -EPERM;
	else if (hidden_in && !ns_capable_noaudit(hidden_in, CAP_SYS_PTRACE))
		err = -EPERM;
	task_unlock(task);
	return err;
}

int papi_target_hold_unchecked(struct task_struct *task)
{
	return task != current && down_read_killable(&task->signal->exec_update_lock) ? -EINTR : 0;
}

int papi_target_hold(struct task_struct *task)
{
	int err = papi_target_hold_unchecked(task);

	if (err)
		return err;
	err = check_access(task);
	if (err)
		papi_target_release(task);
	return err;
}

void papi_target_release(struct task_struct *task)
{
	if (task != current)
		up_read(&task->signal->exec_update_lock);
}

void papi_target_remember(struct papi_set *set)
{
	set->exec_id = papi_exec_id(set->task);
	set->target_suid = task_cred_xxx(set->task, suid);
	set->target_sgid = task_cred_xxx(set->task, sgid);
}

/*
 * The kernel ends a thread's events when an exec leaves the thread undumpable, and keeps no note of
 * that. So look for two traces after an exec. The thread is undumpable, which shows only until it
 * exits; or its saved ids have changed, which shows afterwards too.
 */
bool papi_target_escaped(const struct papi_set *set)
{
	struct task_struct *task = set->task;
	const struct cred *now;
	bool escaped;

	if (papi_exec_id(task) == set->exec_id)
		return false;
	task_lock(task);
	escaped = task->mm && papi_undumpable_in(task);
	task_unlock(task);

	rcu_read_lock();
	now = __task_cred(task);
	escaped |= !uid_eq(now->suid, set->target_suid) || !gid_eq(now->sgid, set->target_sgid);
	rcu_read_unlock();
	return escaped;
}
