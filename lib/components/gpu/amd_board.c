// SPDX-License-Identifier: BSD-3-Clause
/* The boards behind the devices of AMD's management libraries; see amd_board.h. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "amd_board.h"
#include "base/error.h"
#include "system/system.h"

/*
 * A PCI id has the domain in bits 63:32, and bus, device and function in bits 15:0. The number of a
 * partition is in bits 31:28 or, with other releases of the driver, in place of the function.
 */
#define PARTITION_BITS 0xf0000000ULL
#define FUNCTION_BITS 0x7ULL

static const char *path_of(uint64_t id, const char *file, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "/sys/bus/pci/devices/%04x:%02x:%02x.%x/%s",
		 (unsigned int)(id >> 32), (unsigned int)(id >> 8 & 0xff),
		 (unsigned int)(id >> 3 & 0x1f), (unsigned int)(id & FUNCTION_BITS), file);
	return path;
}

long long papi_amd_board_of(uint64_t pci_id)
{
	char path[PATH_MAX];

	pci_id &= ~PARTITION_BITS;
	/* A virtual machine can have separate GPUs as the functions of one slot. */
	if (access(path_of(pci_id, "drm", path), F_OK))
		pci_id &= ~FUNCTION_BITS;
	return (long long)pci_id;
}

bool papi_amd_board_is_offered(const struct polled_component *polled, long long board)
{
	for (int i = 0; board != UNKNOWN_BOARD && i < polled->nr_events; i++) {
		if (polled->events[i]->arguments[ARG_BOARD] == board)
			return true;
	}
	return false;
}

int papi_amd_check_awake(long long board)
{
	char path[PATH_MAX], status[32];
	int err = papi_read_optional(status, sizeof(status), "%s",
				     path_of(board, "power/runtime_status", path));

	if (err || strncmp(status, "suspend", strlen("suspend")) != 0)
		return err;
	return papi_failf(
		PAPI_ECLOST,
		"the GPU is idle, and the driver has switched it off; try while it works, or let root write \"on\" to %s",
		path_of(board, "power/control", path));
}

int papi_amd_offer(struct polled_component *polled, const struct polled_event *event)
{
	long long value;
	int err = polled->get(event, &value);

	return err && err != PAPI_ECLOST ? papi_transient_only(err) :
					   papi_polled_offer(polled, event);
}

bool papi_amd_scale_energy(uint64_t count, float step, uint64_t *microjoules)
{
	long double energy = (long double)count * step + 0.5L;

	/* The driver leaves all bits set where the firmware has no such counter. */
	if (step <= 0 || energy >= (long double)LLONG_MAX)
		return false;
	*microjoules = (uint64_t)energy;
	return true;
}
