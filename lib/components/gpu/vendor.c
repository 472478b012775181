// SPDX-License-Identifier: BSD-3-Clause
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/error.h"
#include "base/linkage.h"
#include "vendor.h"

#define FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

struct search {
	const struct vendor_library *library;
	void *handle;
	char trouble[256]; /* with the first file that is there but does not load */
};

static const char *variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static void note_trouble(struct search *search, const char *message)
{
	if (!search->trouble[0])
		snprintf(search->trouble, sizeof(search->trouble), "%s", message);
}

static void try_root(struct search *search, const char *root)
{
	static const char *const folders[] = { "lib64", "lib", "extras/CUPTI/lib64" };
	char path[PATH_MAX];

	for (const char *const *file = search->library->files; root && *file; file++) {
		for (int i = 0; i < ARRAY_SIZE(folders) && !search->handle; i++) {
			snprintf(path, sizeof(path), "%s/%s/%s", root, folders[i], *file);
			if (access(path, F_OK))
				continue;
			search->handle = dlopen(path, FLAGS);
			if (!search->handle)
				note_trouble(search, dlerror());
		}
	}
}

static void try_loader(struct search *search, int flags)
{
	for (const char *const *file = search->library->files; *file && !search->handle; file++) {
		const char *message;

		search->handle = dlopen(*file, flags);
		message = dlerror();
		/* A message begins with the path of the file at fault, or a name that was not found. */
		if (message && strncmp(message, *file, strlen(*file)) != 0)
			note_trouble(search, message);
	}
}

static int find(const struct vendor_library *library, void **handle)
{
	const char *path = variable(library->override);
	struct search search = { .library = library };

	if (path) {
		*handle = dlopen(path, FLAGS);
		return *handle ? PAPI_OK :
				 papi_failf(PAPI_ENOSUPP, "%s: %s", library->override, dlerror());
	}
	/* The program's own copy comes first, since two would quarrel over the device. */
	try_loader(&search, FLAGS | RTLD_NOLOAD);
	for (const char *const *root = library->roots; *root; root++)
		try_root(&search, variable(*root));
	try_loader(&search, FLAGS);
	for (const char *const *root = library->default_roots; root && *root; root++)
		try_root(&search, *root);

	*handle = search.handle;
	if (search.handle)
		return PAPI_OK;
	if (search.trouble[0])
		return papi_failf(PAPI_ENOSUPP, "%s does not load: %s", library->files[0],
				  search.trouble);
	return papi_failf(PAPI_ENOSUPP, "there is no %s; %s. %s or %s can say where it is",
			  library->files[0], library->if_absent, library->roots[0],
			  library->override);
}

int papi_vendor_load(struct vendor_library *library)
{
	void *handle;
	int err;

	if (library->handle)
		return PAPI_OK;
	if (papi_program_is_static())
		return papi_failf(PAPI_ENOSUPP,
				  "a fully static program cannot load %s; link it without -static",
				  library->files[0]);
	err = find(library, &handle);
	if (err)
		return err;
	for (const struct vendor_function *each = library->functions; each->name; each++) {
		void *address = dlsym(handle, each->name);

		if (!address && !each->optional)
			return papi_failf(PAPI_ENOSUPP, "%s; %s", dlerror(), library->if_too_old);
		memcpy((char *)library->table + each->offset, &address, sizeof(address));
	}
	/* The program must not find our message there. */
	dlerror();
	library->handle = handle;
	return PAPI_OK;
}

int papi_vendor_fail(const struct vendor_cause *causes, int result, const char *doing,
		     const char *own_text)
{
	for (; causes->result; causes++) {
		if (causes->result == result)
			return papi_failf(causes->code, "%s: %s", doing, causes->text);
	}
	return papi_failf(PAPI_ESYS, "%s: %s (%d)", doing, own_text ?: "unknown error", result);
}
