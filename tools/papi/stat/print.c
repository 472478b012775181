// SPDX-License-Identifier: BSD-3-Clause
/* Printing the results of papi stat as tables. */
#include <errno.h>
#include <limits.h>
#include <math.h>

#include "document.h"
#include "metrics/bottleneck.h"
#include "parts.h"
#include "print.h"
#include "rank_list.h"
#include "terminal.h"

#define MAX_COLUMNS 8
#define MAX_NAMED_PIDS 16

static const char *string_at(const json_t *object, const char *key)
{
	return text_in(object, key) ?: "";
}

static const char *why_no_value(const json_t *metric)
{
	if (json_object_get(metric, "formulas_differ"))
		return "the ranks have different formulas";
	return json_is_true(json_object_get(metric, "exact")) ?
		       "its formula has none for these counts, as after a division by 0" :
		       "it lacks a count, or divides by 0";
}

static json_t *remarks_on(const json_t *row)
{
	json_t *remarks = json_array();

	if (json_object_get(row, "error"))
		json_array_append_new(remarks,
				      json_sprintf("(not counted: %s)", string_at(row, "error")));
	else if (json_is_null(json_object_get(row, "value")))
		json_array_append_new(remarks, json_sprintf("(no value: %s)", why_no_value(row)));
	else if (json_is_true(json_object_get(row, "partial")))
		json_array_append_new(remarks, json_string("(partial)"));
	else if (json_is_false(json_object_get(row, "exact")))
		json_array_append_new(remarks, json_string("(estimate)"));
	if (json_is_true(json_object_get(row, "several_passes")))
		json_array_append_new(remarks, json_string("(from several runs)"));
	if (*string_at(row, "worst_at"))
		json_array_append_new(remarks, json_sprintf("(lowest coverage on %s)",
							    string_at(row, "worst_at")));
	if (json_is_true(json_object_get(row, "level")))
		json_array_append_new(remarks, json_string("(level at the end)"));
	if (!strcmp(string_at(row, "scope"), "node"))
		json_array_append_new(remarks, json_string(json_object_get(row, "spread") ?
								   "(once for each node)" :
								   "(whole node)"));
	else if (!strcmp(string_at(row, "scope"), "cpus"))
		json_array_append_new(remarks, json_string("(once for each CPU)"));
	else if (!strcmp(string_at(row, "scope"), "processes"))
		json_array_append_new(remarks, json_string("(once for each process)"));
	if (*string_at(row, "description"))
		json_array_append(remarks, json_object_get(row, "description"));
	return remarks;
}

/* Counts are rounded to whole numbers, which would spoil a small value such as 0.25 W. */
static void keep_fraction(json_t *row, const char *key)
{
	if (json_is_real(json_object_get(row, key)) && fabs(number_in(row, key)) < 1000)
		json_object_set_new(row, key, json_sprintf("%.4g", number_in(row, key)));
}

json_t *stat_table_rows(const json_t *document, bool of_metrics)
{
	static const char *const counts[] = { "count", "min", "mean", "max" };
	json_t *rows = json_deep_copy(json_object_get(document, of_metrics ? "metrics" : "events"));
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		double deviation = number_in(row, "stddev");
		double value = fabs(number_in(row, of_metrics ? "value" : "count"));

		json_object_set_new(row, "remarks", remarks_on(row));
		if (json_is_number(json_object_get(row, "stddev")))
			json_object_set_new(
				row, "deviation",
				json_sprintf("%.2f%%", deviation ? 100 * deviation / value : 0));
		json_object_set_new(row, "time", json_sprintf("%.3f", number_in(document, "time")));
		json_object_update_missing(row, json_object_get(row, "spread"));
		for (size_t j = 0; !of_metrics && j < ARRAY_SIZE(counts); j++)
			keep_fraction(row, counts[j]);
	}
	if (of_metrics)
		draw_tree(rows, json_object_get(document, "bottleneck"));
	return rows;
}

static bool is_shown(const struct column *column, const json_t *document)
{
	if (!strcmp(column->key, "time"))
		return json_object_get(document, "time");
	return strcmp(column->key, "deviation") != 0 || number_in(document, "runs") > 1;
}

static void print_unless_empty(FILE *stream, const struct column *columns, const json_t *rows)
{
	if (json_array_size(rows)) {
		print_table(stream, columns, rows);
		fputc('\n', stream);
	}
}

static void print_rows(FILE *stream, const json_t *document, bool of_metrics,
		       const struct column *all_columns)
{
	struct column columns[MAX_COLUMNS] = { 0 }, *end = columns;
	struct part_table parts = make_part_table(document, of_metrics);
	json_t *rows = stat_table_rows(document, of_metrics);

	for (; all_columns->key; all_columns++) {
		if (is_shown(all_columns, document))
			*end++ = *all_columns;
	}
	print_unless_empty(stream, columns, rows);
	print_unless_empty(stream, parts.columns, parts.rows);
	free_part_table(&parts);
	json_decref(rows);
}

static void print_tables(FILE *stream, const json_t *document)
{
	static const struct column events[MAX_COLUMNS] = {
		{ "time", "TIME", COLUMN_NUMBER },
		{ "name", "EVENT", COLUMN_TEXT },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "unit", "", COLUMN_TEXT },
		{ "deviation", "STDDEV", COLUMN_NUMBER },
		{ "coverage", "COVERAGE", COLUMN_PERCENT },
		{ "remarks", "", COLUMN_TEXT },
	};
	static const struct column metrics[MAX_COLUMNS] = {
		{ "time", "TIME", COLUMN_NUMBER },	  { "name", "METRIC", COLUMN_TEXT },
		{ "value", "VALUE", COLUMN_NUMBER },	  { "unit", "", COLUMN_TEXT },
		{ "deviation", "STDDEV", COLUMN_NUMBER }, { "remarks", "", COLUMN_TEXT },
	};

	print_rows(stream, document, false, events);
	print_rows(stream, document, true, metrics);
}

/* Returns the "kpapi" object if @document is the result of one rank among several, or NULL. */
static const json_t *rank_of(const json_t *document)
{
	const json_t *origin = json_object_get(document, "kpapi");

	return integer_in(origin, "size") == 1 ? NULL : origin;
}

void print_stat_interval(FILE *stream, const json_t *document)
{
	const json_t *origin = rank_of(document);

	if (origin)
		fprintf(stream, "Rank %lld:\n", integer_in(origin, "rank"));
	print_tables(stream, document);
}

char *name_stat_cpus(const json_t *document)
{
	const json_t *cpus = json_object_get(document, "cpus"), *cpu;
	struct rank_list list = { 0 };
	char *numbers, *text;
	size_t i;

	json_array_foreach(cpus, i, cpu) {
		json_int_t number = json_integer_value(cpu);

		if (number >= 0 && number <= INT_MAX)
			list_ranks(&list, number, number);
	}
	numbers = format_rank_list(&list);
	text = format_text("%s%s", !cpus ? "all CPUs" : list.count > 1 ? "CPUs " : "CPU ", numbers);
	free(numbers);
	free_rank_list(&list);
	return text;
}

static void print_target(FILE *stream, const json_t *document)
{
	const json_t *pids = json_object_get(document, "pids"), *item;
	size_t i;

	if (!strcmp(string_at(document, "target"), "cpus")) {
		char *cpus = name_stat_cpus(document);

		fputs(cpus, stream);
		free(cpus);
	} else if (!strcmp(string_at(document, "target"), "job")) {
		fputs("the CPUs of job ", stream);
		print_text(stream,
			   string_at(json_object_get(document, "kpapi") ?: document, "job"));
	} else if (pids) {
		fputs(json_array_size(pids) > 1 ? "processes" : "process", stream);
		for (i = 0; i < json_array_size(pids) && i < MAX_NAMED_PIDS; i++)
			fprintf(stream, " %lld", json_integer_value(json_array_get(pids, i)));
		if (i < json_array_size(pids))
			fprintf(stream, " and %zu more", json_array_size(pids) - i);
	} else {
		json_array_foreach(json_object_get(document, "command"), i, item) {
			fputc(i ? ' ' : '\'', stream);
			print_text(stream, json_string_value(item) ?: "");
		}
		fputc('\'', stream);
	}
}

char *stat_heading(const json_t *document)
{
	const json_t *origin = rank_of(document);
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		err(EXIT_FAILURE, "no memory");
	fputs("Counts of ", stream);
	print_target(stream, document);
	if (origin) {
		fprintf(stream, " for rank %lld on ", integer_in(origin, "rank"));
		print_text(stream, string_at(origin, "host"));
	}
	fprintf(stream, ", in user%s mode",
		json_is_true(json_object_get(document, "kernel")) ? " and kernel" : "");
	if (number_in(document, "runs") > 1)
		fprintf(stream, ", as the mean of %.0f runs", number_in(document, "runs"));
	if (number_in(document, "passes") > 1)
		fprintf(stream, ", %s %.0f runs that each counted some events",
			number_in(document, "runs") > 1 ? "each of" : "from",
			number_in(document, "passes"));
	if (json_is_true(json_object_get(document, "cut_short")))
		fputs(json_object_get(document, "running") ? ", so far (cut short)" :
							     " (cut short)",
		      stream);
	if (fclose(stream))
		err(EXIT_FAILURE, "no memory");
	return text;
}

void show_stat_verdict(FILE *stream, const json_t *document, bool as_page)
{
	const json_t *bottleneck = json_object_get(document, "bottleneck");
	const json_t *pids = json_object_get(document, "pids");
	json_t *operands;

	if (!bottleneck)
		return;
	if (pids)
		operands = json_pack(
			"[so]", "-p",
			json_sprintf("%lld", json_integer_value(json_array_get(pids, 0))));
	else
		operands = json_pack("[s]", "--");
	if (!pids && json_array_extend(operands, json_object_get(document, "command")))
		json_array_append_new(operands, json_string("COMMAND"));
	(as_page ? page_bottleneck : print_bottleneck)(stream, bottleneck, operands);
	json_decref(operands);
}

void print_stat_summary(FILE *stream, const json_t *document)
{
	double seconds = number_in(document, "seconds");
	char *heading = stat_heading(document);

	fprintf(stream, "\n%s:\n\n", heading);
	free(heading);
	print_tables(stream, document);
	show_stat_verdict(stream, document, false);
	if (json_object_get(document, "bottleneck"))
		fputc('\n', stream);

	fprintf(stream, "%.6f s elapsed", seconds);
	if (number_in(document, "runs") > 1)
		fprintf(stream, " (stddev %.2f%%)",
			100 * number_in(document, "seconds_stddev") / seconds);
	if (json_object_get(document, "user_seconds"))
		fprintf(stream, ", %.3f s user, %.3f s system", number_in(document, "user_seconds"),
			number_in(document, "system_seconds"));
	fputc('\n', stream);
}

void print_stat_notes(FILE *stream, const json_t *notes, size_t first)
{
	for (size_t i = first; i < json_array_size(notes); i++) {
		set_style(stream, STYLE_DOUBTFUL);
		fprintf(stream, "%s: ", program_invocation_short_name);
		print_text(stream, json_string_value(json_array_get(notes, i)));
		set_style(stream, STYLE_PLAIN);
		fputc('\n', stream);
	}
}
