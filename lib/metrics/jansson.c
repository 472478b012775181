// SPDX-License-Identifier: BSD-3-Clause
/* Loading jansson at run time. */
#include "jansson.h"

#include <dlfcn.h>

#include "base/linkage.h"

#define FIND(jansson, name) ((jansson)->name = dlsym((jansson)->library, "json_" #name))

int papi_jansson_open(struct jansson *jansson)
{
	if (papi_program_is_static())
		return papi_fail(
			PAPI_ENOSUPP,
			"metric files need the library jansson, which a static program cannot load");
	errno = 0;
	jansson->library = dlopen("libjansson.so.4", RTLD_NOW | RTLD_LOCAL);
	if (!jansson->library)
		return papi_fail_if_transient(errno) ?:
						       papi_failf(PAPI_ENOSUPP,
								  "metric files need the library jansson; install it (%s)",
								  dlerror());
	if (FIND(jansson, loadb) && FIND(jansson, delete) && FIND(jansson, object_get) &&
	    FIND(jansson, object_iter) && FIND(jansson, object_iter_next) &&
	    FIND(jansson, object_iter_key) && FIND(jansson, object_size) &&
	    FIND(jansson, array_get) && FIND(jansson, array_size) && FIND(jansson, string_value) &&
	    FIND(jansson, number_value))
		return PAPI_OK;
	papi_failf(PAPI_ENOSUPP, "the library jansson lacks a call: %s", dlerror());
	papi_jansson_close(jansson);
	return PAPI_ENOSUPP;
}

void papi_jansson_close(struct jansson *jansson)
{
	dlclose(jansson->library);
}
