// SPDX-License-Identifier: BSD-3-Clause
/* The sde component: loads libsde, and finds, describes and lists its events. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/native.h"
#include "sde.h"
#include "base/linkage.h"

#define LIBSDE "libsde.so.1"

/* A weak reference: not NULL if the program is linked with libsde, static or shared. */
#pragma weak sde_ti_interface

const struct sde_interface *papi_libsde;

static void *load_beside_libpapi(void)
{
	char path[PATH_MAX];
	const char *slash;
	Dl_info self;

	if (!dladdr(&papi_libsde, &self) || !(slash = strrchr(self.dli_fname, '/')))
		return NULL;
	snprintf(path, sizeof(path), "%.*s/" LIBSDE, (int)(slash - self.dli_fname), self.dli_fname);
	return dlopen(path, RTLD_NOW);
}

/*
 * Find the process's libsde, or load it. An instrumented library that is loaded later then gets the
 * same copy, because the soname matches.
 */
static int load(void **library)
{
	if (papi_program_is_static())
		return papi_fail(PAPI_ECMP,
				 "this program is static, and no part of it uses libsde.a");
	if (dlsym(RTLD_DEFAULT, "papi_sde_init")) {
		*library = RTLD_DEFAULT;
		return PAPI_OK;
	}
	*library = dlopen(LIBSDE, RTLD_NOW | RTLD_NOLOAD) ?: load_beside_libpapi();
	*library = *library ?: dlopen(LIBSDE, RTLD_NOW);
	if (*library)
		return PAPI_OK;
	return papi_failf(PAPI_ECMP, "%s; put it beside libpapi, or in LD_LIBRARY_PATH", dlerror());
}

static int sde_init(void)
{
	__typeof__(sde_ti_interface) *get_interface = sde_ti_interface;
	void *library = NULL;
	int err;

	if (papi_libsde)
		return PAPI_OK;
	if (!get_interface) {
		err = load(&library);
		if (err)
			return err;
		get_interface = dlsym(library, SDE_INTERFACE_SYMBOL);
	}
	if (!get_interface || get_interface()->size < sizeof(*papi_libsde))
		return papi_fail(
			PAPI_ECMP,
			"the process has another PAPI's libsde; put the libsde that comes with this libpapi first in LD_LIBRARY_PATH, or in LD_PRELOAD");

	papi_libsde = get_interface();
	err = papi_sde_overflow_init();
	if (err)
		papi_libsde = NULL;
	return err;
}

static int sde_get_capabilities(struct capabilities *capabilities)
{
	capabilities->hardware_overflow = true;
	/* All events count at once, so a multiplexed set is exact. */
	capabilities->max_multiplexed = MAX_COUNTERS;
	return PAPI_OK;
}

static int sde_count_counters(void)
{
	return MAX_COUNTERS;
}

static int sde_find(const char *name, void **encoding)
{
	uint32_t *id = malloc(sizeof(*id));
	int err = id ? papi_libsde->find(name, id) : PAPI_ENOMEM;

	if (!err) {
		*encoding = id;
		return PAPI_OK;
	}
	free(id);
	if (err == PAPI_ENOMEM)
		return papi_fail_nomem();
	return papi_failf(PAPI_ENOEVNT, "sde:::%s is not of the form sde:::LIBRARY::EVENT", name);
}

static void sde_describe(const struct native *native, struct event_description *description)
{
	const uint32_t *id = native->encoding;
	struct sde_facts facts;

	papi_libsde->describe(*id, description->text, sizeof(description->text));
	papi_libsde->get_facts(*id, &facts);
	description->is_absent = facts.shape == SDE_ABSENT;
	description->is_pointer = facts.shape == SDE_POINTER;
	description->data_type = facts.shape == SDE_REAL ? PAPI_DATATYPE_FP64 : PAPI_DATATYPE_INT64;
	description->value_type =
		facts.instant ? PAPI_VALUETYPE_ABSOLUTE : PAPI_VALUETYPE_RUNNING_SUM;
}

static int sde_list(name_fn *visit, void *context)
{
	struct sde_facts facts;
	const char *name;
	int err = PAPI_OK;

	for (uint32_t id = 0; !err && (name = papi_libsde->name(id)); id++) {
		papi_libsde->get_facts(id, &facts);
		if (facts.shape != SDE_ABSENT)
			err = visit(context, name);
	}
	return err;
}

static unsigned int sde_list_version(void)
{
	return papi_libsde->list_version();
}

static const struct component_ops sde_ops = {
	.init = sde_init,
	.get_capabilities = sde_get_capabilities,
	.count_counters = sde_count_counters,
	.find = sde_find,
	.describe = sde_describe,
	.list = sde_list,
	.list_version = sde_list_version,
	.open = papi_sde_open,
	.add = papi_sde_add,
};

struct component papi_sde_component = {
	.name = "sde",
	.short_name = "sde",
	.description = "Software-defined events, which libraries register with libsde",
	.ops = &sde_ops,
	.prefixed = true,
	.needs_prefix = true,
	.scope = PAPIX_SCOPE_PROCESS,
};
