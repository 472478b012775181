// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_get_hardware_info() */
#include "base/state.h"
#include "base/lock.h"
#include "probe.h"
#include "base/shortage.h"

/* Static, because programs go on using the pointer after PAPI_shutdown(). */
static PAPI_hw_info_t hardware;
static bool hardware_known;

const PAPI_hw_info_t *papi_hardware(void)
{
	papi_lock();
	if (!hardware_known) {
		unsigned int mark = papi_shortage_mark();
		PAPI_hw_info_t found = { 0 };

		papi_cpu_describe(&found);
		papi_sysfs_topology(SYSFS_SYSTEM, &found);
		papi_sysfs_caches(SYSFS_SYSTEM, &found.mem_hierarchy);
		hardware = found;
		hardware_known = !papi_shortage_since(mark);
	}
	papi_unlock();
	return &hardware;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
	unsigned int mark = papi_shortage_mark();
	const PAPI_hw_info_t *info;

	if (papi_enter())
		return NULL;
	info = papi_hardware();
	papi_unlock();
	return papi_shortage_since(mark) ? NULL : info;
}

void papi_system_shutdown(void)
{
	hardware_known = false;
	papi_address_maps_shutdown();
}
