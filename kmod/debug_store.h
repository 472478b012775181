/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PAPI_DEBUG_STORE_H
#define PAPI_DEBUG_STORE_H

void papi_debug_store_init(void);
void papi_debug_store_exit(void);

#endif
