/* SPDX-License-Identifier: BSD-3-Clause */
/* Getting rid of an event set that the library has made for its own use. */
#ifndef PAPI_SETS_DISCARD_H
#define PAPI_SETS_DISCARD_H

/*
 * Stop and destroy *@set, unless it is PAPI_NULL, and make it PAPI_NULL. The thread's last error
 * stays as it is.
 */
void papi_discard_set(int *set);

#endif
