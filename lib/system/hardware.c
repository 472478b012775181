// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_get_hardware_info(), and the cached description of the machine that it returns. */
#include "base/compiler.h"
#include "base/state.h"
#include "base/lock.h"
#include "probe.h"
#include "base/error.h"

/* Static, because programs go on using the pointer after PAPI_shutdown(). */
static PAPI_hw_info_t hardware;
static bool hardware_known;

static int describe_hardware(void)
{
	PAPI_hw_info_t found = { 0 };
	int err = papi_cpu_describe(&found);

	err = err ?: papi_sysfs_topology(SYSFS_SYSTEM, &found);
	err = err ?: papi_sysfs_caches(SYSFS_SYSTEM, &found.mem_hierarchy);
	if (err)
		return err;
	hardware = found;
	/* Pairs with the acquire in PAPI_get_hardware_info(). */
	store_release(hardware_known, true);
	return PAPI_OK;
}

int papi_hardware(const PAPI_hw_info_t **info)
{
	int err;

	papi_lock();
	err = hardware_known ? PAPI_OK : describe_hardware();
	papi_unlock();
	*info = &hardware;
	return err;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
	const PAPI_hw_info_t *info;
	int err;

	if (papi_init_level() && load_acquire(hardware_known))
		return &hardware;
	err = papi_enter();
	if (err)
		return NULL;
	err = papi_hardware(&info);
	papi_unlock();
	return err ? NULL : info;
}

void papi_system_shutdown(void)
{
	WRITE_ONCE(hardware_known, false);
	papi_address_maps_shutdown();
}
