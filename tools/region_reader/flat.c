// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading the threads of a PAPI 6.0 report. That format is flat: it records no nesting, and has one
 * entry for each region name, with the sums over all calls.
 */
#include "reader.h"
#include "tool.h"

/* PAPI 6.0 does not escape region names either; see NAME_OPENING in rank.c. */
#define FLAT_NAME_OPENING "\n          \""
#define FLAT_NAME_CLOSING "\":{\n            \"region_count\":\""

/*
 * Read an entry { NAME: { "region_count", "cycles", events } }, and return it in the layout of PAPI
 * 7. The time is estimated from the cycles and the clock rate @mhz.
 */
static json_t *scan_flat_entry(struct reader *reader, long long mhz)
{
	struct scanner *scanner = &reader->scanner;
	json_t *name, *values, *entry = NULL;
	struct value cycles;

	scan_mark(scanner, '{');
	name = scan_unescaped(scanner, FLAT_NAME_OPENING, FLAT_NAME_CLOSING) ?: scan_value(scanner);
	scan_mark(scanner, ':');
	values = scan_value(scanner);
	if (!parse_value(json_object_get(values, "cycles"), &cycles))
		fail(reader, "a region has no cycles");
	if (scan_mark(scanner, '}')) {
		char *nsec = format_text("%.0Lf", value_number(&cycles) * 1000 / mhz);

		entry = json_pack("{sO ss ss}", "name", name, "parent_region_id", "-1",
				  "real_time_nsec", nsec);
		json_object_update_missing(entry, values);
		free(nsec);
	}
	json_decref(name);
	json_decref(values);
	return entry;
}

/*
 * When a thread reuses the ID of a thread that has exited, PAPI 6.0 merges the two and lists the
 * merged regions once for each. A @repeated list is parsed, but not added again.
 */
static void read_flat_regions(struct reader *reader, bool repeated, json_t *kept)
{
	long long mhz;

	if (!parse_integer(json_object_get(reader->rank->header, "cpu in mhz"), 1, &mhz)) {
		fail(reader, "\"cpu in mhz\" is missing, or not above 0");
		return;
	}
	if (!repeated)
		start_thread(reader);
	scan_mark(&reader->scanner, '[');
	for (int id = 0; scan_item(&reader->scanner, ']'); id++) {
		json_t *entry = scan_flat_entry(reader, mhz);
		char key[16];

		sprintf(key, "%d", id);
		if (entry && !repeated && take_complete(reader, id, entry))
			json_object_set(kept, key, entry);
		json_decref(entry);
	}
	check_thread(reader);
}

void read_flat_thread(struct reader *reader, json_t *seen)
{
	json_t *key = NULL, *id = NULL, *kept = NULL;
	const char *name, *text = NULL;

	scan_mark(&reader->scanner, '{');
	while ((name = scan_key(&reader->scanner, &key))) {
		if (!strcmp(name, "id") && !id) {
			id = scan_value(&reader->scanner);
			text = json_string_value(id);
		} else if (strcmp(name, "regions") != 0) {
			json_decref(scan_value(&reader->scanner));
		} else if (!text) {
			fail(reader, "a thread has no id");
		} else {
			bool repeated = json_object_get(seen, text);

			json_object_set_new(seen, text, json_true());
			if (!repeated)
				kept = keep_object(keep_object(reader->rank->whole, text),
						   "regions");
			read_flat_regions(reader, repeated, kept);
		}
	}
	json_decref(id);
}
