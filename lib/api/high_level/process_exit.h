/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing the region report when the process exits. */
#ifndef PAPI_API_HIGH_LEVEL_PROCESS_EXIT_H
#define PAPI_API_HIGH_LEVEL_PROCESS_EXIT_H

/* Arrange for the report, unless that is done. The caller holds the library lock. */
int papi_watch_process_exit(void);

/*
 * Keep the library's code in memory until the exit, for the saver and the signal handlers. This
 * matters where libpapi.a is part of a plugin. The caller must not hold the library lock, because
 * a constructor that runs under the dynamic loader's lock may be waiting for it.
 */
void papi_forbid_unloading(void);

#endif
