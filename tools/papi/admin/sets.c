// SPDX-License-Identifier: BSD-3-Clause
/* papi sets: the module's counter sets, and how much of their limits the users have taken. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <papi_ext.h>
#include <stdlib.h>

#include "command.h"
#include "document.h"
#include "listing.h"
#include "names.h"
#include "table.h"

static const char *const state_names[] = { "stopped", "running", "revoked", "parked" };
static const char *const flag_names[] = { "cpu-wide",  "multiplex",  "inherit",
					  "from-exec", "background", NULL };

/* The names that have been found, by encoding. A search is slow, and ranks count the same events. */
static json_t *known_names;

static json_t *describe_encoding(const struct counter_attributes *counter)
{
	static const char *const type_names[] = {
		[PERF_TYPE_HARDWARE] = "hardware",
		[PERF_TYPE_SOFTWARE] = "software",
		[PERF_TYPE_HW_CACHE] = "cache",
		[PERF_TYPE_RAW] = "raw",
	};

	if (counter->type < ARRAY_SIZE(type_names) && type_names[counter->type])
		return json_sprintf("%s:0x%" PRIx64, type_names[counter->type], counter->config);
	return json_sprintf("pmu%" PRIu32 ":0x%" PRIx64, counter->type, counter->config);
}

/* The event's name, or its encoding if it has none. */
static json_t *search_name(const struct counter_attributes *counter)
{
	char name[PAPI_HUGE_STR_LEN];

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
	    PAPIX_name_encoding(counter->type, counter->config, counter->config1, name,
				sizeof(name)))
		return describe_encoding(counter);
	return json_text(name);
}

static json_t *name_event(const struct counter_attributes *counter)
{
	char key[64];

	snprintf(key, sizeof(key), "%" PRIx32 " %" PRIx64 " %" PRIx64, counter->type,
		 counter->config, counter->config1);
	if (!json_object_get(known_names, key))
		json_object_set_new(known_names, key, search_name(counter));
	return json_incref(json_object_get(known_names, key));
}

static json_t *json_u32(const struct nlattr *attribute)
{
	return json_integer(attribute_u32(attribute));
}

static json_t *json_bits(const struct nlattr *attribute, const char *const *names, const char *none)
{
	return json_text(names_of_bits(attribute_u32(attribute), names, none));
}

static json_t *describe_account(const struct attributes *attributes)
{
	const char *user = name_of_id(false, attribute_u32(attributes->of[PAPI_A_PAYER]));

	return json_pack("{so so}", "user", json_text(user), "limits", quotas_of(attributes));
}

static json_t *describe_set(const struct attributes *attributes)
{
	const struct nlattr *const *of = attributes->of, *user = of[PAPI_A_UID];
	uint32_t state = attribute_u32(of[PAPI_A_SET_STATE]);
	json_t *set = json_object();

	json_object_set_new(set, "id", json_u32(of[PAPI_A_SET_ID]));
	json_object_set_new(set, "user",
			    json_text(user ? name_of_id(false, attribute_u32(user)) : "(kernel)"));
	json_object_set_new(set, "pid", json_u32(of[PAPI_A_PID]));
	json_object_set_new(set, "command", json_text(attribute_string(of[PAPI_A_NAME])));
	json_object_set_new(set, "target",
			    json_sprintf("%s:%" PRIu32, of[PAPI_A_CPU] ? "cpu" : "tid",
					 attribute_u32(of[PAPI_A_CPU] ?: of[PAPI_A_TID])));
	json_object_set_new(set, "state",
			    json_text(state < ARRAY_SIZE(state_names) ? state_names[state] : "?"));
	json_object_set_new(set, "mode", json_bits(of[PAPI_A_SET_FLAGS], flag_names, "exact"));
	json_object_set_new(set, "rights", json_bits(of[PAPI_A_RIGHTS], right_names, NULL));
	json_object_set_new(set, "nr_counters", json_u32(of[PAPI_A_NR_COUNTERS]));
	json_object_set_new(set, "counters", counters_of(attributes, describe_encoding));
	json_object_set_new(set, "events", counters_of(attributes, name_event));
	if (of[PAPI_A_PAYER])
		json_object_set_new(set, "account", describe_account(attributes));
	return set;
}

/* Each set comes with its user's account. Move those to "users", one for each user. */
static void separate_accounts(json_t *document)
{
	json_t *sets = json_object_get(document, "sets");
	json_t *accounts = json_array(), *seen = json_object(), *set;
	size_t i;

	json_array_foreach(sets, i, set) {
		json_t *account = json_object_get(set, "account");

		if (account && !json_object_get(seen, text_in(account, "user"))) {
			json_object_set(seen, text_in(account, "user"), account);
			json_array_append(accounts, account);
		}
		json_object_del(set, "account");
	}
	json_decref(seen);
	json_object_set_new(document, "users", accounts);
}

static void print_sets(json_t *sets)
{
	static const struct column columns[] = {
		{ "id", "ID", COLUMN_TEXT },	       { "user", "USER", COLUMN_TEXT },
		{ "pid", "PID", COLUMN_TEXT },	       { "command", "COMMAND", COLUMN_TEXT },
		{ "target", "TARGET", COLUMN_TEXT },   { "state", "STATE", COLUMN_TEXT },
		{ "mode", "MODE", COLUMN_TEXT },       { "rights", "RIGHTS", COLUMN_TEXT },
		{ "events", "COUNTERS", COLUMN_TEXT }, { 0 },
	};
	json_t *set;
	size_t i;

	json_array_foreach(sets, i, set)
		json_array_insert(json_object_get(set, "events"), 0,
				  json_object_get(set, "nr_counters"));
	print_table(stdout, columns, sets);
}

static json_t *format_share(const json_t *quota)
{
	long long used = integer_in(quota, "used"), limit = integer_in(quota, "limit");

	if (!limit)
		return json_sprintf("%lld of 0", used);
	return json_sprintf("%lld of %lld (%lld%%)", used, limit, 100 * used / limit);
}

static void print_accounts(json_t *accounts)
{
	static const struct column columns[] = {
		{ "user", "USER", COLUMN_TEXT },
		{ "sets", "SETS", COLUMN_NUMBER },
		{ "counters", "COUNTERS", COLUMN_NUMBER },
		{ "inherited", "INHERITED COUNTERS", COLUMN_NUMBER },
		{ "kib", "KIB OF BUFFERS", COLUMN_NUMBER },
		{ 0 },
	};
	json_t *account, *quota;
	const char *name;
	size_t i;

	if (!json_array_size(accounts))
		return;
	json_array_foreach(accounts, i, account) {
		json_object_foreach(json_object_get(account, "limits"), name, quota)
			json_object_set_new(account, name, format_share(quota));
	}
	putchar('\n');
	print_table(stdout, columns, accounts);
}

static void print_sets_and_accounts(json_t *document)
{
	print_sets(json_object_get(document, "sets"));
	print_accounts(json_object_get(document, "users"));
}

static int list_sets(const struct command *command, int argc, char **argv)
{
	static const struct listing listing = {
		.request = PAPI_CMD_GET_SETS,
		.key = "sets",
		.describe = describe_set,
		.complete = separate_accounts,
		.print = print_sets_and_accounts,
	};
	int status;

	known_names = json_object();
	status = run_listing(&listing, command, argc, argv);
	json_decref(known_names);
	return status;
}

/* clang-format off */
const struct command sets_command = {
	.run = list_sets,
	.tool = {
		.subcommand = "sets",
		.summary = "List who holds which counters, and each user's share of the limits.",
		.options = { JSON_OPTION },
		.details = "An ordinary user sees only that user's sets. A parked set has been stopped\n"
			   "by its program, and keeps its counters for some milliseconds more.\n",
	},
};
/* clang-format on */
