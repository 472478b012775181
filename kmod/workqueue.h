/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's workqueue, which main.c creates. */
#ifndef PAPI_WORKQUEUE_H
#define PAPI_WORKQUEUE_H

#include <linux/workqueue.h>

/* It is unbound, which keeps its workers on a nohz_full machine's housekeeping CPUs. */
extern struct workqueue_struct *papi_workqueue;

#endif
