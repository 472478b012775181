/* SPDX-License-Identifier: GPL-2.0-only */
/* The thread that a set counts: finding it, and whether the caller may observe it. */
#ifndef PAPI_TARGET_H
#define PAPI_TARGET_H

#include <linux/sched.h>

struct papi_set;

/* Finds a thread by its id in the caller's pid namespace; 0 means the caller. Takes a reference. */
struct task_struct *papi_target_find(u32 tid);

/*
 * Whether @target has only @observer's real ids, is in its user namespace, and has no capability
 * that @observer lacks. Call in any context.
 */
bool papi_cred_covers(const struct cred *observer, const struct cred *target);

/*
 * Checks that the caller may observe @task. On success, @task cannot change its credentials by an
 * exec until papi_target_release().
 */
int papi_target_hold(struct task_struct *task);
/* The same without the check, for kernel code. Adding to a group must not race with an exec. */
int papi_target_hold_unchecked(struct task_struct *task);
void papi_target_release(struct task_struct *task);

/* Notes the target's number of execs and saved ids in @set, for papi_target_escaped(). */
void papi_target_remember(struct papi_set *set);
/* Whether the target appears to have run a privileged program since the set was created. */
bool papi_target_escaped(const struct papi_set *set);

#endif
