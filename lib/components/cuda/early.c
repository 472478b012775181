// SPDX-License-Identifier: BSD-3-Clause
/*
 * A program's first region may lie inside a graph capture, and the component knows of a capture
 * only if it has seen the begin. So if the environment shows that the program will count cuda
 * events, the component takes CUPTI's callbacks when the library is loaded. That does not start the
 * driver, so the program can still fork, or set CUDA_VISIBLE_DEVICES.
 */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "callbacks.h"
#include "early.h"
#include "system/system.h"

#define GPU_IDS "/sys/bus/pci/drivers/nvidia/*:*/device"
/* The PCI device ids of the GV100, which is in all Volta boards. */
#define FIRST_VOLTA 0x1d80
#define LAST_VOLTA 0x1dff

/* Returns false if NVIDIA's module drives no GPU here. */
static bool find_gpus(bool *has_volta)
{
	glob_t found = { 0 };
	bool has_gpu = !glob(GPU_IDS, 0, NULL, &found);

	*has_volta = false;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char text[16];
		long id = papi_read_optional(text, sizeof(text), "%s", found.gl_pathv[i]) ?
				  0 :
				  strtol(text, NULL, 16);

		*has_volta |= id >= FIRST_VOLTA && id <= LAST_VOLTA;
	}
	globfree(&found);
	return has_gpu;
}

static bool is_wanted(void)
{
	const char *wanted = secure_getenv("PAPI_CUDA_EARLY"), *events = getenv("PAPI_EVENTS");

	if (wanted && *wanted)
		return strcmp(wanted, "0") != 0;
	/* CUPTI's metric names have the form "unit__quantity". */
	return events && (strstr(events, "__") || strstr(events, "PAPI_CUDA_"));
}

/* A failure is not kept, since the component's first use tries again and then reports it. */
void papi_cuda_subscribe_early(void)
{
	bool has_volta;

	if (!is_wanted() || !find_gpus(&has_volta))
		return;
	papi_lock();
	if (!papi_cuda_load_driver() && !papi_cupti_load(has_volta))
		papi_cuda_subscribe(true);
	papi_unlock();
}
