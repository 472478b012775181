// SPDX-License-Identifier: BSD-3-Clause
/* Printing the changes as a table, and the verdict as a sentence. */
#include <math.h>

#include "document.h"
#include "print.h"
#include "table.h"
#include "terminal.h"

static bool has_text(const json_t *object, const char *key, const char *text)
{
	return !strcmp(text_in(object, key) ?: "", text);
}

static const char *mark_of(const json_t *side)
{
	return has_text(side, "status", "partial")  ? ">" :
	       has_text(side, "status", "estimate") ? "~" :
						      "";
}

static json_t *format_side(const json_t *side)
{
	double value = number_in(side, "value");
	char count[COUNT_TEXT_SIZE];

	if (json_is_null(side))
		return json_null();
	if (fabs(value) >= 1000 && fabs(value) < 1e18)
		return json_sprintf("%s%s", mark_of(side), format_count(count, llround(value)));
	return json_sprintf("%s%.4g", mark_of(side), value);
}

/* A small change must not look like none. */
static json_t *format_percent(const char *sign, double fraction)
{
	double percent = 100 * fabs(fraction);

	return percent && percent < 0.05 ? json_sprintf("%s%.1g%%", sign, percent) :
					   json_sprintf("%s%.1f%%", sign, percent);
}

static json_t *format_relative(const json_t *change)
{
	double relative = number_in(change, "relative");

	if (json_is_null(json_object_get(change, "a")) &&
	    json_is_null(json_object_get(change, "b")))
		return json_string("no value");
	if (json_is_null(json_object_get(change, "a")))
		return json_string("only in B");
	if (json_is_null(json_object_get(change, "b")))
		return json_string("only in A");
	if (json_is_null(json_object_get(change, "relative")))
		return json_string("from 0");
	return relative ? format_percent(relative > 0 ? "+" : "-", relative) : json_string("same");
}

static json_t *format_noise(const json_t *change)
{
	double base = number_in(json_object_get(change, "a"), "value");

	if (!base || json_is_null(json_object_get(change, "noise")))
		return json_null();
	return format_percent("", number_in(change, "noise") / base);
}

static const char *finding_of(const json_t *change)
{
	const json_t *beyond_noise = json_object_get(change, "beyond_noise");

	if (has_text(change, "verdict", "exceeded"))
		return "EXCEEDS";
	if (has_text(change, "verdict", "undecided"))
		return "undecided";
	if (!number_in(change, "difference") || json_is_null(beyond_noise))
		return "";
	return json_is_true(beyond_noise) ? "changed" : "noise";
}

static json_t *format_change(const json_t *change)
{
	const char *name = text_in(change, "name"), *unit = text_in(change, "unit");

	return json_pack(
		"{so so so so ss so ss}", "change", format_relative(change), "noise",
		format_noise(change), "a", format_side(json_object_get(change, "a")), "b",
		format_side(json_object_get(change, "b")), "finding", finding_of(change), "name",
		*unit && strcmp(name, "seconds") != 0 ? json_sprintf("%s (%s)", name, unit) :
							json_string(name),
		"place", text_in(change, "place") ?: "[all]");
}

static void print_warnings_in(const json_t *document, const char *key)
{
	const json_t *warnings = json_object_get(document, key);

	for (size_t i = 0; i < json_array_size(warnings); i++) {
		set_style(stdout, STYLE_DOUBTFUL);
		fputs("Warning: ", stdout);
		print_text(stdout, json_string_value(json_array_get(warnings, i)));
		putchar('\n');
		set_style(stdout, STYLE_PLAIN);
	}
}

static void print_legend(const json_t *changes, json_int_t nr_compared)
{
	bool has_marks = false, has_noise = false, has_repeats = false;

	for (size_t i = 0; i < json_array_size(changes); i++) {
		const json_t *change = json_array_get(changes, i);

		has_marks |= *mark_of(json_object_get(change, "a")) ||
			     *mark_of(json_object_get(change, "b"));
		has_repeats |= integer_in(json_object_get(change, "a"), "repeats") > 1 ||
			       integer_in(json_object_get(change, "b"), "repeats") > 1;
		has_noise |= json_is_number(json_object_get(change, "noise"));
	}
	set_style(stdout, STYLE_DIM);
	if ((json_int_t)json_array_size(changes) < nr_compared)
		printf("and %lld more; --top 0 shows all\n",
		       nr_compared - (json_int_t)json_array_size(changes));
	if (has_marks)
		puts("~ marks an estimate, and > a value that lacks some of the work.");
	if (has_repeats)
		puts("The repeats' scatter gives a change beyond the noise 1 time in 100.");
	else if (has_noise)
		puts("The noise is that of sampling. Runs differ by more; to see that, use \"A1 A2... vs B1 B2...\".");
	else
		puts("Without repeats the noise is unknown; use papi stat -r, or \"A1 A2... vs B1 B2...\".");
	set_style(stdout, STYLE_PLAIN);
}

void print_changes(const json_t *document, enum result_kind kind)
{
	const struct column columns[] = {
		{ "change", "Change", COLUMN_NUMBER },
		{ "noise", "Noise", COLUMN_NUMBER },
		{ "finding", "Finding", COLUMN_TEXT },
		{ "a", "A", COLUMN_NUMBER },
		{ "b", "B", COLUMN_NUMBER },
		{ "name", "Measure", COLUMN_TEXT },
		{ kind == RESULT_STAT ? NULL : "place",
		  kind == RESULT_REGIONS ? "Region" : "Function", COLUMN_TEXT },
		{ 0 },
	};
	const json_t *changes = json_object_get(document, "changes");
	json_t *rows = json_array();

	print_warnings_in(document, "incomplete");
	print_warnings_in(document, "warnings");
	for (size_t i = 0; i < json_array_size(changes); i++)
		json_array_append_new(rows, format_change(json_array_get(changes, i)));
	print_table(stdout, columns, rows);
	print_legend(changes, integer_in(document, "compared"));
	json_decref(rows);
}

static const char *why_undecided(const json_t *document)
{
	if (json_array_size(json_object_get(document, "incomplete")))
		return "a result is incomplete";
	return integer_in(document, "undecided") ? "some values are estimates, partial or missing" :
						   "it applies to none of these values";
}

void print_verdict(const json_t *document, enum verdict verdict)
{
	json_int_t nr_exceeded = integer_in(document, "exceeded");
	json_int_t nr_excused = integer_in(document, "within_noise");
	double percent = 100 * number_in(document, "threshold");

	if (verdict == VERDICT_NONE)
		return;
	putchar('\n');
	if (verdict == VERDICT_EXCEEDED) {
		set_style(stdout, STYLE_BAD);
		printf("Failed: %lld %s the threshold of %g%%.\n", nr_exceeded,
		       nr_exceeded == 1 ? "change exceeds" : "changes exceed", percent);
	} else if (verdict == VERDICT_UNDECIDED) {
		set_style(stdout, STYLE_DOUBTFUL);
		printf("Undecided: no change exceeds the threshold of %g%%, but %s.\n", percent,
		       why_undecided(document));
	} else {
		set_style(stdout, STYLE_GOOD);
		printf("Passed: no change exceeds the threshold of %g%%.\n", percent);
	}
	set_style(stdout, STYLE_PLAIN);
	if (nr_excused)
		printf("%lld %s larger than that, but within the noise; more or longer runs would tell.\n",
		       nr_excused, nr_excused == 1 ? "change is" : "changes are");
}
