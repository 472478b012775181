// SPDX-License-Identifier: BSD-3-Clause
/* Error reporting for the few files of the library that these jobs build for other architectures. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

static char message[512];

int papi_failf(int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return code;
}

int papi_fail_errno(const char *what)
{
	return papi_failf(PAPI_ESYS, "%s: %s", what, strerror(errno));
}

int papi_fail_nomem(void)
{
	return papi_failf(PAPI_ENOMEM, "out of memory");
}

const char *papi_last_message(void)
{
	return message;
}

int papi_fail(int code, const char *message)
{
	return papi_failf(code, "%s", message);
}

int papi_fail_if_transient(int error)
{
	return papi_errno_is_transient(error) ? papi_failf(PAPI_ESYS, "%s", strerror(error)) :
						PAPI_OK;
}
