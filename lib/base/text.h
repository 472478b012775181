/* SPDX-License-Identifier: BSD-3-Clause */
/* Copying text into a buffer of a fixed size. */
#ifndef PAPI_BASE_TEXT_H
#define PAPI_BASE_TEXT_H

#include <string.h>

/*
 * Like snprintf(to, size, "%s", from), at a tenth of the cost. The two may overlap, and @size is at
 * least 1. Async-signal-safe.
 */
static inline void papi_copy_text(char *to, size_t size, const char *from)
{
	size_t length = strlen(from);

	length = length < size ? length : size - 1;
	memmove(to, from, length);
	to[length] = '\0';
}

#endif
