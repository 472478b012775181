/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers and removes the "papi" generic netlink family. */
#ifndef PAPI_NETLINK_H
#define PAPI_NETLINK_H

int papi_netlink_init(void);
void papi_netlink_exit(void);

#endif
