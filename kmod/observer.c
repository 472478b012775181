// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stream shows what only ptrace could otherwise show, so it follows ptrace's rules in two steps.
 *
 * The security modules, such as Yama and SELinux, cannot be asked directly. But opening
 * /proc/PID/mem asks them, so the module opens the target's file once, on the caller's behalf. Their
 * consent extends to the target's children and later programs, as it does for a tracer that has
 * attached.
 *
 * Unlike a tracer, a stream does not keep its threads from gaining privileges. So each record
 * checks the thread anew: its ids, capabilities and user namespace, that it is dumpable, and that
 * it still has the security label to which the consent applied.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "observer.h"
#include "target.h"

/* Only SELinux and Smack answer. They read a field of the credentials, which is safe in an NMI. */
static u32 secid_of(const struct cred *cred)
{
	u32 secid = 0;

	security_cred_getsecid(cred, &secid);
	return secid;
}

/*
 * Every security module that has labels answers. AppArmor takes and drops a reference on the label,
 * without a lock. That cannot be the last one while the task's credentials or the policy have it.
 * Check: apparmor_task_getsecid_obj() in security/apparmor/lsm.c.
 */
static void get_label(struct task_struct *task, PAPI_TASK_LABEL *label)
{
	memset(label, 0, sizeof(*label));
	papi_get_task_label(task, label);
}

static bool has_label(struct task_struct *task, const PAPI_TASK_LABEL *label)
{
	PAPI_TASK_LABEL own;

	get_label(task, &own);
	return !memcmp(&own, label, sizeof(own));
}

static bool caller_is_confined(void)
{
	PAPI_TASK_LABEL of_kernel;

	get_label(&init_task, &of_kernel);
	return !has_label(current, &of_kernel);
}

/* Opening "mem" needs the permission to attach, and "auxv" that to read, as "maps" does. */
static bool is_proof(const struct file *file, bool reads_memory)
{
	const char *name = file->f_path.dentry->d_name.name;

	/* procfs renames nothing, so its names are stable. */
	return file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC &&
	       (!strcmp(name, "mem") || (!reads_memory && !strcmp(name, "auxv")));
}

/*
 * The descriptor only names the file. It might have been opened by the target itself, which needs
 * nobody's consent, so the file is opened again. Assumes that both files keep the mm that they give
 * access to as their private data; if that changes, every proof fails.
 * Check: __mem_open() in fs/proc/base.c.
 */
static int check_proof(int fd, const struct mm_struct *mm, bool reads_memory)
{
	struct file *named = fget(fd), *opened = ERR_PTR(-EBADF);
	int err;

	if (!named)
		return -EBADF;
	if (is_proof(named, reads_memory))
		opened = dentry_open(&named->f_path, O_RDONLY, current_cred());
	fput(named);
	if (IS_ERR(opened)) {
		err = PTR_ERR(opened);
		return err == -EBADF || err == -ENOMEM || err == -EINTR ? err : -EPERM;
	}
	err = opened->private_data == mm ? 0 : -EPERM;
	fput(opened);
	return err;
}

int papi_observer_init(struct papi_observer *observer, struct task_struct *task, int proof_fd,
		       bool reads_memory)
{
	int err = papi_target_hold(task);
	struct mm_struct *mm;

	if (err)
		return err;
	/* No exec can come between these two, so the label belongs to the mm that is proved below. */
	mm = get_task_mm(task);
	observer->target_cred = get_task_cred(task);
	get_label(task, &observer->target_label);
	papi_target_release(task);
	if (!mm)
		return -ESRCH;

	if (mm == current->mm) {
		mmgrab(mm);
		observer->own_mm = mm;
	} else {
		err = check_proof(proof_fd, mm, reads_memory);
	}
	mmput(mm);
	if (err)
		return err;
	observer->cred = get_current_cred();
	observer->can_ptrace_all = ns_capable_noaudit(current_user_ns(), CAP_SYS_PTRACE);
	observer->is_confined = caller_is_confined();
	return 0;
}

void papi_observer_exit(struct papi_observer *observer)
{
	if (observer->own_mm)
		mmdrop(observer->own_mm);
	put_cred(observer->target_cred);
	put_cred(observer->cred);
}

/*
 * Whether the observer has CAP_SYS_PTRACE in @ns. A capability holds in all the namespaces below,
 * and a user has every capability in a namespace that the user has created.
 */
static bool can_ptrace_in(const struct papi_observer *observer, const struct user_namespace *ns)
{
	const struct cred *cred = observer->cred;

	for (; ns; ns = ns->parent) {
		if (ns == cred->user_ns)
			return observer->can_ptrace_all;
		if (ns->parent == cred->user_ns && uid_eq(ns->owner, cred->euid))
			return true;
	}
	return false;
}

/*
 * The module cannot ask about any label but the target's, so it refuses all others. The exception is
 * AppArmor's, which shows in the task's label and not in the secid: an unconfined observer may
 * ptrace every profile, and its containers often have one. Check: aa_may_ptrace().
 */
static bool has_proved_label(const struct papi_observer *observer, const struct cred *cred)
{
	return secid_of(cred) == secid_of(observer->target_cred) &&
	       (!observer->is_confined || has_label(current, &observer->target_label));
}

/*
 * Only a thread itself replaces its credentials and its mm, so those stay valid in an interrupt of
 * that thread. Another thread can make it undumpable at any moment, and a record that races with
 * that has only what could be read just before.
 */
bool papi_observer_may_see_current(const struct papi_observer *observer)
{
	const struct cred *cred = current_real_cred();
	const struct user_namespace *hidden_in;

	if (observer->own_mm)
		return current->mm == observer->own_mm;
	hidden_in = papi_undumpable_in(current);
	return (papi_cred_covers(observer->cred, cred) || can_ptrace_in(observer, cred->user_ns)) &&
	       (!hidden_in || can_ptrace_in(observer, hidden_in)) &&
	       has_proved_label(observer, cred);
}
