// SPDX-License-Identifier: BSD-3-Clause
/* Searches for a vendor's library, loads its functions, and translates its errors. */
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
	char load_error[256]; /* from the first file that exists but does not load */
};

static const char *nonempty_env(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static void note_load_error(struct search *search, const char *message)
{
	if (!search->load_error[0])
		snprintf(search->load_error, sizeof(search->load_error), "%s", message);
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
				note_load_error(search, dlerror());
		}
	}
}

static void try_loader(struct search *search, int flags)
{
	for (const char *const *file = search->library->files; *file && !search->handle; file++) {
		const char *message;

		search->handle = dlopen(*file, flags);
		message = dlerror();
		/*
		 * dlerror() begins with the bare name if the file was not found. Any other
		 * beginning is the path of a file that exists but does not load, or a missing
		 * dependency.
		 */
		if (message && strncmp(message, *file, strlen(*file)) != 0)
			note_load_error(search, message);
	}
}

static int find(const struct vendor_library *library, void **handle)
{
	const char *path = nonempty_env(library->override);
	struct search search = { .library = library };

	if (path) {
		*handle = dlopen(path, FLAGS);
		return *handle ? PAPI_OK :
				 papi_failf(PAPI_ENOSUPP, "%s: %s", library->override, dlerror());
	}
	/* Prefer a copy that is already loaded, because two copies would compete for the device. */
	try_loader(&search, FLAGS | RTLD_NOLOAD);
	for (const char *const *root = library->roots; *root; root++)
		try_root(&search, nonempty_env(*root));
	try_loader(&search, FLAGS);
	for (const char *const *root = library->default_roots; root && *root; root++)
		try_root(&search, *root);

	*handle = search.handle;
	if (search.handle)
		return PAPI_OK;
	if (search.load_error[0])
		return papi_failf(PAPI_ENOSUPP, "%s does not load: %s", library->files[0],
				  search.load_error);
	return papi_failf(PAPI_ENOSUPP,
			  "there is no %s; %s. If it is installed, set %s or %s to its location",
			  library->files[0], library->if_absent, library->roots[0],
			  library->override);
}

int papi_vendor_bind(const struct vendor_library *library, void *handle)
{
	for (const struct vendor_function *each = library->functions; each->name; each++) {
		void *address = dlsym(handle, each->name);

		if (!address && !each->optional)
			return papi_failf(PAPI_ENOSUPP, "%s; %s", dlerror(), library->if_too_old);
		memcpy((char *)library->table + each->offset, &address, sizeof(address));
	}
	/* Clear dlerror(), so that the program does not see a missing optional function there. */
	dlerror();
	return PAPI_OK;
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
	err = find(library, &handle) ?: papi_vendor_bind(library, handle);
	if (!err)
		library->handle = handle;
	return err;
}

int papi_vendor_fail(const struct vendor_cause *causes, int result, const char *doing,
		     const char *own_text)
{
	for (; causes->result; causes++) {
		if (causes->result == result)
			return papi_failf(causes->code, "%s: %s", doing, causes->text);
	}
	return papi_failf(PAPI_EMISC, "%s: %s (%d)", doing, own_text ?: "unknown error", result);
}
