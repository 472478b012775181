// SPDX-License-Identifier: BSD-3-Clause
/* Reading one report file: the header, the threads, and each thread's sections. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "document.h"
#include "reader.h"
#include "tool.h"

#define FORMAT_VERSION 1
/*
 * Records are stored in an array indexed by region number, so a huge number in a damaged file could
 * exhaust memory. A file may have one record for each LEAST_RECORD_BYTES of its size, plus
 * SPARE_RECORDS.
 */
#define LEAST_RECORD_BYTES 32
#define SPARE_RECORDS 65536

#define UNRELIABLE_TIME \
	"a rank's times are unreliable: its machine was suspended, or the kernel gave up on the time-stamp counter"
#define FLAT_REPORT \
	"a file of PAPI 6.0 has no nesting, times or types of events: its times are estimated from cycles, and its events are all summed"

/*
 * Upstream PAPI writes region names without escaping them, so a JSON parser would misread a name
 * such as "C:\new". In upstream's fixed layout, these two strings show where a name starts and
 * ends. A file that another program has rewritten has escaped names and a different layout, so it
 * does not match, and is parsed as ordinary JSON.
 */
#define NAME_OPENING "\n          \"name\":\""
#define NAME_CLOSING "\",\n          \"parent_region_id\":\""

static json_t *scan_entry(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	json_t *entry, *name, *key = NULL;

	if (scan_peek(scanner) == '{' && json_object_get(reader->rank->header, "kpapi"))
		return scan_value(scanner);
	if (!scan_mark(scanner, '{'))
		return NULL;
	entry = json_object();
	name = scan_unescaped(scanner, NAME_OPENING, NAME_CLOSING);
	if (name)
		json_object_set_new(entry, "name", name);
	while (scan_key(scanner, &key))
		json_object_set_new(entry, json_string_value(key), scan_value(scanner));
	return entry;
}

static void read_section(struct reader *reader, entry_fn *take, json_t *kept)
{
	json_t *key = NULL;
	long long id;

	scan_mark(&reader->scanner, '{');
	while (scan_key(&reader->scanner, &key)) {
		json_t *entry = scan_entry(reader);

		if (!parse_integer(key, 0, &id) || id > INT_MAX)
			fail(reader, "\"%s\" is not a region's number", json_string_value(key));
		else if (!reader->scanner.error && take(reader, (int)id, entry) && kept)
			json_object_set(kept, json_string_value(key), entry);
		json_decref(entry);
	}
}

static entry_fn *section_named(const char *name)
{
	static const struct {
		const char *name;
		entry_fn *take;
	} sections[] = {
		{ "regions", take_complete },
		{ "incomplete_regions", take_incomplete },
		{ "coverage", take_coverage },
		{ "unrounded", take_unrounded },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!strcmp(name, sections[i].name))
			return sections[i].take;
	}
	return NULL;
}

static void read_thread(struct reader *reader, json_t *kept)
{
	json_t *key = NULL, *other;
	const char *name;

	start_thread(reader);
	scan_mark(&reader->scanner, '{');
	while ((name = scan_key(&reader->scanner, &key))) {
		if (section_named(name)) {
			read_section(reader, section_named(name), keep_object(kept, name));
			continue;
		}
		other = scan_value(&reader->scanner);
		if (!strcmp(name, "error") && json_is_string(other))
			note_problem(reader->rank, format_text("a thread stopped recording: %s",
							       json_string_value(other)));
		/* If @kept is NULL, this call just frees @other. */
		json_object_set_new(kept, name, other);
	}
	check_thread(reader);
}

static void read_threads(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	json_t *key = NULL, *seen = json_object();
	const char *name;

	reader->rank->flat = scan_peek(scanner) == '[';
	scan_mark(scanner, reader->rank->flat ? '[' : '{');
	if (reader->rank->flat) {
		reader->rank->estimated_time = true;
		note_problem(reader->rank, format_text(FLAT_REPORT));
	}
	while (reader->rank->flat && scan_item(scanner, ']'))
		read_flat_thread(reader, seen);
	while (!reader->rank->flat && (name = scan_key(scanner, &key))) {
		if (json_object_get(seen, name))
			fail(reader, "there are two threads with the number %s", name);
		json_object_set_new(seen, name, json_true());
		read_thread(reader, keep_object(reader->rank->whole, name));
	}
	json_decref(seen);
}

static void take_own_header(struct reader *reader, const json_t *own)
{
	const char *source = text_in(own, "real_time_source");
	const char *key, *name, *reason;
	long long version;
	json_t *event;

	if (!parse_integer(json_object_get(own, "format_version"), 0, &version) ||
	    version != FORMAT_VERSION)
		fail(reader, "format_version is not %d; it may need a newer kpapi", FORMAT_VERSION);
	if (source && !strcmp(source, "unreliable cycles")) {
		reader->rank->estimated_time = true;
		note_problem(reader->rank, format_text(UNRELIABLE_TIME));
	}
	json_object_foreach(json_object_get(own, "dropped_events"), key, event) {
		if (!json_unpack(event, "{ss ss}", "name", &name, "reason", &reason))
			note_problem(reader->rank,
				     format_text("%s was left out: %s", name, reason));
	}
}

static void read_document(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	struct rank *rank = reader->rank;
	json_t *key = NULL, *definitions;
	bool has_threads = false;
	const char *name, *type;

	scan_mark(scanner, '{');
	while ((name = scan_key(scanner, &key))) {
		if (strcmp(name, "threads") != 0) {
			json_object_set_new(rank->header, name, scan_value(scanner));
		} else if (has_threads) {
			fail(reader, "\"threads\" is there twice");
		} else {
			has_threads = true;
			read_threads(reader);
		}
		if (!strcmp(name, "kpapi"))
			take_own_header(reader, json_object_get(rank->header, name));
	}
	if (scan_peek(scanner) != EOF)
		fail(reader, "there is text after the report");
	if (!has_threads)
		fail(reader, "it has no \"threads\", so it is not a report of regions");

	definitions = json_object_get(rank->header, "event_definitions");
	for (struct field *field = rank->fields + FIRST_EVENT;
	     field < rank->fields + rank->nr_fields; field++)
		field->instant = !json_unpack(definitions, "{s{ss}}", field->name, "type", &type) &&
				 strcmp(type, "delta") != 0;
}

char *read_rank(struct rank *rank, const char *path, long long number, bool keep_whole)
{
	struct reader reader = { .rank = rank };
	struct stat status;
	char *error = NULL;

	*rank = (struct rank){
		.path = path,
		.number = number,
		.header = json_object(),
		.problems = json_object(),
		.whole = keep_whole ? json_object() : NULL,
		.names = json_object(),
		.field_index = json_object(),
	};
	find_field(rank, "cycles");
	find_field(rank, "real_time_nsec");

	/* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
	reader.scanner.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (reader.scanner.fd < 0)
		return format_text("%s", strerror(errno));
	if (fstat(reader.scanner.fd, &status) || !S_ISREG(status.st_mode)) {
		error = format_text("it is not a regular file");
	} else {
		reader.records_left = status.st_size / LEAST_RECORD_BYTES + SPARE_RECORDS;
		read_document(&reader);
		if (reader.scanner.error)
			error = format_text("%s", reader.scanner.error);
	}
	close(reader.scanner.fd);
	free_scanner(&reader.scanner);
	return error;
}

void free_rank(struct rank *rank)
{
	for (int i = 0; i < rank->nr_threads; i++) {
		for (int id = 0; id < rank->threads[i].nr_records; id++)
			free(rank->threads[i].records[id].values);
		free(rank->threads[i].records);
	}
	free(rank->threads);
	free(rank->fields);
	json_decref(rank->header);
	json_decref(rank->problems);
	json_decref(rank->whole);
	json_decref(rank->names);
	json_decref(rank->field_index);
}
