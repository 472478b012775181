// SPDX-License-Identifier: BSD-3-Clause
/* papi_event_chooser: lists the events that fit into one event set with the given events. */
#include "banner.h"
#include "events.h"

#define RULE_WIDTH 73

static const struct tool tool = {
	.summary =
		"List the native or preset events that can be counted along with the given ones.",
	.init_failure_line = "Error! PAPI_library_init",
	.operands = "NATIVE|PRESET [EVENT...]",
};

static int list_presets(int set)
{
	PAPI_event_info_t info = { 0 };
	int total = 0;

	puts("    Name        Code    Deriv Description (Note)");
	while (next_preset(&info)) {
		if (why_not_addable(set, &info))
			continue;
		printf("%-12s %#x  %-5s%s", info.symbol, info.event_code,
		       is_derived(&info) ? "Yes" : "No", info.long_descr);
		if (info.note[0])
			printf(" (%s)", info.note);
		putchar('\n');
		total++;
	}
	return total;
}

static void print_native(const PAPI_event_info_t *event)
{
	PAPI_event_info_t qualifier = { 0 };

	printf("%s\t%#x\n |%s|\n", event->symbol, event->event_code, event->long_descr);
	while (next_qualifier(&qualifier, event))
		printf("    %#-10x%s  |%s|\n", qualifier.event_code,
		       qualifier_name(&qualifier, event), qualifier_description(&qualifier));
	print_rule('-', RULE_WIDTH);
}

static int list_natives(int set)
{
	int component = PAPI_num_events(set) ? PAPI_get_eventset_component(set) : 0;
	PAPI_event_info_t event = { 0 };
	int total = 0;

	while (next_native(&event, component)) {
		if (why_no_form_addable(set, &event))
			continue;
		print_native(&event);
		total++;
	}
	return total;
}

/* These are upstream PAPI's lines. Scripts take the second and the last word from them. */
static void print_refusal(const char *name, bool is_known, int error)
{
	if (is_known)
		fprintf(stderr, "Event %s can't be counted with others %d\n", name, error);
	else
		fprintf(stderr, "Event %s can't be found\n", name);
}

int main(int argc, char **argv)
{
	const char *class;
	int set, total;

	next_option(&tool, argc, argv);
	class = optind < argc ? argv[optind++] : "";
	if (strcmp(class, "NATIVE") != 0 && strcmp(class, "PRESET") != 0) {
		fputs("Usage: papi_event_chooser NATIVE|PRESET evt1 evt2 ... \n", stderr);
		usage_error("the first argument must be NATIVE or PRESET");
	}

	init_library();
	set = create_set_reporting(argv + optind, argc - optind, print_refusal);
	print_banner("Event Chooser: Available events which can be added with given events.");
	total = strcmp(class, "NATIVE") == 0 ? list_natives(set) : list_presets(set);
	print_rule('-', RULE_WIDTH);
	printf("Total events reported: %d\n", total);
	return EXIT_SUCCESS;
}
