// SPDX-License-Identifier: BSD-3-Clause
/* The profiler lock and the power state of an AMD GPU; see driver.h. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "driver.h"
#include "system/system.h"

#define KFD "/dev/kfd"
#define POWER_STATE "/sys/class/drm/renderD%u/device/power_dpm_force_performance_level"

/*
 * The request has an operation and then its arguments, all of 32 bits. Linux's own driver has had
 * it since version 1.23 of <linux/kfd_ioctl.h>. AMD's packaged driver had it earlier, with another
 * number and with padding.
 */
#define GET_VERSION _IOR('K', 0x01, uint32_t[2])
#define PROFILER_IN_LINUX _IOWR('K', 0x28, uint32_t[4])
#define PROFILER_FROM_AMD _IOWR('K', 0x86, uint32_t[10])
#define FIRST_MINOR_IN_LINUX 23
#define OPERATION_LOCK 0
#define OPERATION_VERSION 2

/* The major version of the instruction set from which on a GPU needs a stable power state. */
#define GFX11 11

/* Returns 0 or an errno, which is ENOTTY if the driver has no locks. */
static int request_on(int fd, const struct rocp_agent *gpu, bool lock)
{
	uint32_t version[2] = { 0 }, words[10] = { OPERATION_VERSION }, *arguments = words + 2;
	unsigned long request = PROFILER_FROM_AMD;

	if (ioctl(fd, GET_VERSION, version))
		return errno;
	if (version[0] > 1 || version[1] >= FIRST_MINOR_IN_LINUX) {
		request = PROFILER_IN_LINUX;
		arguments = words + 1;
	}
	if (ioctl(fd, request, words))
		return ENOTTY;
	words[0] = OPERATION_LOCK;
	arguments[0] = (uint32_t)gpu->gpu_id;
	arguments[1] = lock;
	arguments[2] = lock; /* count the work of all queues */
	return ioctl(fd, request, words) ? errno : 0;
}

/* The lock belongs to the process, and not to the descriptor. */
static int request_lock(const struct rocp_agent *gpu, bool lock)
{
	int error, fd = open(KFD, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return errno;
	error = request_on(fd, gpu, lock);
	close(fd);
	return error;
}

int papi_rocp_lock(const struct rocp_agent *gpu, bool *has_taken)
{
	int error = request_lock(gpu, true);

	*has_taken = !error;
	if (!error || error == EALREADY || error == ENOTTY)
		return PAPI_OK;
	if (error == EPERM)
		return papi_fail(
			PAPI_EPERM,
			"AMD's driver gives exact counts only to a process with the capability CAP_PERFMON; run as root, or have the job or container started with that capability");
	if (error == EBUSY)
		return papi_fail(
			PAPI_ECNFLCT,
			"another process has the GPU's counters; stop that profiler or monitor, or if it is another rank, give each rank its own GPU with ROCR_VISIBLE_DEVICES");
	errno = error;
	return papi_fail_errno("locking the GPU's counters through " KFD);
}

void papi_rocp_unlock(const struct rocp_agent *gpu)
{
	request_lock(gpu, false);
}

int papi_rocp_check_power_state(const struct rocp_agent *gpu)
{
	char state[32] = "";
	int err = PAPI_OK;

	if (gpu->gfx_target_version / 10000 >= GFX11)
		err = papi_read_optional(state, sizeof(state), POWER_STATE, gpu->drm_render_minor);
	if (err || strcmp(state, "auto") != 0)
		return err;
	return papi_failf(
		PAPI_ENOSUPP,
		"the counters of a %s read 0 unless its power state is stable; root can set that with \"amd-smi set -g N -l stable_std\"",
		gpu->name);
}
