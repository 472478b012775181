// SPDX-License-Identifier: GPL-2.0-only
/* Some vendors' kernels have an early form of struct lsm_prop. */
#include <linux/security.h>

static void probe(struct lsmblob *label)
{
	security_task_getlsmblob_obj(current, label);
}
