// SPDX-License-Identifier: BSD-3-Clause
/*
 * The banner of the classic utilities. Its labels are upstream PAPI's, because scripts parse them.
 */
#include <sys/utsname.h>

#include "banner.h"

const PAPI_hw_info_t *hardware_info(void)
{
	const PAPI_hw_info_t *hw = PAPI_get_hardware_info();

	if (!hw)
		errx(EXIT_FAILURE, "cannot describe the machine: %s", PAPIX_last_error());
	return hw;
}

const char *version_text(void)
{
	int version = check(PAPI_get_opt(PAPI_LIB_VERSION, NULL), "cannot get the version");
	static char text[16];

	snprintf(text, sizeof(text), "%d.%d.%d.%d", PAPI_VERSION_MAJOR(version),
		 PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
		 PAPI_VERSION_INCREMENT(version));
	return text;
}

void print_rule(char mark, int width)
{
	while (width--)
		putchar(mark);
	putchar('\n');
}

static void print_processor(const PAPI_hw_info_t *hw)
{
	printf("Vendor string and code   : %s (%d, 0x%x)\n", hw->vendor_string, hw->vendor,
	       hw->vendor);
	printf("Model string and code    : %s (%d, 0x%x)\n", hw->model_string, hw->model,
	       hw->model);
	printf("CPU revision             : %f\n", hw->revision);
	if (hw->cpuid_family)
		printf("CPUID                    : Family/Model/Stepping %d/%d/%d, 0x%02x/0x%02x/0x%02x\n",
		       hw->cpuid_family, hw->cpuid_model, hw->cpuid_stepping, hw->cpuid_family,
		       hw->cpuid_model, hw->cpuid_stepping);
	printf("CPU Max MHz              : %d\n", hw->cpu_max_mhz);
	printf("CPU Min MHz              : %d\n", hw->cpu_min_mhz);
	printf("Total cores              : %d\n", hw->totalcpus);
	printf("SMT threads per core     : %d\n", hw->threads);
	printf("Cores per socket         : %d\n", hw->cores);
	printf("Sockets                  : %d\n", hw->sockets);
	printf("Cores per NUMA region    : %d\n", hw->ncpu);
	printf("NUMA regions             : %d\n", hw->nnodes);
	printf("Running in a VM          : %s\n", hw->virtualized ? "yes" : "no");
	if (hw->virtualized)
		printf("VM Vendor                : %s\n", hw->virtual_vendor_string);
}

static void print_counters(const PAPI_component_info_t *cpu)
{
	printf("Number Hardware Counters : %d\n", cpu->num_cntrs);
	printf("Max Multiplex Counters   : %d\n", cpu->num_mpx_cntrs);
	printf("Fast counter read (rdpmc): %s\n", cpu->fast_counter_read ? "yes" : "no");
}

void print_banner(const char *title)
{
	struct utsname system;

	puts(title);
	print_rule('-', PAGE_WIDTH);
	printf("PAPI version             : %s\n", version_text());
	if (!uname(&system))
		printf("Operating system         : %s %s\n", system.sysname, system.release);
	print_processor(hardware_info());
	print_counters(PAPI_get_component_info(0));
	print_rule('-', PAGE_WIDTH);
	putchar('\n');
}

void print_sorry_if_unknown(const char *name, const char *indent)
{
	int code;

	if (!PAPI_event_name_to_code(name, &code))
		return;
	printf("Sorry, an event by the name '%s' could not be found.\n", name);
	printf("%sIs it typed correctly?\n\n", indent);
	fflush(stdout);
}
