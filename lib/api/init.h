/* SPDX-License-Identifier: BSD-3-Clause */
/* Initialising the library, for PAPI_library_init() and for the high-level calls. */
#ifndef PAPI_API_INIT_H
#define PAPI_API_INIT_H

/*
 * Initialise the library, unless that is done. @level is what PAPI_is_initialized() will report:
 * PAPI_LOW_LEVEL_INITED, or PAPI_HIGH_LEVEL_INITED if a high-level call initialises on demand.
 */
int papi_init(int level);

#endif
