/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers and removes /dev/papi. */
#ifndef PAPI_DEVICE_H
#define PAPI_DEVICE_H

int papi_device_init(void);
void papi_device_exit(void);

#endif
