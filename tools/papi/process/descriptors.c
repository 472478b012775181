// SPDX-License-Identifier: BSD-3-Clause
#include <sys/resource.h>

#include "descriptors.h"

void allow_all_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
