/* SPDX-License-Identifier: BSD-3-Clause */
/* Helpers for text that users type or paste: event files, and lists of events. */
#ifndef PAPI_BASE_TYPED_TEXT_H
#define PAPI_BASE_TYPED_TEXT_H

#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Unlike tolower() and toupper(), these ignore the locale: in Turkish, "I" does not become "i". */
static inline char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline char to_upper(char c)
{
	return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

/* Are the two the same but for letter case? */
static inline bool papi_same_letters(const char *a, const char *b)
{
	for (; *a && to_lower(*a) == to_lower(*b); a++, b++)
		;
	return *a == *b;
}

#endif
