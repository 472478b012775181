// SPDX-License-Identifier: BSD-3-Clause
/* An instrumented library, which knows nothing of libpapi. */
#include <sde_lib.h>

static long long items;
static void *calls;

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *table)
{
	papi_handle_t library = table->init("plugin");

	table->create_counter(library, "CALLS", PAPI_SDE_DELTA, &calls);
	table->describe_counter(library, "CALLS", "Calls of plugin_work");
	table->register_counter(library, "ITEMS", PAPI_SDE_DELTA, PAPI_SDE_long_long, &items);
	return library;
}

void plugin_init(void)
{
	papi_sde_fptr_struct_t table;

	POPULATE_SDE_FPTR_STRUCT(table);
	papi_sde_hook_list_events(&table);
}

void plugin_work(void)
{
	papi_sde_inc_counter(calls, 1);
	items += 2;
}

void plugin_end(void)
{
	papi_sde_shutdown(papi_sde_init("plugin"));
}
