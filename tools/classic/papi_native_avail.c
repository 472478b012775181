// SPDX-License-Identifier: BSD-3-Clause
/* papi_native_avail: lists the native events of every component, with their qualifiers. */
#include <dlfcn.h>
#include <limits.h>
#include <sde_lib.h>

#include "banner.h"
#include "events.h"

#define DESCRIPTION_WIDTH 66

enum {
	NO_QUALIFIERS = LONG_ONLY(0),
	NO_GROUPS,
	SDE_LIBRARY,
	ITANIUM_ONLY
};

/* Print upstream PAPI's line for a bad option, because scripts parse it. */
static void print_bad_option(const char *option, bool lacks_argument)
{
	if (lacks_argument)
		printf("Invalid argument for %s\n", strcmp(option, "--sde") ? option : "-sde");
	else
		printf("%s is not supported\n", option);
}

static const struct tool tool = {
	.summary = "List the native events of every component.",
	.init_failure_line = "Error! PAPI_library_init",
	.print_bad_option = print_bad_option,
	.options = {
		{ 'c', "check", NULL, "try to add each event; mark and explain the failures" },
		{ 'e', "event", "NAME", "describe just this event" },
		{ 'i', "include", "TEXT", "list only the events with TEXT in their names" },
		{ 'x', "exclude", "TEXT", "leave out the events with TEXT in their names" },
		{ NO_QUALIFIERS, "noqual", NULL, "leave out unit masks and modifiers" },
		{ SDE_LIBRARY, "sde", "FILE", "load library FILE and list its sde events too; also -sde" },
		{ NO_GROUPS, "nogroups", NULL, "ignored: no supported processor has event groups" },
		{ ITANIUM_ONLY, "darr", NULL, "this and the next four select Itanium events, so list none" },
		{ ITANIUM_ONLY, "dear", NULL, "" },
		{ ITANIUM_ONLY, "iarr", NULL, "" },
		{ ITANIUM_ONLY, "iear", NULL, "" },
		{ ITANIUM_ONLY, "opcm", NULL, "" },
	},
};

struct listing {
	bool try_adding, no_qualifiers, itanium_only;
	const char *include, *exclude;
	int set;
	int total;
};

/*
 * Print @text inside the box. Lines break at the margin, even within a word, so that a script can
 * restore the text by joining them.
 */
static void print_description(const char *text)
{
	while (*text) {
		int length = (int)strcspn(text, "\n");

		if (length > DESCRIPTION_WIDTH)
			length = DESCRIPTION_WIDTH;
		/*
		 * Do not break inside a UTF-8 character, which has at most three continuation
		 * bytes.
		 */
		while (length > DESCRIPTION_WIDTH - 3 && (text[length] & 0xc0) == 0x80)
			length--;
		printf("|            %-*.*s|\n", DESCRIPTION_WIDTH, length, text);
		text += length + (text[length] == '\n');
	}
}

static void print_box(const struct listing *listing, const PAPI_event_info_t *event)
{
	const char *reason = listing->try_adding ? why_no_form_addable(listing->set, event) : NULL;
	PAPI_event_info_t qualifier = { 0 };

	printf("| %-73s%4s|\n", event->symbol, reason ? "<NA>" : "");
	print_description(event->long_descr);
	if (reason) {
		print_description("Not available:");
		print_description(reason);
	}
	if (event->units[0])
		printf("|     Units: %-66s|\n", event->units);
	while (!listing->no_qualifiers && next_qualifier(&qualifier, event)) {
		printf("|     %-73s|\n", qualifier_name(&qualifier, event));
		print_description(qualifier_description(&qualifier));
	}
	print_rule('-', PAGE_WIDTH);
}

static bool is_wanted(const struct listing *listing, const char *name)
{
	if (listing->itanium_only || (listing->include && !strstr(name, listing->include)))
		return false;
	return !listing->exclude || !strstr(name, listing->exclude);
}

static void list_component(struct listing *listing, int index)
{
	const PAPI_component_info_t *component = component_to_list(index);
	PAPI_event_info_t event = { 0 };

	if (!is_usable(component))
		return;
	print_rule('=', PAGE_WIDTH - 1);
	printf(" Native Events in Component: %s\n", component->name);
	print_rule('=', PAGE_WIDTH - 1);
	while (next_native(&event, index)) {
		if (!is_wanted(listing, event.symbol))
			continue;
		print_box(listing, &event);
		listing->total++;
	}
}

static void list_events(struct listing *listing)
{
	listing->set = create_set(NULL, 0);
	for (int index = 0; index < PAPI_num_components(); index++)
		list_component(listing, index);
	printf("\nTotal events reported: %d\n", listing->total);
	if (!listing->total && !listing->include && !listing->exclude && !listing->itanium_only)
		puts("\nNo events detected!  Check papi_component_avail to find out why.\n");
}

/* Past the "component:::" and "pmu::" prefixes, a colon starts a qualifier. */
static bool has_qualifier(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon && colon > name && colon[-1] != ':';
}

static void describe_event(const char *name)
{
	PAPI_event_info_t event, qualifier = { 0 };
	const char *reason;

	print_sorry_if_unknown(name, "");
	look_up_event(name, &event);
	printf("Event name:     %s\n", event.symbol);
	printf("Description:    %s\n", event.long_descr);
	if (event.units[0])
		printf("Units:          %s\n", event.units);
	reason = why_not_addable(create_set(NULL, 0), &event);
	if (reason)
		printf("Not available:  %s\n", reason);

	if (!IS_NATIVE((int)event.event_code) || has_qualifier(name) ||
	    !next_qualifier(&qualifier, &event))
		return;
	puts("\nQualifiers:         Name -- Description");
	do {
		printf("      Info:   %10s -- %s\n", qualifier_name(&qualifier, &event),
		       qualifier_description(&qualifier));
	} while (next_qualifier(&qualifier, &event));
}

static void load_sde_library(const char *file)
{
	static papi_sde_fptr_struct_t table;
	__typeof__(papi_sde_hook_list_events) *hook;
	char path[PATH_MAX];
	void *library;

	/* dlopen() does not look in the working directory for a name without a slash. */
	library = dlopen(realpath(file, path) ?: file, RTLD_NOW);
	if (!library) {
		fprintf(stderr, "Error!  Unable to read file '%s'.\n", file);
		errx(EXIT_FAILURE, "cannot load the library: %s", dlerror());
	}
	hook = dlsym(library, "papi_sde_hook_list_events");
	if (!hook)
		errx(EXIT_FAILURE, "%s does not define papi_sde_hook_list_events", file);
	POPULATE_SDE_FPTR_STRUCT(table);
	hook(&table);
}

/*
 * Upstream PAPI spells the option "-sde". Rewrite that as "--sde" for getopt_long(), except where
 * it is the argument of -i or -x.
 */
static void respell_sde_option(char **argv)
{
	for (; *argv; argv++) {
		if (!strcmp(*argv, "-sde"))
			*argv = "--sde";
		else if (argv[1] && (!strcmp(*argv, "-i") || !strcmp(*argv, "-x")))
			argv++;
	}
}

int main(int argc, char **argv)
{
	struct listing listing = { 0 };
	const char *name = NULL;
	int key;

	respell_sde_option(argv);
	while ((key = next_option(&tool, argc, argv))) {
		if (key == 'c')
			listing.try_adding = true;
		else if (key == 'e')
			name = optarg;
		else if (key == 'i')
			listing.include = optarg;
		else if (key == 'x')
			listing.exclude = optarg;
		else if (key == NO_QUALIFIERS)
			listing.no_qualifiers = true;
		else if (key == SDE_LIBRARY)
			load_sde_library(optarg);
		else if (key == ITANIUM_ONLY)
			listing.itanium_only = true;
	}

	init_library();
	print_banner("Available native events and hardware information.");
	if (name)
		describe_event(name);
	else
		list_events(&listing);
	return EXIT_SUCCESS;
}
