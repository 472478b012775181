// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.5, and in RHEL 8, a callback can keep ftrace from being switched off. */
#include <linux/ftrace.h>

static_assert(FTRACE_OPS_FL_PERMANENT != 0);
