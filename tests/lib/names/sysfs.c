// SPDX-License-Identifier: BSD-3-Clause
/*
 * libpfm4 knows an uncore PMU only if sysfs has it. The linker's --wrap sends libpfm4's calls here,
 * where every such PMU exists.
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int __real_access(const char *path, int mode);
FILE *__real_fopen(const char *path, const char *mode);

static bool is_of_uncore_pmu(const char *path)
{
	return strstr(path, "/devices/uncore_") || strstr(path, "/devices/amd_l3");
}

int __wrap_access(const char *path, int mode)
{
	return is_of_uncore_pmu(path) ? 0 : __real_access(path, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	static char type[] = "4242\n";

	return is_of_uncore_pmu(path) ? fmemopen(type, strlen(type), mode) :
					__real_fopen(path, mode);
}
