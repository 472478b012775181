// SPDX-License-Identifier: BSD-3-Clause
/* papi_avail: lists the presets and user events, and says which of them this machine can count. */
#include "banner.h"
#include "events.h"
#include "text.h"

/* The option for a category has as its key the number of the category's bit in event_type. */
#define CATEGORY(name) LONG_ONLY(PAPI_PRESET_ENUM_##name)

static const struct tool tool = {
	.summary = "List the preset and user-defined events, and which of them this machine has.",
	.init_failure_line = "Error!  PAPI library mismatch!",
	.options = {
		{ 'a', "avail", NULL, "list only the available events" },
		{ 'c', "check", NULL, "list only the events that can really be added to a set" },
		{ 'd', "detail", NULL, "give each event's definition" },
		{ 'e', "event", "NAME", "describe just this event" },
		{ 'w', "why", NULL, "give the reason for each unavailable event" },
		{ CATEGORY(BR), "br", NULL, "only branches; this and the filters below can be combined" },
		{ CATEGORY(CACH), "cache", NULL, "caches" },
		{ CATEGORY(CND), "cnd", NULL, "conditional instructions" },
		{ CATEGORY(FP), "fp", NULL, "floating point" },
		{ CATEGORY(INS), "ins", NULL, "instructions" },
		{ CATEGORY(IDL), "idl", NULL, "stalls and idle units" },
		{ CATEGORY(L1), "l1", NULL, "the level 1 caches" },
		{ CATEGORY(L2), "l2", NULL, "the level 2 caches" },
		{ CATEGORY(L3), "l3", NULL, "the level 3 caches" },
		{ CATEGORY(MEM), "mem", NULL, "memory" },
		{ CATEGORY(MSC), "msc", NULL, "miscellaneous" },
		{ CATEGORY(TLB), "tlb", NULL, "TLBs" },
	},
};

struct listing {
	bool only_available, try_adding, detailed, explain;
	unsigned int categories; /* a mask of event_type bits; 0 lists all events */
	int set;
	int possible, available, derived;
};

static void print_heading(const struct listing *listing, const char *title)
{
	print_rule('=', PAGE_WIDTH);
	printf("  %s\n", title);
	print_rule('=', PAGE_WIDTH);
	if (listing->detailed)
		puts("Symbol       Event Code Count   |Short Description|\n"
		     " |Long Description|\n"
		     " |Developer's Notes|\n"
		     " |Derived|\n"
		     " |PostFix|\n"
		     " Native Code[n]: <hex> |name|");
	else
		printf("    Name        Code    %sDeriv Description (Note)\n",
		       listing->only_available ? "" : "Avail ");
}

static void print_term(const PAPI_event_info_t *info, unsigned int term)
{
	printf(" Native Code[%u]: %#x |%s|\n", term, info->code[term], info->name[term]);
}

static void print_definition(const PAPI_event_info_t *info)
{
	printf("%s\t%#x\t%u\t|%s|\n |%s|\n |%s|\n |%s|\n |%s|\n", info->symbol, info->event_code,
	       info->count, info->short_descr, info->long_descr, info->note, info->derived,
	       info->postfix);
	for (unsigned int term = 0; term < info->count; term++)
		print_term(info, term);
}

static void print_row(const struct listing *listing, const PAPI_event_info_t *info, bool available)
{
	printf("%-12s %#x  ", info->symbol, info->event_code);
	if (!listing->only_available)
		printf("%-6s", available ? "Yes" : "No");
	printf("%-5s%s", is_derived(info) ? "Yes" : "No", info->long_descr);
	if (info->note[0])
		printf(" (%s)", info->note);
	putchar('\n');
}

static void list_event(struct listing *listing, const PAPI_event_info_t *info)
{
	const char *reason;

	if (listing->categories && !(info->event_type & listing->categories))
		return;
	reason = why_not_available(info);
	if (!reason && listing->try_adding) {
		reason = why_not_addable(listing->set, info);
		if (reason)
			warn_text("cannot add %s: %s", info->symbol, reason);
	}

	listing->possible++;
	listing->available += !reason;
	listing->derived += !reason && is_derived(info);
	if (reason && listing->only_available)
		return;
	if (listing->detailed)
		print_definition(info);
	else
		print_row(listing, info, !reason);
	if (reason && listing->explain)
		printf("   \\-> %s\n", reason);
}

static void print_totals(const struct listing *listing)
{
	print_rule('-', PAGE_WIDTH);
	if (listing->only_available)
		printf("Of %d available events, ", listing->available);
	else
		printf("Of %d possible events, %d are available, of which ", listing->possible,
		       listing->available);
	printf("%d %s derived.\n\n", listing->derived, listing->derived == 1 ? "is" : "are");

	if (listing->available)
		return;
	puts("No events detected!  Check papi_component_avail to find out why.");
	if (PAPI_query_event(PAPI_TOT_CYC))
		printf("   \\-> %s\n", PAPIX_last_error());
	putchar('\n');
}

/* There are none unless the cuda component works. */
static void list_gpu_presets(struct listing *listing)
{
	int code = PAPI_PRESET_MASK;
	PAPI_event_info_t info;

	if (PAPI_enum_event(&code, PAPI_PRESET_ENUM_FIRST_COMP))
		return;
	putchar('\n');
	print_heading(listing, "PAPI Component Preset Events");
	do {
		if (!PAPI_get_event_info(code, &info))
			list_event(listing, &info);
	} while (!PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
}

static void list_events(struct listing *listing)
{
	PAPI_event_info_t preset = { 0 }, user = { 0 };

	listing->set = create_set(NULL, 0);
	print_heading(listing, "PAPI Preset Events");
	while (next_preset(&preset))
		list_event(listing, &preset);
	list_gpu_presets(listing);

	/* User events belong to no category. */
	if (!listing->categories && next_user_event(&user)) {
		putchar('\n');
		print_heading(listing, "User Defined Events");
		do {
			list_event(listing, &user);
		} while (next_user_event(&user));
	}
	print_totals(listing);
}

static void describe_native(const PAPI_event_info_t *event)
{
	PAPI_event_info_t qualifier = { 0 };

	printf("Number of Register Values:    %u\n", event->count);
	printf("Description:                 |%s|\n", event->long_descr);
	if (strchr(event->symbol, ':') || !next_qualifier(&qualifier, event))
		return;
	puts("\nUnit Masks:");
	do {
		printf(" Mask Info:                  |%s|%s|\n", qualifier_name(&qualifier, event),
		       qualifier_description(&qualifier));
	} while (next_qualifier(&qualifier, event));
}

static void describe_defined(const PAPI_event_info_t *event)
{
	PAPI_event_info_t native;
	const char *reason;

	printf("Number of Native Events:      %u\n", event->count);
	printf("Short Description:           |%s|\n", event->short_descr);
	printf("Long Description:            |%s|\n", event->long_descr);
	printf("Developer's Notes:           |%s|\n", event->note);
	printf("Derived Type:                |%s|\n", event->derived);
	printf("Postfix Processing String:   |%s|\n", event->postfix);
	for (unsigned int term = 0; term < event->count; term++) {
		print_term(event, term);
		if (PAPI_get_event_info((int)event->code[term], &native))
			continue;
		printf(" Number of Register Values: %u\n", native.count);
		printf(" Native Event Description: |%s|\n\n", native.long_descr);
	}

	reason = why_not_addable(create_set(NULL, 0), event);
	if (reason)
		printf("\n%s event %s is NOT available on this architecture!\n   \\-> %s\n\n",
		       IS_PRESET((int)event->event_code) ? "PRESET" : "User", event->symbol,
		       reason);
}

static void describe_event(const char *name)
{
	PAPI_event_info_t info;

	print_sorry_if_unknown(name, " ");
	look_up_event(name, &info);
	printf("Event name:                   %s\n", info.symbol);
	printf("Event Code:                   %#x\n", info.event_code);
	if (IS_NATIVE((int)info.event_code))
		describe_native(&info);
	else
		describe_defined(&info);
}

int main(int argc, char **argv)
{
	struct listing listing = { 0 };
	const char *name = NULL;
	int key;

	while ((key = next_option(&tool, argc, argv))) {
		if (key == 'a')
			listing.only_available = true;
		else if (key == 'c')
			listing.only_available = listing.try_adding = true;
		else if (key == 'd')
			listing.detailed = true;
		else if (key == 'e')
			name = optarg;
		else if (key == 'w')
			listing.explain = true;
		else
			listing.categories |= 1u << LONG_ONLY_NUMBER(key);
	}

	init_library();
	print_banner("Available PAPI preset and user defined events plus hardware information.");
	if (name)
		describe_event(name);
	else
		list_events(&listing);
	return EXIT_SUCCESS;
}
