/* SPDX-License-Identifier: BSD-3-Clause */
/* Small operations on text that libc lacks. */
#ifndef PAPI_BASE_TEXT_H
#define PAPI_BASE_TEXT_H

#include <stdbool.h>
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

static inline bool papi_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
