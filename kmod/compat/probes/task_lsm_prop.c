// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.13 a task has a label for each security module, in place of one id. */
#include <linux/security.h>

static void probe(struct lsm_prop *label)
{
	security_task_getlsmprop_obj(current, label);
}
