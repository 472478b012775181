/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * This folder holds all code that depends on a PAPI release's version number, struct layouts or
 * enum values. It is compiled once for each soname, with PAPI_ABI set to the release. The rest of
 * the library is compiled only once.
 */
#ifndef PAPI_API_ABI_ABI_H
#define PAPI_API_ABI_ABI_H

/* Copy @text into a char array, cut to fit. The precision avoids -Wformat-truncation. */
#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

int papi_abi_version(void);

#endif
