/* SPDX-License-Identifier: BSD-3-Clause */
/* The library's life cycle. */
#ifndef PAPI_API_INIT_H
#define PAPI_API_INIT_H

/* @level is PAPI_LOW_LEVEL_INITED, or PAPI_HIGH_LEVEL_INITED for an init on demand. */
int papi_init(int level);

#endif
