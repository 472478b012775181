// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_library_init(), which checks that the program was built for this library's PAPI release. */
#include "abi.h"
#include "base/error.h"
#include "api/init.h"

int papi_abi_version(void)
{
	return PAPI_VERSION;
}

int PAPI_library_init(int version)
{
	if (version != (int)PAPI_VER_CURRENT)
		return papi_failf(
			PAPI_EINVAL,
			"the program was built for PAPI %d.%d (%#x), but this library is %d.%d; pass PAPI_VER_CURRENT, and link with the matching library",
			PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
			(unsigned int)version, PAPI_VERSION_MAJOR(PAPI_VERSION),
			PAPI_VERSION_MINOR(PAPI_VERSION));
	return papi_init(PAPI_LOW_LEVEL_INITED) ?: version;
}
