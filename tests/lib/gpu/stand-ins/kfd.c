// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for /dev/kfd's profiler lock, by taking the place of libc's open() and ioctl(). */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kfd.h"

/* As structures, so that the component's offsets are checked against the compiler's. */
struct lock_settings {
	uint32_t gpu_id, lock, perfcount_enable;
};

struct request_in_linux {
	uint32_t operation;
	struct lock_settings settings;
};

struct request_from_amd {
	uint32_t operation;
	union {
		uint64_t pc_sampling[4];
		struct lock_settings settings;
	};
};

int lock_node(int node, bool lock)
{
	if (rocp_state.lacks_capability || getenv("STAND_IN_ADMIN_ONLY"))
		return EPERM;
	if (lock && rocp_state.locks[node] != LOCK_FREE)
		return rocp_state.locks[node] == LOCK_OURS ? EALREADY : EBUSY;
	if (!lock && rocp_state.locks[node] != LOCK_OURS)
		return EINVAL;
	rocp_state.locks[node] = lock ? LOCK_OURS : LOCK_FREE;
	return 0;
}

static int profiler_request(uint32_t operation, const struct lock_settings *settings)
{
	if (operation == 2)
		return 0;
	rule(!operation && settings->gpu_id > FIRST_GPU_ID && settings->gpu_id < FIRST_GPU_ID + 5);
	rule(settings->perfcount_enable == settings->lock);
	return lock_node((int)settings->gpu_id - FIRST_GPU_ID, settings->lock);
}

static int kfd_request(unsigned int request, void *argument)
{
	const struct request_in_linux *in_linux = argument;
	const struct request_from_amd *from_amd = argument;

	if (request == _IOR('K', 0x01, uint64_t)) {
		memcpy(argument, (uint32_t[]){ 1, rocp_state.driver == DRIVER_IN_LINUX ? 23 : 18 },
		       8);
		return 0;
	}
	if (rocp_state.driver == DRIVER_IN_LINUX && request == _IOWR('K', 0x28, *in_linux))
		return profiler_request(in_linux->operation, &in_linux->settings);
	if (rocp_state.driver == DRIVER_FROM_AMD && request == _IOWR('K', 0x86, *from_amd))
		return profiler_request(from_amd->operation, &from_amd->settings);
	return ENOTTY;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list list;
	void *argument;
	int error;

	va_start(list, request);
	argument = va_arg(list, void *);
	va_end(list);
	if (_IOC_TYPE(request) != 'K')
		return (int)syscall(SYS_ioctl, fd, request, argument);
	error = kfd_request(request, argument);
	if (error)
		errno = error;
	return error ? -1 : 0;
}

int open(const char *path, int flags, ...)
{
	va_list list;
	int mode;

	va_start(list, flags);
	mode = va_arg(list, int);
	va_end(list);
	return (int)syscall(SYS_openat, AT_FDCWD, strcmp(path, "/dev/kfd") ? path : "/dev/null",
			    flags, mode);
}
