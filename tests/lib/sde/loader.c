// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: loader {papi-first|papi-last|global} LIBPAPI PLUGIN
 * Print the plugin's counts after seven calls, and again once it is unloaded.
 */
#include <dlfcn.h>
#include <err.h>
#include <papi_ext.h>
#include <stdio.h>
#include <string.h>

#define PAPI(function) ((__typeof__(function) *)dlsym(papi, #function))
#define CHECK(call)                                                                              \
	((call) < 0 ? errx(1, "%s", PAPI(PAPIX_last_error) ? PAPI(PAPIX_last_error)() : #call) : \
		      (void)0)

static void *load(const char *file, int scope)
{
	void *library = dlopen(file, RTLD_NOW | scope);

	if (!library)
		errx(2, "%s", dlerror());
	return library;
}

static void call(void *library, const char *name)
{
	((void (*)(void))dlsym(library, name))();
}

int main(int argc, char **argv)
{
	int scope = strcmp(argv[1], "global") ? RTLD_LOCAL : RTLD_GLOBAL, set = PAPI_NULL;
	void *plugin = strcmp(argv[1], "papi-first") ? load(argv[3], scope) : NULL;
	void *papi = load(argv[2], scope);
	long long values[4];

	if (plugin)
		call(plugin, "plugin_init");
	CHECK(PAPI(PAPI_library_init)(strstr(argv[2], ".so.7.0") ? PAPI_VERSION_NUMBER(7, 0, 0, 0) :
								   PAPI_VER_CURRENT));
	CHECK(PAPI(PAPI_create_eventset)(&set));
	CHECK(PAPI(PAPI_add_named_event)(set, "sde:::plugin::CALLS"));
	CHECK(PAPI(PAPI_add_named_event)(set, "sde:::plugin::ITEMS"));
	CHECK(PAPI(PAPI_start)(set));
	if (!plugin) {
		plugin = load(argv[3], scope);
		call(plugin, "plugin_init");
	}
	for (int i = 0; i < 7; i++)
		call(plugin, "plugin_work");
	CHECK(PAPI(PAPI_read)(set, values));
	call(plugin, "plugin_end");
	dlclose(plugin);
	CHECK(PAPI(PAPI_stop)(set, values + 2));
	printf("%lld %lld %lld %lld\n", values[0], values[1], values[2], values[3]);
	PAPI(PAPI_shutdown)();
	return 0;
}
