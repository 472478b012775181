// SPDX-License-Identifier: BSD-3-Clause
/*
 * Encode every name that the library lists for the PMU in LIBPFM_FORCE_PMU, and compare it with the
 * vendor's list. Prints each difference, and fails if there is one.
 * Usage: compare LIST_FOLDER LIST SPELLINGS LEAST_MATCHED
 */
#include <ctype.h>
#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../presets/vendor_list.h"
#include "base/error.h"
#include "components/cpu/names.h"

#define MAX_NAME 256
#define MAX_SPELLINGS 256
#define COUNTER_MASK 0xff000000ULL
#define FIRST_METRIC 0x8000
/* The edge, enable, invert and threshold fields of an uncore counter. */
#define CONTROL_BITS 0xffff0000ULL
#define UPI_MATCHES_OPCODE (1ULL << 32)

/* A line of the file "spellings". */
static struct spelling {
	char ours[MAX_NAME], vendors[MAX_NAME];
} spellings[MAX_SPELLINGS];
static int nr_spellings;

static const char *pmu;
static bool is_x86, is_uncore;
static struct vendor_list list;
static int nr_matched, nr_matched_by_event, nr_unlisted, nr_wrong;

static void read_spellings(const char *path)
{
	FILE *file = fopen(path, "r");
	char line[3 * MAX_NAME], pattern[MAX_NAME];

	if (!file)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		struct spelling *spelling = &spellings[nr_spellings];

		if (*line == '#' || *line == '\n')
			continue;
		if (nr_spellings == MAX_SPELLINGS || sscanf(line, "%255s %255s %255s", pattern,
							    spelling->ours, spelling->vendors) != 3)
			errx(2, "%s: cannot take %s", path, line);
		nr_spellings += !fnmatch(pattern, pmu, FNM_EXTMATCH);
	}
	fclose(file);
}

/* The vendor's spelling of a whole name, or of an event without its unit mask. */
static const char *respell(const char *ours)
{
	static char with_prefix[2 * MAX_NAME];

	for (const struct spelling *s = spellings; s < spellings + nr_spellings; s++) {
		size_t length = strcspn(s->ours, "*");

		if (!strcmp(s->ours, ours) && isalpha((unsigned char)*s->vendors))
			return s->vendors;
		if (s->ours[length] && !strncmp(s->ours, ours, length)) {
			sprintf(with_prefix, "%.*s%s", (int)strcspn(s->vendors, "*"), s->vendors,
				ours + length);
			return with_prefix;
		}
	}
	return ours;
}

static bool is_exempt(const char *name)
{
	for (int i = 0; i < nr_spellings; i++) {
		if (!strcmp(spellings[i].ours, name) && !strcmp(spellings[i].vendors, "-"))
			return true;
	}
	return false;
}

static int fold(char c)
{
	return c == ':' || c == '.' ? '_' : toupper((unsigned char)c);
}

static const struct listed_event *find_listed(const char *name)
{
	for (int i = 0; i < list.count; i++) {
		const char *ours = name, *theirs = list.events[i].name;

		/* Fujitsu's list has an underscore before each name that starts with a digit. */
		theirs += *theirs == '_';
		while (*ours && fold(*ours) == fold(*theirs))
			ours++, theirs++;
		if (!*ours && !*theirs)
			return &list.events[i];
	}
	return NULL;
}

/* Intel's lists give the fixed counters made-up codes, which equal these architectural events. */
static uint64_t without_pseudo_code(uint64_t config)
{
	if (!is_x86 || is_uncore)
		return config;
	return config == 0x0100 ? 0x00c0 : config == 0x0200 ? 0x003c : config;
}

static void expect(const char *name, const struct cpu_part *part, const struct listed_event *listed)
{
	uint64_t config = without_pseudo_code(part->config[0]);

	/* Linux's lists have lost the upper bits of the unit masks whose lower bits are all 0. */
	if (is_uncore && !(listed->config & ~0xffULL))
		config = (uint32_t)config;
	/* They also leave the uncore's filter registers to the user. */
	if ((config == without_pseudo_code(listed->config) || config == listed->other_config) &&
	    (is_uncore || part->config[1] == listed->config1))
		return;
	printf("%s is %#" PRIx64 " with %#" PRIx64 ", but %s is %#" PRIx64 " with %#" PRIx64 "\n",
	       name, part->config[0], part->config[1], listed->name, listed->config,
	       listed->config1);
	nr_wrong++;
}

static bool encode(const char *name, struct cpu_event *event)
{
	return papi_cpu_parse(name, event) == PAPI_OK && event->nr_parts;
}

/* A correction must hold however the name is typed, and must keep the user's modifiers. */
static void check_variants(const char *name, const struct listed_event *listed)
{
	struct listed_event modified = *listed;
	char variant[2 * MAX_NAME];
	struct cpu_event event;
	int length = sprintf(variant, "%s::", pmu);

	for (const char *c = name; *c; c++)
		variant[length++] = *c == ':' ? '.' : (char)tolower((unsigned char)*c);
	strcpy(variant + length, ":u");
	if (!encode(variant, &event))
		errx(1, "%s: %s", variant, papi_last_message());
	expect(variant, event.parts, listed);

	modified.config = (listed->config & ~COUNTER_MASK) | 7 << 24;
	modified.other_config = (listed->other_config & ~COUNTER_MASK) | 7 << 24;
	sprintf(variant, "%s:c=7", name);
	if (is_x86 && !is_uncore && (listed->config & X86_EVENT_SELECT) && encode(variant, &event))
		expect(variant, event.parts, &modified);
}

/* For a unit mask that the vendor lacks or spells differently, compare only the event select. */
static void check_event_select(const char *name, const char *stem, uint64_t config)
{
	uint64_t mask = is_uncore ? 0xff : X86_EVENT_SELECT, select = config & mask;
	bool has_stem = false, agrees = false, has_config = false;
	size_t length = strlen(stem);

	for (const struct listed_event *e = list.events; e < list.events + list.count; e++) {
		has_config |= e->config == config;
		if (strncasecmp(e->name, stem, length) != 0 ||
		    (e->name[length] && e->name[length] != '.'))
			continue;
		has_stem = true;
		agrees |= select == (e->config & mask) || select == (e->other_config & mask);
	}
	*(has_stem ? &nr_matched_by_event : &nr_unlisted) += 1;
	/* Event select 0 is no event. It serves only the fixed counters and the topdown metrics. */
	if ((has_stem && !agrees) || (is_x86 && !select && !has_config && config < FIRST_METRIC)) {
		printf("%s is %#" PRIx64 ", which is no event of %s\n", name, config, stem);
		nr_wrong++;
	}
}

/* What holds for all uncore names, also for those that the vendor's list lacks. */
static void check_uncore_fields(const char *name, const struct cpu_part *part)
{
	const char *fault = NULL;

	if (strstr(name, "FREERUN"))
		fault = "belongs to another PMU";
	else if (part->config[0] & CONTROL_BITS && !find_listed(name))
		fault = "has a unit mask that runs into other fields";
	else if (strstr(pmu, "_upi") && part->config[1])
		fault = "needs a filter register that the PMU lacks";
	else if (strstr(name, "HDR_MATCH:") && strstr(name, "_OPC") &&
		 !(part->config[0] & UPI_MATCHES_OPCODE))
		fault = "does not match the opcode";
	if (fault)
		printf("%s is %#" PRIx64 ", but %s\n", name, part->config[0], fault);
	nr_wrong += !!fault;
}

static int check_name(void *context __attribute__((unused)), const char *name)
{
	const char *unit_mask = name + papi_cpu_stem_length(name);
	const struct listed_event *listed;
	char stem[MAX_NAME], respelled[2 * MAX_NAME];
	struct cpu_event event;

	if (strchr(name, '=') || is_exempt(name) || !encode(name, &event))
		return PAPI_OK;
	if (is_uncore)
		check_uncore_fields(name, event.parts);
	snprintf(stem, sizeof(stem), "%.*s", (int)(unit_mask - name), name);
	snprintf(respelled, sizeof(respelled), "%s%s", respell(stem), unit_mask);
	/* Intel keeps some old uncore names as deprecated aliases of other events. */
	listed = is_uncore ? find_listed(respell(name)) : NULL;
	listed = listed				    ?:
			 find_listed(name)	    ?:
			 find_listed(respell(name)) ?:
						      find_listed(respelled);
	if (!listed) {
		check_event_select(name, respell(stem), event.parts->config[0]);
		return PAPI_OK;
	}
	nr_matched++;
	expect(name, event.parts, listed);
	check_variants(name, listed);
	return PAPI_OK;
}

static int check_event(void *context, const char *name)
{
	const char *prefix_end = strstr(name, "::");
	struct cpu_event event;

	name = prefix_end ? prefix_end + 2 : name;
	if (papi_cpu_parse(name, &event)) {
		/* Some uncore events are refused, or need a modifier. Their unit masks may work. */
		event.pfm_index = is_uncore ? pfm_find_event(name) : -1;
		if (event.pfm_index < 0)
			errx(1, "%s is listed, but: %s", name, papi_last_message());
	}
	check_name(context, name);
	return papi_cpu_pfm_list_qualifiers(name, event.pfm_index, check_name, context);
}

/* A whole name must exist, or with "!" be refused. Names with several unit masks are not listed. */
static void check_spelling(const struct spelling *spelling)
{
	const char *colon = strchr(spelling->ours, ':');
	bool exists = colon && encode(spelling->ours, &(struct cpu_event){ 0 });

	if (!colon || *spelling->vendors == '-')
		return;
	if (*spelling->vendors == '!' ? exists : !exists || !find_listed(spelling->vendors)) {
		printf("%s is %s, but should be %s\n", spelling->ours,
		       exists ? "accepted" : "refused", spelling->vendors);
		nr_wrong++;
	} else if (strchr(colon + 1, ':')) {
		check_name(NULL, spelling->ours);
	}
}

int main(int argc, char **argv)
{
	pmu = getenv("LIBPFM_FORCE_PMU");
	if (argc != 5 || !pmu)
		errx(2,
		     "usage: LIBPFM_FORCE_PMU=PMU compare LIST_FOLDER LIST SPELLINGS LEAST_MATCHED");
	is_x86 = strncmp(pmu, "arm", 3) != 0;
	is_uncore = strstr(argv[2], "-uncore");
	list = read_vendor_list(argv[1], argv[2], is_x86);
	read_spellings(argv[3]);

	papi_cpu_pfm_list(is_uncore ? KIND_UNCORE : KIND_CORE, check_event, NULL);
	for (int i = 0; i < nr_spellings; i++)
		check_spelling(&spellings[i]);
	printf("# %s: %d names compared whole, %d by their event select, %d not in the list\n", pmu,
	       nr_matched, nr_matched_by_event, nr_unlisted);
	return nr_wrong || nr_matched < atoi(argv[4]);
}
