/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose registers, stacks and mappings the reader of a stream may see. */
#ifndef PAPI_OBSERVER_H
#define PAPI_OBSERVER_H

#include <linux/cred.h>
#include <linux/sched.h>

/* Whoever has connected a set to a stream, as of that call. Constant once it is initialised. */
struct papi_observer {
	const struct cred *cred;
	bool can_ptrace_all; /* has CAP_SYS_PTRACE in its own user namespace */
	bool is_confined; /* has another label than the kernel's own */
	/*
	 * The target's credentials and label at the time of the proof. The reference on the former
	 * keeps the label's id or address from being given to another label.
	 */
	const struct cred *target_cred;
	PAPI_TASK_LABEL target_label;
	/*
	 * If the target shared the observer's memory: that memory, held by mmgrab(). The security
	 * modules have not been asked then, so nothing outside it may be seen. Otherwise NULL.
	 */
	struct mm_struct *own_mm;
};

/*
 * Make the caller the observer of @task, if @proof_fd shows that it may be; see struct
 * papi_ioc_connect. @reads_memory says that it wants stacks or frames, and not only addresses and
 * mappings. Call this with no lock held.
 */
int papi_observer_init(struct papi_observer *observer, struct task_struct *task, int proof_fd,
		       bool reads_memory);

/* Also accepts a zeroed struct. */
void papi_observer_exit(struct papi_observer *observer);

/*
 * Whether the observer could ptrace the current thread, which is the target or descends from it, and
 * has an mm. Call in any context.
 */
bool papi_observer_may_see_current(const struct papi_observer *observer);

#endif
