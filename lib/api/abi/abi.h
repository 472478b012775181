/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * This folder is the API's edge: all that depends on a release's version
 * number, struct layouts or enum values. The rest of the library does not.
 */
#ifndef PAPI_API_ABI_ABI_H
#define PAPI_API_ABI_ABI_H

/* Cuts the text, and says so to a compiler that would warn of it. */
#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

int papi_abi_version(void);

#endif
