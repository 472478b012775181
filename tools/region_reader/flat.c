// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading the threads of a PAPI 6.0 report. That format is flat: it records no nesting, and has one
 * entry for each region name, with the sums over all calls.
 */
#include "reader.h"
#include "tool.h"

/* PAPI 6.0 does not escape region names either; see NAME_OPENING in events.c. */
#define FLAT_NAME_OPENING "\n          \""
#define FLAT_NAME_CLOSING "\":{\n            \"region_count\":\""

#define FLAT_REPORT \
	"a file of PAPI 6.0 has no nesting, times or types of events: its times are estimated from cycles, and its events are all summed"
#define SLOW_CYCLES \
	"the cycles of a file of PAPI 6.0 tick slower than its \"cpu in mhz\": its times are estimated from the task clock instead, and no rates are given"
#define TASK_CLOCK "perf::TASK-CLOCK"
/* How far a task clock may exceed the time: by a factor, and by the work of each begin and end. */
#define TASK_CLOCK_TOLERANCE 1.1
#define CALL_OVERHEAD_NSEC 20000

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
	scan_mark(&reader->scanner, '[');
	for (int id = 0; scan_item(&reader->scanner, ']'); id++) {
		json_t *entry = scan_flat_entry(reader, mhz);
		char key[16];

		sprintf(key, "%d", id);
		if (entry && !repeated && take_complete(reader, id, entry))
			json_object_set(kept, key, entry);
		json_decref(entry);
	}
}

static void read_flat_thread(struct reader *reader)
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
			bool repeated = !enter_thread(reader, text);

			if (!repeated)
				kept = keep_object(keep_object(reader->rank->whole, text),
						   "regions");
			read_flat_regions(reader, repeated, kept);
		}
	}
	json_decref(id);
}

/*
 * A thread cannot use more CPU time than has passed. Returns by what factor the estimated times
 * must be too small, or 1 if they may be right.
 */
static long double least_time_factor(const struct rank *rank)
{
	const json_t *field = json_object_get(rank->field_index, TASK_CLOCK);
	long double factor = 1;

	for (int i = 0; field && i < rank->nr_threads; i++) {
		for (int id = 0; id < rank->threads[i].nr_records; id++) {
			const struct record *record = &rank->threads[i].records[id];
			const struct value *used =
				known_value(record, (int)json_integer_value(field));
			const struct value *nsec = known_value(record, FIELD_NSEC);
			long double least;

			if (!used || !nsec || value_number(nsec) <= 0)
				continue;
			least = value_number(used) -
				(long double)record->calls * CALL_OVERHEAD_NSEC;
			if (least > factor * value_number(nsec))
				factor = least / value_number(nsec);
		}
	}
	return factor > TASK_CLOCK_TOLERANCE ? factor : 1;
}

static void scale_times(struct thread *thread, json_t *kept, long double factor)
{
	for (int id = 0; id < thread->nr_records; id++) {
		struct value *nsec = &thread->records[id].values[FIELD_NSEC];
		json_t *scaled = json_sprintf("%.0Lf", factor * value_number(nsec));
		char key[16];

		parse_value(scaled, nsec);
		sprintf(key, "%d", id);
		/* If nothing is kept, this call just frees @scaled. */
		json_object_set_new(json_object_get(kept, key), "real_time_nsec", scaled);
	}
}

/*
 * "cycles" come from the processor's time-stamp counter, whose rate the file does not give. On
 * arm64 and POWER it is a small fraction of "cpu in mhz".
 */
static void correct_times(struct reader *reader)
{
	struct rank *rank = reader->rank;
	long double factor = least_time_factor(rank);
	const char *key;
	json_t *index;

	if (factor == 1)
		return;
	rank->unknown_clock = true;
	note_problem(rank, format_text(SLOW_CYCLES), 1);
	json_object_foreach(reader->thread_index, key, index)
		scale_times(&rank->threads[json_integer_value(index)],
			    json_object_get(json_object_get(rank->whole, key), "regions"), factor);
}

void read_flat_threads(struct reader *reader)
{
	reader->rank->flat = reader->rank->estimated_time = true;
	note_problem(reader->rank, format_text(FLAT_REPORT), 1);
	scan_mark(&reader->scanner, '[');
	while (scan_item(&reader->scanner, ']'))
		read_flat_thread(reader);
	if (!reader->scanner.error)
		correct_times(reader);
}
