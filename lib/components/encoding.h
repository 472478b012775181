/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_COMPONENTS_ENCODING_H
#define PAPI_COMPONENTS_ENCODING_H

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* For a component's find(): store in *@encoding a copy of @event, which the library will free. */
static inline int papi_keep_encoding(void **encoding, const void *event, size_t size)
{
	*encoding = malloc(size);
	if (!*encoding)
		return papi_fail_nomem();
	memcpy(*encoding, event, size);
	return PAPI_OK;
}

#endif
