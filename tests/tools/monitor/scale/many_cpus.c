// SPDX-License-Identifier: BSD-3-Clause
/*
 * A preloaded library that makes papi monitor see the CPUs of the file $MANY_CPUS as online. Each
 * gets a meter and kernel counters of its own, on one of the real CPUs.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <papi.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int openat(int directory, const char *path, int flags, ...)
{
	static typeof(openat) *real;
	va_list args;
	mode_t mode;

	va_start(args, flags);
	mode = va_arg(args, mode_t);
	va_end(args);
	real = real ?: dlsym(RTLD_NEXT, "openat");
	if (!strcmp(path, "/sys/devices/system/cpu/online"))
		path = getenv("MANY_CPUS");
	return real(directory, path, flags, mode);
}

int PAPIX_meter_add_target(PAPIX_meter_t *meter, int kind, int id, unsigned int flags)
{
	typeof(PAPIX_meter_add_target) *real = dlsym(RTLD_NEXT, "PAPIX_meter_add_target");

	return real(meter, kind, id % (int)sysconf(_SC_NPROCESSORS_ONLN), flags);
}
