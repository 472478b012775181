// SPDX-License-Identifier: BSD-3-Clause
/* papi_xml_event_info: prints the hardware and the events that can be counted, as XML. */
#include <locale.h>
#include <wchar.h>

#include "banner.h"
#include "events.h"

#define ALL_COMPONENTS (-1)

/* The lines that start with "Error:" are upstream's, for the scripts that parse them. */
static void print_bad_option(const char *option, bool lacks_argument)
{
	if (!lacks_argument)
		fprintf(stderr, "Error: unknown option: %s\n", option);
}

static void print_refusal(const char *name, bool is_known, int error __attribute__((unused)))
{
	if (is_known)
		fprintf(stderr, "Error: event %s cannot be counted with others\n", name);
	else
		fprintf(stderr, "Error: unknown event: %s\n", name);
}

static int component_argument(void)
{
	int last = PAPI_num_components() - 1;
	long index = strtol(optarg, NULL, 10);

	if (index < 0 || index > last)
		fprintf(stderr, "Error: component index %ld out of bounds (0..%d)\n", index, last);
	return number_argument('c', 0, last);
}

static const struct tool tool = {
	.summary = "Print as XML the events that can be counted together with the given ones, if any.",
	.init_failure_line = "Error!  PAPI_library_init",
	.print_bad_option = print_bad_option,
	.operands = "[EVENT...]",
	.options = {
		{ 'p', "presets", NULL, "print only the presets" },
		{ 'n', "native", NULL, "print only the native events" },
		{ 'c', "component", "N", "print only the component with index N" },
	},
};

static bool is_xml_character(wchar_t c)
{
	return (c >= ' ' && c <= 0xfffd) || (c >= 0x10000 && c <= 0x10ffff) || c == '\t' ||
	       c == '\n' || c == '\r';
}

/*
 * Print the first character of @text, escaped for XML, and return its length in bytes. Invalid
 * UTF-8 and characters that XML forbids become U+FFFD.
 */
static int print_character(const char *text)
{
	static const char *const entities[128] = {
		['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&apos;",
		['<'] = "&lt;",	  ['>'] = "&gt;",
	};
	wchar_t c;
	int length = mbtowc(&c, text, MB_CUR_MAX);

	if (length < 0 || !is_xml_character(c))
		fputs("&#xFFFD;", stdout);
	else if (c < ' ' || c > '~')
		printf("&#x%X;", (unsigned int)c);
	else if (entities[c])
		fputs(entities[c], stdout);
	else
		putchar(c);
	return length < 0 ? 1 : length;
}

static void print_attribute(const char *name, const char *text)
{
	printf(" %s=\"", name);
	while (*text)
		text += print_character(text);
	putchar('"');
}

static void print_hardware(const PAPI_hw_info_t *hw)
{
	fputs("<hardware>\n  <vendor", stdout);
	print_attribute("string", hw->vendor_string);
	printf("/>\n  <vendorCode value=\"%d\"/>\n  <model", hw->vendor);
	print_attribute("string", hw->model_string);
	printf("/>\n  <modelCode value=\"%d\"/>\n", hw->model);
	printf("  <cpuRevision value=\"%f\"/>\n", hw->revision);
	puts("  <cpuID>");
	printf("    <family value=\"%d\"/>\n", hw->cpuid_family);
	printf("    <model value=\"%d\"/>\n", hw->cpuid_model);
	printf("    <stepping value=\"%d\"/>\n", hw->cpuid_stepping);
	puts("  </cpuID>");
	printf("  <cpuMaxMegahertz value=\"%d\"/>\n", hw->cpu_max_mhz);
	printf("  <cpuMinMegahertz value=\"%d\"/>\n", hw->cpu_min_mhz);
	printf("  <threads value=\"%d\"/>\n", hw->threads);
	printf("  <cores value=\"%d\"/>\n", hw->cores);
	printf("  <sockets value=\"%d\"/>\n", hw->sockets);
	printf("  <nodes value=\"%d\"/>\n", hw->nnodes);
	printf("  <cpuPerNode value=\"%d\"/>\n", hw->ncpu);
	printf("  <totalCPUs value=\"%d\"/>\n", hw->totalcpus);
	puts("</hardware>");
}

static void print_event(int set, int index, const PAPI_event_info_t *event)
{
	PAPI_event_info_t qualifier = { 0 };

	printf("    <event index=\"%d\"", index);
	print_attribute("name", event->symbol);
	print_attribute("desc", event->long_descr);
	puts(">");
	while (IS_NATIVE((int)event->event_code) && next_qualifier(&qualifier, event)) {
		if (why_not_addable(set, &qualifier))
			continue;
		fputs("        <modifier", stdout);
		print_attribute("name", qualifier.symbol);
		print_attribute("desc", qualifier.long_descr);
		puts("> </modifier>");
	}
	puts("    </event>");
}

static void print_natives(int set, int component)
{
	PAPI_event_info_t event = { 0 };

	puts("  <eventset type=\"NATIVE\">");
	for (int index = 0; next_native(&event, component); index++)
		if (!why_no_form_addable(set, &event))
			print_event(set, index, &event);
	puts("  </eventset>");
}

static void print_presets(int set, int component)
{
	PAPI_event_info_t event = { 0 };

	puts("  <eventset type=\"PRESET\">");
	for (int index = 0; next_preset(&event); index++)
		if (event.component_index == component && !why_not_addable(set, &event))
			print_event(set, index, &event);
	puts("  </eventset>");
}

static void print_component(int set, int index, bool natives, bool presets)
{
	printf("<component index=\"%d\" type=\"%s\"", index, index ? "Unknown" : "CPU");
	print_attribute("id", PAPI_get_component_info(index)->name);
	puts(">");
	if (natives)
		print_natives(set, index);
	if (presets)
		print_presets(set, index);
	puts("</component>");
}

int main(int argc, char **argv)
{
	int key, set, component = ALL_COMPONENTS;
	bool natives = false, presets = false;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == 'c')
			component = component_argument();
		natives |= key == 'n';
		presets |= key == 'p';
	}

	/* Descriptions are taken as UTF-8, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	init_library();
	set = create_set_reporting(argv + optind, argc - optind, print_refusal);
	puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<eventinfo>");
	print_hardware(hardware_info());
	for (int index = 0; index < PAPI_num_components(); index++)
		if (component == ALL_COMPONENTS || component == index)
			print_component(set, index, natives || !presets, presets || !natives);
	puts("</eventinfo>");
	return EXIT_SUCCESS;
}
