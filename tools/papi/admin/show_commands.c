// SPDX-License-Identifier: BSD-3-Clause
/* The commands that show the module's state: papi grants and papi kernel. */
#include "command.h"
#include "document.h"
#include "listing.h"
#include "names.h"
#include "table.h"

static json_t *describe_grant(const struct attributes *attributes)
{
	const struct nlattr *user = attributes->of[PAPI_A_UID], *group = attributes->of[PAPI_A_GID];
	uint32_t id = attribute_u32(group ?: user);
	const char *rights =
		names_of_bits(attribute_u32(attributes->of[PAPI_A_RIGHTS]), right_names, "none");

	if (!user && !group)
		return json_pack("{ss sn sn ss}", "kind", "default", "name", "id", "rights",
				 rights);
	return json_pack("{ss so sI ss}", "kind", group ? "group" : "user", "name",
			 json_text(name_of_id(group, id)), "id", (json_int_t)id, "rights", rights);
}

static void print_grants(json_t *document)
{
	static const struct column columns[] = {
		{ "kind", "KIND", COLUMN_TEXT },
		{ "name", "NAME", COLUMN_TEXT },
		{ "rights", "RIGHTS", COLUMN_TEXT },
		{ 0 },
	};

	print_table(stdout, columns, json_object_get(document, "grants"));
}

static int list_grants(const struct command *command, int argc, char **argv)
{
	static const struct listing listing = {
		.request = PAPI_CMD_GET_GRANTS,
		.key = "grants",
		.describe = describe_grant,
		.print = print_grants,
	};

	return run_listing(&listing, command, argc, argv);
}

static json_t *describe_total(const struct counter_attributes *counter)
{
	return json_pack("{so sI}", "name", json_text(counter->name), "total",
			 (json_int_t)counter->total);
}

static json_t *describe_region(const struct attributes *attributes)
{
	const struct nlattr *const *of = attributes->of;

	return json_pack("{so sI sI so}", "name", json_text(attribute_string(of[PAPI_A_NAME])),
			 "calls", (json_int_t)attribute_u64(of[PAPI_A_CALLS]), "dropped",
			 (json_int_t)attribute_u64(of[PAPI_A_DROPPED]), "totals",
			 counters_of(attributes, describe_total));
}

static void condense_region(json_t *region)
{
	json_t *totals = json_object_get(region, "totals");

	for (size_t i = 0; i < json_array_size(totals); i++) {
		const json_t *total = json_array_get(totals, i);

		json_array_set_new(totals, i,
				   json_sprintf("%s=%lld", text_in(total, "name"),
						integer_in(total, "total")));
	}
}

static void print_regions(json_t *document)
{
	static const struct column columns[] = {
		{ "name", "REGION", COLUMN_TEXT },
		{ "calls", "CALLS", COLUMN_NUMBER },
		{ "dropped", "DROPPED", COLUMN_NUMBER },
		{ "totals", "TOTALS", COLUMN_TEXT },
		{ 0 },
	};
	json_t *regions = json_object_get(document, "regions"), *region;
	size_t i;

	json_array_foreach(regions, i, region)
		condense_region(region);
	print_table(stdout, columns, regions);
}

static int list_regions(const struct command *command, int argc, char **argv)
{
	static const struct listing listing = {
		.request = PAPI_CMD_GET_REGIONS,
		.key = "regions",
		.describe = describe_region,
		.print = print_regions,
	};

	return run_listing(&listing, command, argc, argv);
}

/* clang-format off */
const struct command grants_command = {
	.run = list_grants,
	.tool = {
		.subcommand = "grants",
		.summary = "List the default rights and the grants.",
		.options = { JSON_OPTION },
		.details = "An ordinary user sees only the grants that apply to that user.\n",
	},
};

const struct command kernel_command = {
	.run = list_regions,
	.tool = {
		.subcommand = "kernel",
		.summary = "Print the totals of the regions that kernel modules count.",
		.options = { JSON_OPTION },
		.details = "This command needs the kernel right. DROPPED counts the passes through a region\n"
			   "that could not be measured; CALLS and TOTALS leave those passes out.\n",
	},
};
/* clang-format on */
