// SPDX-License-Identifier: BSD-3-Clause
/* Preloaded, because the real CUPTI opens a library with a flag that AddressSanitizer forbids. */
#include <dlfcn.h>

void *dlopen(const char *file, int flags)
{
	void *(*next)(const char *file, int flags) = dlsym(RTLD_NEXT, "dlopen");

	return next(file, flags & ~RTLD_DEEPBIND);
}
