// SPDX-License-Identifier: BSD-3-Clause
/* papi_component_avail: lists the components, with the reason for each one that is disabled. */
#include "banner.h"
#include "events.h"

#define INDENT "                                "
#define PMU_LABEL INDENT "PMUs supported: "

static const struct tool tool = {
	.summary = "List the components, and say why any of them is disabled.",
	.init_failure_line = "Error!  PAPI_library_init",
	.options = {
		{ 'd', "detail", NULL, "also print versions and numbers of events" },
	},
};

static void print_name(const PAPI_component_info_t *component)
{
	printf("Name:   %-23s %s\n", component->name, component->description);
}

static void print_compiled_in(const PAPI_component_info_t *component, bool detailed)
{
	print_name(component);
	if (!is_usable(component))
		printf("   \\-> Disabled: %s\n", component->disabled_reason);
	else if (component->partially_disabled)
		printf("   \\-> Partially disabled: %s\n", component->partially_disabled_reason);
	if (!detailed)
		return;
	printf(INDENT "Version:\t\t\t%s\n", component->version);
	printf(INDENT "Number of native events:\t%d\n", component->num_native_events);
	printf(INDENT "Number of preset events:\t%d\n\n", component->num_preset_events);
}

static void print_pmus(char *const names[PAPI_PMU_MAX])
{
	int column;

	if (!names[0])
		return;
	column = printf(PMU_LABEL "%s", names[0]);
	for (int i = 1; i < PAPI_PMU_MAX && names[i]; i++) {
		if (column + strlen(", ") + strlen(names[i]) > PAGE_WIDTH + strlen(INDENT))
			column = printf("\n%*s%s", (int)strlen(PMU_LABEL), "", names[i]);
		else
			column += printf(", %s", names[i]);
	}
	putchar('\n');
}

static void print_active(const PAPI_component_info_t *component, bool detailed)
{
	print_name(component);
	printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", component->num_native_events,
	       component->num_preset_events, component->num_cntrs);
	print_pmus(component->pmu_names);
	putchar('\n');
	if (!detailed)
		return;
	printf(INDENT "Version:\t\t\t%s\n", component->version);
	printf(INDENT "Fast counter read:\t\t%d\n\n", component->fast_counter_read);
}

int main(int argc, char **argv)
{
	bool detailed = false;

	while (next_option(&tool, argc, argv))
		detailed = true;

	init_library();
	print_banner("Available components and hardware information.");
	puts("Compiled-in components:");
	for (int index = 0; index < PAPI_num_components(); index++)
		print_compiled_in(started_component(index), detailed);

	puts("\nActive components:");
	for (int index = 0; index < PAPI_num_components(); index++)
		if (is_usable(PAPI_get_component_info(index)))
			print_active(PAPI_get_component_info(index), detailed);
	putchar('\n');
	print_rule('-', PAGE_WIDTH);
	return EXIT_SUCCESS;
}
