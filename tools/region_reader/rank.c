// SPDX-License-Identifier: BSD-3-Clause
/* Reading one report file: the header, the threads, and each thread's sections. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "document.h"
#include "job.h"
#include "reader.h"
#include "spool.h"
#include "text.h"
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
#define NO_FINAL_REPORT \
	"killed without warning, or still running; the regions of the last seconds are missing"

static const struct section {
	const char *name;
	entry_fn *take;
	const char *rival; /* for a section of regions: the other such section */
} sections[] = {
	{ "regions", take_complete, "incomplete_regions" },
	{ "incomplete_regions", take_incomplete, "regions" },
	{ "coverage", take_coverage, NULL },
	{ "unrounded", take_unrounded, NULL },
	{ "within", take_within, NULL },
};

static const struct section *section_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!strcmp(name, sections[i].name))
			return &sections[i];
	}
	return NULL;
}

static void read_section(struct reader *reader, const struct section *section, json_t *kept_thread)
{
	json_t *kept = keep_object(kept_thread, section->name), *key = NULL;
	const char *number;
	long long id;

	reader->thread->has_hints |= section->take == take_within;
	scan_mark(&reader->scanner, '{');
	while ((number = scan_key(&reader->scanner, &key))) {
		json_t *entry = scan_entry(reader, section->rival);

		if (!parse_integer(key, 0, &id) || id > INT_MAX) {
			fail(reader, "\"%s\" is not a region's number", number);
		} else if (!reader->scanner.error && section->take(reader, (int)id, entry) &&
			   kept) {
			json_object_set(kept, number, entry);
			/* In a journal, a region moves between the sections when it ends. */
			if (section->rival)
				json_object_del(json_object_get(kept_thread, section->rival),
						number);
		}
		json_decref(entry);
	}
}

static void read_thread(struct reader *reader, json_t *kept)
{
	struct thread *thread = reader->thread;
	json_t *key = NULL, *other;
	const char *name;

	scan_mark(&reader->scanner, '{');
	while ((name = scan_key(&reader->scanner, &key))) {
		if (section_named(name)) {
			read_section(reader, section_named(name), kept);
			continue;
		}
		other = scan_value(&reader->scanner);
		if (!strcmp(name, "error"))
			thread->error = keep_text(reader->rank, json_string_value(other));
		else if (!strcmp(name, "uncounted"))
			thread->uncounted = keep_text(reader->rank, json_string_value(other));
		else if (!strcmp(name, "tid"))
			parse_integer(other, 1, &thread->tid);
		/* If @kept is NULL, this call just frees @other. */
		json_object_set_new(kept, name, other);
	}
}

static void read_threads(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	json_t *key = NULL;
	const char *name;

	if (scan_peek(scanner) == '[' && !reader->is_journal) {
		read_flat_threads(reader);
		return;
	}
	scan_mark(scanner, '{');
	while ((name = scan_key(scanner, &key))) {
		if (!enter_thread(reader, name) && !reader->is_journal)
			fail(reader, "there are two threads with the number %s", name);
		read_thread(reader, keep_object(reader->rank->whole, name));
	}
}

/* A later line of a journal has only the keys that may have changed. */
static void read_own_header(struct reader *reader)
{
	json_t *own = keep_object(reader->rank->header, "kpapi");
	json_t *news = scan_value(&reader->scanner);
	long long version;

	json_object_update(own, news);
	json_decref(news);
	if (!parse_integer(json_object_get(own, "format_version"), 0, &version) ||
	    version != FORMAT_VERSION)
		fail(reader, "format_version is not %d; it may need a newer kpapi", FORMAT_VERSION);
	reader->rank->totals = !strcmp(text_in(own, "totals") ?: "", "true");
}

bool read_document(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;
	json_t *header = reader->rank->header, *key = NULL;
	bool has_threads = false;
	const char *name;

	scan_mark(scanner, '{');
	while ((name = scan_key(scanner, &key))) {
		if (!strcmp(name, "kpapi")) {
			read_own_header(reader);
		} else if (!strcmp(name, "event_definitions")) {
			json_object_set_new(header, name, scan_event_definitions(reader));
		} else if (strcmp(name, "threads") != 0) {
			json_object_set_new(header, name, scan_value(scanner));
		} else if (has_threads) {
			fail(reader, "\"threads\" is there twice");
		} else {
			has_threads = true;
			read_threads(reader);
		}
	}
	return has_threads;
}

static void read_report(struct reader *reader)
{
	bool has_threads = read_document(reader);

	if (scan_peek(&reader->scanner) != EOF)
		fail(reader, "there is text after the report");
	if (!has_threads)
		fail(reader, "it has no \"threads\", so it is not a report of regions");
}

static void apply_own_header(struct rank *rank, bool is_journal)
{
	const json_t *own = json_object_get(rank->header, "kpapi");
	const char *key, *name, *reason;
	json_t *event;

	parse_integer(json_object_get(own, "pid"), 1, &rank->pid);
	rank->program = text_in(own, "program");
	rank->cut_short = text_in(own, "cut_short") ?: is_journal ? NO_FINAL_REPORT : NULL;
	if (!strcmp(text_in(own, "real_time_source") ?: "", "unreliable cycles")) {
		rank->estimated_time = true;
		note_problem(rank, format_text(UNRELIABLE_TIME), 1);
	}
	json_object_foreach(json_object_get(own, "dropped_events"), key, event) {
		if (!json_unpack(event, "{ss ss}", "name", &name, "reason", &reason))
			note_problem(rank, format_text("%s was left out: %s", name, reason), 1);
	}
}

static void init_rank(struct rank *rank, const char *path, long long number, bool keep_whole)
{
	*rank = (struct rank){
		.path = path,
		.number = number,
		.header = json_object(),
		.problems = json_object(),
		.whole = keep_whole ? json_object() : NULL,
		.texts = json_object(),
		.field_index = json_object(),
	};
	find_field(rank, "cycles");
	find_field(rank, "real_time_nsec");
}

/*
 * Read the first *@size bytes of @fd. Returns NULL, or the error as a new string. If the lines of a
 * journal before the error are worth reading, sets *@size to their size, and otherwise to 0.
 */
static char *read_bytes(struct rank *rank, int fd, off_t *size)
{
	struct reader reader = {
		.scanner = { .fd = fd, .limit = *size },
		.rank = rank,
		.thread_index = json_object(),
		.records_left = *size / LEAST_RECORD_BYTES + SPARE_RECORDS,
		.is_journal = has_suffix(rank->path, JOURNAL_SUFFIX),
	};
	char *error;

	if (reader.is_journal) {
		*size = read_journal(&reader, *size);
	} else {
		read_report(&reader);
		*size = 0;
	}
	apply_own_header(rank, reader.is_journal);
	define_fields(rank);
	finish_threads(&reader);
	error = reader.scanner.error ? as_valid_utf8(reader.scanner.error) : NULL;
	json_decref(reader.thread_index);
	free_scanner(&reader.scanner);
	return error;
}

/* When a node fails, the last blocks of a file may be lost. That must not cost a whole journal. */
static char *read_sound_part(struct rank *rank, int fd, off_t size)
{
	char *error = read_bytes(rank, fd, &size);

	while (size) {
		struct rank damaged = *rank;
		char *damage = error;

		init_rank(rank, damaged.path, damaged.number, damaged.whole);
		free_rank(&damaged);
		error = read_bytes(rank, fd, &size);
		note_problem(rank,
			     format_text("a journal is read only up to its damage: %s", damage), 1);
		free(damage);
	}
	return error;
}

char *read_rank(struct rank *rank, const char *path, long long number, bool keep_whole)
{
	struct stat status;
	char *error;
	int fd;

	init_rank(rank, path, number, keep_whole);
	/* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
	fd = open(readable_path(path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return format_text("%s", strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		error = format_text("it is not a regular file");
	else
		error = read_sound_part(rank, fd, status.st_size);
	close(fd);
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
	json_decref(rank->texts);
	json_decref(rank->field_index);
}
