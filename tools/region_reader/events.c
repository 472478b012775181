// SPDX-License-Identifier: BSD-3-Clause
/*
 * The events of a report: their definitions, and their names as the keys of a region's entry. A
 * name may be anything, also "cycles" or a text with quotes, and must not spoil the report.
 */
#include "document.h"
#include "reader.h"
#include "tool.h"

/*
 * Upstream PAPI writes the names of regions and events without escaping them, so a JSON parser
 * would misread a name such as "C:\new". In upstream's fixed layout, these strings show where a
 * name starts and ends. A file that another program has rewritten has escaped names and a different
 * layout, so it does not match, and is parsed as ordinary JSON.
 */
#define NAME_OPENING "\n          \"name\":\""
#define NAME_CLOSING "\",\n          \"parent_region_id\":\""
#define MEMBER_OPENING "\n          \""
#define DEFINITIONS_OPENING "{\n"
#define DEFINITION_OPENING "\n    \""
#define KEY_CLOSING "\":"

/* What is added to the name of an event that is named like one of a region's own members. */
#define CLASH_SUFFIX " (event)"

static bool is_own_report(const struct rank *rank)
{
	return json_object_get(rank->header, "kpapi");
}

static bool is_reserved(const char *key)
{
	return !is_value_key(key) || !strcmp(key, "cycles") || !strcmp(key, "real_time_nsec");
}

static void set_event(json_t *object, const char *name, json_t *value)
{
	char *key = format_text("%s%s", name, is_reserved(name) ? CLASH_SUFFIX : "");

	json_object_set_new(object, key, value);
	free(key);
}

json_t *scan_event_definitions(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	bool is_raw = !is_own_report(reader->rank) && scan_is_at(scanner, DEFINITIONS_OPENING);
	json_t *definitions, *key = NULL;
	const char *name;

	if (scan_peek(scanner) != '{')
		return scan_value(scanner);
	definitions = json_object();
	scan_mark(scanner, '{');
	while ((name = scan_unescaped_key(scanner, &key, is_raw ? DEFINITION_OPENING : NULL,
					  KEY_CLOSING))) {
		reader->has_clashing_event |= is_reserved(name);
		set_event(definitions, name, scan_value(scanner));
	}
	return definitions;
}

/*
 * Whether the member @key of a region's @entry is an event, given that @key is reserved. A region's
 * own members come before its events.
 */
static bool is_clashing_event(const struct reader *reader, const json_t *entry, const char *key,
			      const json_t *json)
{
	struct value value;

	if (!reader->has_clashing_event || json_object_get(entry, key))
		return reader->has_clashing_event;
	if (!strcmp(key, "reason"))
		return parse_value(json, &value);
	return !strcmp(key, "region_count") && !reader->rank->totals;
}

json_t *scan_entry(struct reader *reader, bool is_region)
{
	struct scanner *scanner = &reader->scanner;
	json_t *entry, *name = NULL, *key = NULL;
	const char *text;

	if (scan_peek(scanner) != '{' && !is_region)
		return scan_value(scanner);
	if (scan_peek(scanner) == '{' && is_own_report(reader->rank) && !reader->has_clashing_event)
		return scan_value(scanner);
	if (!scan_mark(scanner, '{'))
		return NULL;
	entry = json_object();
	if (!is_own_report(reader->rank))
		name = scan_unescaped(scanner, NAME_OPENING, NAME_CLOSING);
	if (name)
		json_object_set_new(entry, "name", name);
	while ((text = scan_unescaped_key(scanner, &key, name ? MEMBER_OPENING : NULL,
					  KEY_CLOSING))) {
		json_t *value = scan_value(scanner);

		if (is_reserved(text) &&
		    (!is_region || is_clashing_event(reader, entry, text, value)))
			set_event(entry, text, value);
		else
			json_object_set_new(entry, text, value);
	}
	return entry;
}

/*
 * Upstream PAPI's reports give no scope, so it is taken from the component, which PAPI 6.0 shows
 * only as the prefix of the event's name.
 */
static enum scope scope_of_component(const char *component)
{
	static const char *const of_node[] = {
		"amd_smi",   "coretemp",     "infiniband", "libmsr",   "lmsensors",
		"lustre",    "net",	     "nvml",	   "pcp",      "perf_event_uncore",
		"powercap",  "powercap_ppc", "rapl",	   "rocm_smi", "sensors_ppc",
		"stealtime",
	};
	size_t length = strcspn(component, ":");

	for (size_t i = 0; i < ARRAY_SIZE(of_node); i++) {
		if (length == strlen(of_node[i]) && !strncmp(component, of_node[i], length))
			return SCOPE_NODE;
	}
	return length == strlen("io") && !strncmp(component, "io", length) ? SCOPE_PROCESS :
									     SCOPE_THREAD;
}

static enum scope scope_of(const char *event, const json_t *definition)
{
	const char *name = text_in(definition, "scope");

	for (int scope = 0; name && scope < NR_SCOPES; scope++) {
		if (!strcmp(name, scope_names[scope]))
			return scope;
	}
	return scope_of_component(text_in(definition, "component") ?:
					  strstr(event, ":::")	   ? event :
								     "");
}

const char *const scope_names[NR_SCOPES] = {
	[SCOPE_THREAD] = "thread",
	[SCOPE_PROCESS] = "process",
	[SCOPE_NODE] = "node",
};

void define_fields(struct rank *rank)
{
	const json_t *definitions = json_object_get(rank->header, "event_definitions");

	for (int i = FIRST_EVENT; i < rank->nr_fields; i++) {
		struct field *field = &rank->fields[i];
		const json_t *definition = json_object_get(definitions, field->name);

		field->instant = strcmp(text_in(definition, "type") ?: "delta", "delta") != 0;
		field->scope = scope_of(field->name, definition);
	}
}
