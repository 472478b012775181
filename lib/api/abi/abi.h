/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * This folder holds all code that depends on a PAPI release's version number, struct layouts or
 * enum values. It is compiled once for each soname, with PAPI_ABI set to the release. The rest of
 * the library is compiled only once.
 */
#ifndef PAPI_API_ABI_ABI_H
#define PAPI_API_ABI_ABI_H

#include "base/text.h"

/* Copy @text into a char array, cut to fit. */
#define SET_TEXT(field, text) papi_copy_text(field, sizeof(field), text)

struct component;

int papi_abi_version(void);

/*
 * The component's events have been listed. Put their exact number in the PAPI_component_info_t that
 * the program may already have. The caller holds the library lock.
 */
void papi_component_info_recount(struct component *component);

#endif
