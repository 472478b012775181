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
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "observer.h"
#include "target.h"

/* SELinux and Smack only read a field of the credentials here, which is safe in an NMI. */
static u32 label_of(const struct cred *cred)
{
	u32 label = 0;

	security_cred_getsecid(cred, &label);
	return label;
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
	rcu_read_lock();
	observer->target_label = label_of(__task_cred(task));
	rcu_read_unlock();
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
	return 0;
}

void papi_observer_exit(struct papi_observer *observer)
{
	if (observer->own_mm)
		mmdrop(observer->own_mm);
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
	       label_of(cred) == observer->target_label;
}
