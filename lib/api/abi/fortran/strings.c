// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: converting between blank-padded Fortran strings and C strings. */
#include <string.h>

#include "base/error.h"
#include "fortran.h"

int papi_from_fortran(struct c_string *copy, const char *string, fortran_length length)
{
	size_t used = length > 0 ? strnlen(string, length) : 0;

	while (used && string[used - 1] == ' ')
		used--;
	if (used >= sizeof(copy->text))
		return papi_failf(
			PAPI_EINVAL,
			"a string has %zu characters; the limit for a Fortran string is %zu", used,
			sizeof(copy->text) - 1);
	memcpy(copy->text, string, used);
	copy->text[used] = '\0';
	return PAPI_OK;
}

void papi_to_fortran(char *string, fortran_length length, const char *text)
{
	size_t used;

	if (length <= 0)
		return;
	used = strnlen(text, length);
	memcpy(string, text, used);
	memset(string + used, ' ', length - used);
}
