// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading the module. */
#include <linux/module.h>
#include <linux/papi_netlink.h>
#include <net/genetlink.h>

#include "background.h"
#include "debug_store.h"
#include "device.h"
#include "exec_watch.h"
#include "gate.h"
#include "group.h"
#include "hook.h"
#include "netlink.h"
#include "parking.h"
#include "pmu.h"
#include "rights.h"
#include "side_band_hooks.h"
#include "starvation.h"
#include "workqueue.h"

struct workqueue_struct *papi_workqueue;

static int __init papi_init(void)
{
	int err = papi_pmu_init() ?: papi_rights_init();

	if (err)
		return err;
	papi_workqueue = alloc_workqueue("papi", WQ_UNBOUND, 0);
	if (!papi_workqueue) {
		err = -ENOMEM;
		goto err_rights;
	}
	err = papi_group_init();
	if (err)
		goto err_workqueue;
	err = papi_gate_init();
	if (err)
		goto err_group;
	papi_background_init();
	papi_starvation_init();
	err = papi_hook_init();
	if (err)
		goto err_gate;
	papi_exec_watch_init();
	err = papi_netlink_init();
	if (err)
		goto err_hook;
	err = papi_device_init();
	if (err)
		goto err_netlink;
	papi_debug_store_init();
	return 0;

err_netlink:
	papi_netlink_exit();
err_hook:
	papi_exec_watch_exit();
	papi_hook_exit();
err_gate:
	papi_gate_exit();
err_group:
	papi_group_exit();
err_workqueue:
	destroy_workqueue(papi_workqueue);
err_rights:
	papi_rights_exit();
	return err;
}

/*
 * No set is in use here: each belongs to an open file or to another module, and both keep this
 * module loaded. A netlink request may still be dropping the last reference on a set, and
 * papi_netlink_exit() waits for that request.
 */
static void __exit papi_exit(void)
{
	papi_debug_store_exit();
	papi_device_exit();
	papi_netlink_exit();
	papi_exec_watch_exit();
	papi_hook_exit();
	papi_starvation_exit();
	papi_gate_exit();
	papi_group_exit();
	papi_parking_exit();
	papi_side_band_exit();
	destroy_workqueue(papi_workqueue);
	papi_rights_exit();
}

module_init(papi_init);
module_exit(papi_exit);

MODULE_DESCRIPTION("Performance counters for PAPI");
MODULE_VERSION("0.1.0");
MODULE_LICENSE("GPL");
MODULE_ALIAS_GENL_FAMILY(PAPI_GENL_NAME);
