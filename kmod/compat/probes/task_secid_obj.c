// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.13 a task's objective and subjective security ids have a function each. */
#include <linux/security.h>

static void probe(u32 *label)
{
	security_task_getsecid_obj(current, label);
}
