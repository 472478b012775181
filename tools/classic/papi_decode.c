// SPDX-License-Identifier: BSD-3-Clause
/* papi_decode: prints the definitions of the presets as CSV. */
#include "events.h"
#include "text.h"

static const struct tool tool = {
	.summary = "Print the definitions of the presets as CSV.",
	.init_failure_line = "Error with PAPI_library_init!",
	.options = {
		{ 'a', "avail", NULL, "print only the presets that this machine has" },
	},
};

static void print_quoted(const char *text)
{
	putchar(',');
	print_csv_cell(stdout, text, true);
}

static void print_field(const char *text)
{
	putchar(',');
	print_csv_cell(stdout, text, false);
}

static void print_preset(const PAPI_event_info_t *info)
{
	print_csv_cell(stdout, info->symbol, false);
	print_field(info->derived);
	print_field(info->postfix);
	print_quoted(info->short_descr);
	print_quoted(info->long_descr);
	print_quoted(info->note);
	for (unsigned int term = 0; term < info->count; term++)
		print_field(info->name[term]);
	putchar('\n');
}

int main(int argc, char **argv)
{
	PAPI_event_info_t info = { 0 };
	bool only_available = false;

	while (next_option(&tool, argc, argv))
		only_available = true;

	init_library();
	puts("name,derived,postfix,short_descr,long_descr,note,[native,...]\n");
	while (next_preset(&info))
		if (!only_available || !why_not_available(&info))
			print_preset(&info);
	return EXIT_SUCCESS;
}
